// Views of the caller's pixels. The engine reads them in place and never writes to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace subspacenet {

using Index = std::ptrdiff_t;

struct Size {
  Index height = 0;
  Index width = 0;

  [[nodiscard]] Index area() const { return height * width; }
};

/// The shape of one image or one filter. A signal is an image of height 1.
struct Shape {
  Index height = 0;
  Index width = 0;
  Index channels = 1;

  [[nodiscard]] Size size() const { return {height, width}; }
  [[nodiscard]] Index values() const { return height * width * channels; }
};

/// A rectangle of pixels.
struct Box {
  Index top = 0;
  Index left = 0;
  Index height = 0;
  Index width = 0;
};

inline bool operator==(Size a, Size b) { return a.height == b.height && a.width == b.width; }
inline bool operator==(Shape a, Shape b) {
  return a.size() == b.size() && a.channels == b.channels;
}

enum class PixelType : std::uint8_t { uint8, uint16, int16, int32, int64, float32, float64 };

template <class T>
constexpr PixelType pixel_type_of() {
  if constexpr (std::is_same_v<T, std::uint8_t>) return PixelType::uint8;
  if constexpr (std::is_same_v<T, std::uint16_t>) return PixelType::uint16;
  if constexpr (std::is_same_v<T, std::int16_t>) return PixelType::int16;
  if constexpr (std::is_same_v<T, std::int32_t>) return PixelType::int32;
  if constexpr (std::is_same_v<T, std::int64_t>) return PixelType::int64;
  if constexpr (std::is_same_v<T, float>) return PixelType::float32;
  if constexpr (std::is_same_v<T, double>) return PixelType::float64;
}

/// Distances in bytes. They may be negative: a channel stride of -1 reads BGR as RGB.
struct Strides {
  Index image = 0;
  Index row = 0;
  Index column = 0;
  Index channel = 0;
};

/// `count` images of one shape, somewhere in the caller's memory.
struct ImageView {
  const void* data = nullptr;  ///< Channel 0 of the top left pixel of the first image.
  PixelType type = PixelType::uint8;
  Index count = 0;
  Shape shape;
  Strides strides;

  /// Images stored as (count, height, width, channels). `row_bytes` is for padded rows, such as
  /// `cv::Mat::step`; zero means that there is no padding.
  template <class T>
  static ImageView of(const T* pixels, Index count, Shape shape, Index row_bytes = 0) {
    constexpr Index item = sizeof(T);
    const Index row = row_bytes != 0 ? row_bytes : shape.width * shape.channels * item;
    return {pixels,
            pixel_type_of<T>(),
            count,
            shape,
            {shape.height * row, row, shape.channels * item, item}};
  }

  /// `length` images from `first` on, taking one in every `step`.
  [[nodiscard]] ImageView slice(Index first, Index length, Index step = 1) const {
    ImageView part = *this;
    part.data = static_cast<const char*>(data) + first * strides.image;
    part.count = length;
    part.strides.image *= step;
    return part;
  }
};

}  // namespace subspacenet
