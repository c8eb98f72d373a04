#include "image/resampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/index.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"

namespace subspacenet {
namespace {

/// How many input pixels along one side are kept.
double extent(Index side, Index target, Index other_side, Index other_target, Aspect aspect) {
  const double proportional =
      static_cast<double>(other_side * target) / static_cast<double>(other_target);
  const auto whole = static_cast<double>(side);
  return aspect == Aspect::crop ? std::min(whole, proportional) : whole;
}

Window window_for(Size from, Size to, Aspect aspect) {
  const double height = extent(from.height, to.height, from.width, to.width, aspect);
  const double width = extent(from.width, to.width, from.height, to.height, aspect);
  return {(static_cast<double>(from.height) - height) / 2,
          (static_cast<double>(from.width) - width) / 2, height, width};
}

}  // namespace

Size with_area(Size size, double side, Index cell) {
  constexpr double thinnest = 4;
  require(size.height > 0 && size.width > 0 && cell > 0, "Sizes must be positive.");
  const double cells = std::max(side / static_cast<double>(cell), thinnest);
  const double height = std::clamp(cells * std::sqrt(share_of(size.height, size.width)), thinnest,
                                   cells * cells / thinnest);
  return {cell * std::lround(height), cell * std::lround(cells * cells / height)};
}

template <class Real>
Resampler<Real>::Kernel::Kernel(Index from, double start, double extent, Index to) {
  const double step = extent / static_cast<double>(to);
  const double radius = std::max(step, 1.0);  // Widening the tent is what stops aliasing.
  taps = std::min(from, static_cast<Index>(std::ceil(2 * radius)));
  for (Index i = 0; i < to; ++i) {
    const double centre = std::clamp(start + (static_cast<double>(i) + 0.5) * step - 0.5, 0.0,
                                     static_cast<double>(from - 1));
    first.push_back(
        std::clamp<Index>(static_cast<Index>(std::floor(centre - radius)) + 1, 0, from - taps));
    const auto tent = [&](Index tap) {
      return std::max(0.0, 1 - std::abs(static_cast<double>(first.back() + tap) - centre) / radius);
    };
    double total = 0;
    for (Index tap = 0; tap < taps; ++tap) total += tent(tap);
    for (Index tap = 0; tap < taps; ++tap) weights.push_back(static_cast<Real>(tent(tap) / total));
  }
}

template <class Real>
Resampler<Real>::Resampler(Shape from, Shape to, Aspect aspect)
    : Resampler(from, to, window_for(from.size(), to.size(), aspect)) {}

template <class Real>
Resampler<Real>::Resampler(Shape from, Shape to, Window window)
    : from_(from),
      to_(to),
      vertical_(from.height, window.top, window.height, to.height),
      horizontal_(from.width, window.left, window.width, to.width),
      base_(from.width * from.channels),
      row_(base_.size()),
      columns_(from.width * std::min(from.channels, to.channels), Lanes::Zero()),
      keeps_columns_(window.left == 0 && window.width == static_cast<double>(from.width) &&
                     to.width == from.width && to.channels <= from.channels) {
  require(from.channels == to.channels || from.channels * to.channels == 3, "The images have ",
          from.channels, " channels, and ", to.channels, " are needed.");
}

// Blends are a base value plus weighted differences from it, which vanish where the image is flat.
template <class Real>
void Resampler<Real>::blend_rows(const ImageView& images, Index image, double scale, Index y) {
  ImageView line = with_channels_in_rows(images.slice(image, 1));
  const char* top = static_cast<const char*>(line.data) + vertical_.first[y] * line.strides.row;
  line.shape.height = 1;
  const auto scaled = [scale](auto value) {
    return std::is_integral_v<decltype(value)> ? static_cast<Real>(value)
                                               : static_cast<Real>(value * scale);
  };
  const auto read = [&](Index tap, auto use) {
    line.data = top + tap * line.strides.row;
    const Index channels = line.shape.channels;
    if (channels == 1) {
      return for_each_pixel(line, 0, [=](Index, Index x, Index, auto v) { use(x, scaled(v)); });
    }
    for_each_pixel(line, 0,
                   [=](Index, Index x, Index c, auto v) { use(x * channels + c, scaled(v)); });
  };
  const Real* weights = &vertical_.weights[y * vertical_.taps];
  const Index main = std::max_element(weights, weights + vertical_.taps) - weights;
  Real* base = base_.data();
  Real* row = row_.data();
  read(main, [=](Index i, Real value) { row[i] = base[i] = value; });
  for (Index tap = 0; tap < vertical_.taps; ++tap) {
    const Real weight = weights[tap];
    if (tap == main || weight == 0) continue;
    read(tap, [=](Index i, Real value) { row[i] += weight * (value - base[i]); });
  }
}

template <class Real>
void Resampler<Real>::blend_columns(Index rows, Real* out) {
  const Index channels = std::min(from_.channels, to_.channels);
  const Index taps = horizontal_.taps;
  const Index pitch = to_.width * to_.channels;
  for (Index x = 0; x < to_.width; ++x) {
    const Real* weights = &horizontal_.weights[x * taps];
    for (Index c = 0; c < to_.channels; ++c, ++out) {
      const Lanes* in = &columns_[horizontal_.first[x] * channels + std::min(c, channels - 1)];
      Lanes change = Lanes::Zero();
      for (Index tap = 1; tap < taps; ++tap) change += weights[tap] * (in[tap * channels] - in[0]);
      change += in[0];
      for (Index lane = 0; lane < rows; ++lane) out[lane * pitch] = change[lane];
    }
  }
}

template <class Real>
void Resampler<Real>::apply(const ImageView& images, Index image, double scale, Real* out) {
  const Index pitch = to_.width * to_.channels;
  for (Index top = 0; top < to_.height; top += Lanes::SizeAtCompileTime) {
    const Index rows = std::min<Index>(Lanes::SizeAtCompileTime, to_.height - top);
    for (Index lane = 0; lane < rows; ++lane) {
      blend_rows(images, image, scale, top + lane);
      for (Index x = 0; from_.channels > to_.channels && x < from_.width; ++x) {
        const Real* rgb = &row_[3 * x];  // ITU-R BT.601 luma.
        row_[x] = rgb[1] + Real(0.299) * (rgb[0] - rgb[1]) + Real(0.114) * (rgb[2] - rgb[1]);
      }
      if (keeps_columns_) {
        std::copy_n(row_.data(), pitch, out + (top + lane) * pitch);
      } else {
        for (Index i = 0; i < length(columns_); ++i) columns_[i][lane] = row_[i];
      }
    }
    if (!keeps_columns_) blend_columns(rows, out + top * pitch);
  }
}

template class Resampler<float>;

ImageView resize(const ImageView& images, Shape shape, Aspect aspect, void* out) {
  check_images(images);
  check_shape(shape);
  require(out != nullptr, "There is nowhere to write the resized images.");
  ImageView resized;
  with_pixel_type(images.type, [&](auto zero) {
    using T = decltype(zero);
    using Real = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;
    Resampler<Real> resampler(images.shape, shape, aspect);
    std::vector<Real> values(shape.values());
    T* next = static_cast<T*>(out);
    resized = ImageView::of(next, images.count, shape);
    for (Index image = 0; image < images.count; ++image) {
      resampler.apply(images, image, 1, values.data());
      next = std::transform(values.begin(), values.end(), next, [](Real value) {
        if constexpr (std::is_integral_v<T>) {
          // The largest int64 rounds up as a double, to a value that does not convert back.
          constexpr Real most = sizeof(T) == 8 ? Real(9.2e18) : Real(std::numeric_limits<T>::max());
          value = std::clamp(value + std::copysign(Real(0.5), value),
                             Real(std::numeric_limits<T>::min()), most);
        }
        return static_cast<T>(value);
      });
    }
  });
  return resized;
}

}  // namespace subspacenet
