#include "image/mending.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <vector>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "image/pixels.hpp"

namespace subspacenet {
namespace {

constexpr Index most_faulty = 16;
constexpr Index least_area = 400;  // In a smaller image, one pixel may be a whole feature.

bool large_enough(Shape shape) { return shape.size().area() >= least_area && shape.height > 1; }

struct Place {
  Index y, x;
};

/// Calls `use(value)` on every value of an image whose pixels are of type T.
template <class T, class Use>
void for_each_value(const ImageView& image, Use use) {
  for_each_pixel(with_channels_in_rows(image), 0, [&](Index, Index, Index, auto value) {
    if constexpr (std::is_same_v<decltype(value), T>) use(value);
  });
}

/// Whether no two of the pixels that `faulty` picks are neighbours, as those of a real mark are.
template <class Faulty>
bool all_alone(const ImageView& image, Faulty faulty) {
  std::vector<Place> places;
  for_each_pixel(image, 0, [&](Index y, Index x, Index, auto value) {
    if (faulty(static_cast<double>(value))) places.push_back({y, x});
  });
  for (const Place& a : places) {
    for (const Place& b : places) {
      if (std::max(std::abs(a.y - b.y), std::abs(a.x - b.x)) == 1) return false;
    }
  }
  return true;
}

/// The least and the most of the values that are sound, and whether any is not.
template <class T>
struct Bounds {
  T least = std::numeric_limits<T>::max(), most = std::numeric_limits<T>::lowest();
  bool narrowed = false;

  explicit Bounds(const ImageView& image) {
    T low = least;
    T high = most;
    for_each_value<T>(image, [&](T value) {
      low = std::min(low, value);
      high = std::max(high, value);
    });
    least = low;
    most = high;
    // A hot pixel can hide a dead one, so there is a second look.
    narrowed = narrow(image);
    if (narrowed) narrow(image);
  }

  /// Drops the lowest or the highest third of the range, if only lone pixels are in it.
  bool narrow(const ImageView& image) {
    const double third = (static_cast<double>(most) - static_cast<double>(least)) / 3;
    if (!(third > 0 && third < HUGE_VAL)) return false;
    const auto floor = static_cast<T>(least + third);
    const auto ceiling = static_cast<T>(most - third);
    int below = 0;
    int above = 0;
    for_each_value<T>(image, [&](T value) {
      below += static_cast<int>(value < floor);
      above += static_cast<int>(value > ceiling);
    });
    const auto few = [&](Index count) {
      return count > 0 && count <= most_faulty * image.shape.channels;
    };
    const bool dead = few(below) && all_alone(image, [=](double value) { return value < floor; });
    const bool hot = few(above) && all_alone(image, [=](double value) { return value > ceiling; });
    if (!dead && !hot) return false;
    T low = most;
    T high = least;
    for_each_value<T>(image, [&](T value) {
      if (value >= (dead ? floor : least)) low = std::min(low, value);
      if (value <= (hot ? ceiling : most)) high = std::max(high, value);
    });
    // With nothing else in the image, the lone pixels are what it shows.
    if (!(low < high)) return false;
    least = low;
    most = high;
    return true;
  }
};

}  // namespace

bool needs_mending(const ImageView& images, Index image) {
  bool needed = false;
  with_pixel_type(images.type, [&](auto zero) {
    needed = large_enough(images.shape) && Bounds<decltype(zero)>(images.slice(image, 1)).narrowed;
  });
  return needed;
}

Images mended(const ImageView& images, const Execution& run) {
  Images out{{}, images};
  if (!large_enough(images.shape)) return out;
  with_pixel_type(images.type, [&](auto zero) {
    using T = decltype(zero);
    std::vector<std::optional<Bounds<T>>> bounds(images.count);
    parallel_for(images.count, run, [&](const Task& task) {
      bounds[task.index].emplace(images.slice(task.index, 1));
    });
    if (std::none_of(bounds.begin(), bounds.end(), [](const auto& own) { return own->narrowed; }))
      return;
    out = room_for<T>(images.count, images.shape);
    parallel_for(images.count, run, [&](const Task& task) {
      const Bounds<T>& own = *bounds[task.index];
      const Shape shape = images.shape;
      T* pixels = reinterpret_cast<T*>(out.storage.data()) + task.index * shape.values();
      for_each_pixel(images, task.index, [&](Index y, Index x, Index c, auto value) {
        pixels[(y * shape.width + x) * shape.channels + c] =
            std::min(std::max(static_cast<T>(value), own.least), own.most);
      });
    });
  });
  return out;
}

}  // namespace subspacenet
