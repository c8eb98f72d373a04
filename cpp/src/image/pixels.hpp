// The one place that reads an ImageView's memory.
#pragma once

#include <cstdint>
#include <cstring>

#include "subspacenet/image.hpp"

namespace subspacenet {

/// Calls `use` with a zero of the C++ type that `type` names.
template <class Use>
void with_pixel_type(PixelType type, Use use) {
  switch (type) {
    case PixelType::uint8: return use(std::uint8_t{});
    case PixelType::uint16: return use(std::uint16_t{});
    case PixelType::int16: return use(std::int16_t{});
    case PixelType::int32: return use(std::int32_t{});
    case PixelType::int64: return use(std::int64_t{});
    case PixelType::float32: return use(float{});
    case PixelType::float64: return use(double{});
  }
}

/// Calls `use(row, column, channel, value)` for every value of one image.
template <class Use>
void for_each_pixel(const ImageView& images, Index image, Use use) {
  with_pixel_type(images.type, [&](auto zero) {
    const Strides step = images.strides;
    const Shape shape = images.shape;
    const auto read_row = [&](const char* row, Index y, Index c, auto column_bytes) {
      for (Index x = 0; x < shape.width; ++x) {
        auto value = zero;
        std::memcpy(&value, row + x * column_bytes, sizeof(value));  // It may be unaligned.
        use(y, x, c, value);
      }
    };
    // A stride known at compile time lets the compiler vectorise the common case.
    constexpr std::integral_constant<Index, sizeof(zero)> packed;
    for (Index y = 0; y < shape.height; ++y) {
      for (Index c = 0; c < shape.channels; ++c) {
        const char* row = static_cast<const char*>(images.data) + image * step.image +
                          y * step.row + c * step.channel;
        step.column == packed ? read_row(row, y, c, packed) : read_row(row, y, c, step.column);
      }
    }
  });
}

/// The same values as images of one channel and longer rows, if their channels are interleaved.
/// Those read faster.
inline ImageView with_channels_in_rows(ImageView images) {
  if (images.strides.column != images.shape.channels * images.strides.channel) return images;
  images.shape = {images.shape.height, images.shape.width * images.shape.channels, 1};
  images.strides.column = images.strides.channel;
  return images;
}

/// Throws unless the view has at least one image, and its shape is within the limits.
void check_images(const ImageView& images);
void check_shape(Shape shape);

/// A power of two that brings the images' values near 1, so that float sums of their products
/// neither overflow nor vanish. It is 1 for small integers. Throws on NaN and infinity.
double safe_scale(const ImageView& images);

/// Writes `scale` times one image to `out[channel * plane + row * pitch + column]`.
void read_planes(const ImageView& images, Index image, double scale, float* out, Index pitch,
                 Index plane);

}  // namespace subspacenet
