#include "image/preparation.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "image/preparer.hpp"

namespace subspacenet {
namespace {

/// Whether an image is of whole numbers with so few levels, such as a drawing in 0 and 1, that
/// rounding would erase its thin lines.
bool has_few_levels(const ImageView& images, Index image) {
  constexpr double few = 3;
  if (images.type >= PixelType::float32) return false;
  ImageView row = images.slice(image, 1);
  row.shape.height = 1;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (Index y = 0; y < images.shape.height && most - least <= few; ++y) {
    for_each_pixel(row, 0, [&](Index, Index, Index, auto value) {
      least = std::min<double>(least, value);
      most = std::max<double>(most, value);
    });
    row.data = static_cast<const char*>(row.data) + row.strides.row;
  }
  return least < most && most - least <= few;
}

}  // namespace

Images resize_some(const ImageView& images, const std::vector<Index>& chosen, Shape shape,
                   Aspect aspect, const Execution& run) {
  std::vector<bool> fragile(chosen.size());
  for (Index i = 0; i < length(chosen) && !(shape == images.shape); ++i)
    fragile[i] = has_few_levels(images, chosen[i]);
  const bool as_floats = std::find(fragile.begin(), fragile.end(), true) != fragile.end();
  Images out;
  with_pixel_type(as_floats ? PixelType::float32 : images.type,
                  [&](auto zero) { out = room_for<decltype(zero)>(length(chosen), shape); });
  parallel_for(length(chosen), run, [&](const Task& task) {
    const ImageView image = images.slice(chosen[task.index], 1);
    void* pixels = &out.storage[task.index * out.view.strides.image];
    if (!as_floats) return static_cast<void>(resize(image, shape, aspect, pixels));
    auto* values = static_cast<float*>(pixels);
    Resampler<float>(image.shape, shape, aspect).apply(image, 0, 1, values);
    // An image's result must not depend on its company.
    if (fragile[task.index]) return;
    std::transform(values, values + shape.values(), values,
                   [](float value) { return std::trunc(value + std::copysign(0.5F, value)); });
  });
  return out;
}

Images resized(const ImageView& images, Shape shape, Aspect aspect, const Execution& run) {
  if (images.shape == shape) return {{}, images};
  return resize_some(images, range(0, images.count), shape, aspect, run);
}

Images prepare(const ImageView& images, Shape shape, const Preparation& preparation,
               const Execution& run) {
  if (!preparation.normalised) return {{}, images};
  Images out = room_for<float>(images.count, shape);
  PerThread<Preparer> preparers(run);
  parallel_for(images.count, run, [&](const Task& task) {
    const float* values =
        preparers.get(task, images.shape, shape, preparation).apply(images, task.index);
    std::memcpy(&out.storage[task.index * out.view.strides.image], values, out.view.strides.image);
  });
  return out;
}

ImageView mirrored(ImageView images) {
  images.data =
      static_cast<const char*>(images.data) + (images.shape.width - 1) * images.strides.column;
  images.strides.column *= -1;
  return images;
}

ImageView evenly_spaced(const ImageView& images, Index most) {
  const Index step = divide_up(images.count, most);
  return images.slice(0, divide_up(images.count, step), step);
}

void check_region(Box region, Size frame) {
  const auto [top, left, height, width] = region;
  require(top >= 0 && left >= 0 && height > 0 && width > 0 && height <= frame.height - top &&
              width <= frame.width - left,
          "The region (top ", top, ", left ", left, ", height ", height, ", width ", width,
          ") does not lie within the images, which are ", frame, ".");
}

ImageView cropped(ImageView images, const std::optional<Box>& region) {
  if (!region) return images;
  check_region(*region, images.shape.size());
  images.data = static_cast<const char*>(images.data) + region->top * images.strides.row +
                region->left * images.strides.column;
  images.shape = {region->height, region->width, images.shape.channels};
  return images;
}

}  // namespace subspacenet
