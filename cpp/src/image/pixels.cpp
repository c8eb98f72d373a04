#include "image/pixels.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"

namespace subspacenet {

void check_shape(Shape shape) {
  constexpr double most_values = 1 << 28;
  require(shape.height > 0 && shape.width > 0 && shape.channels > 0,
          "The images are empty: ", shape, ".");
  require(static_cast<double>(shape.height) * static_cast<double>(shape.width) *
                  static_cast<double>(shape.channels) <=
              most_values,
          "Images of ", shape, " are too large: the limit is 2^28 values each.");
}

void check_images(const ImageView& images) {
  require(images.count > 0, "There are no images: at least 1 sample is required.");
  check_shape(images.shape);
  require(images.data != nullptr, "The image view has no data.");
}

double safe_scale(const ImageView& images) {
  if (images.type <= PixelType::int16) return 1;
  // The bits of a magnitude order as the magnitude does, with infinity and NaN on top. The upper
  // half holds the exponent, and an integer maximum vectorises where a floating one cannot.
  std::int32_t top = 0;
  for (Index image = 0; image < images.count; ++image) {
    for_each_pixel(images, image, [&top](Index, Index, Index, auto value) {
      const auto wide = static_cast<double>(value);
      std::uint64_t bits = 0;
      std::memcpy(&bits, &wide, sizeof(bits));
      top = std::max(top, static_cast<std::int32_t>((bits >> 32) & 0x7fffffff));
    });
  }
  const int exponent = (top >> 20) - 1023;
  require(exponent < 1024, "The images contain NaN or infinity.");
  require(exponent < 200, "The images contain values above 1e60, which are too large.");
  return top == 0 ? 1 : std::ldexp(1.0, -exponent);
}

void read_planes(const ImageView& images, Index image, double scale, float* out, Index pitch,
                 Index plane) {
  for_each_pixel(images, image, [=](Index y, Index x, Index c, auto value) {
    if constexpr (std::is_integral_v<decltype(value)>) {
      out[c * plane + y * pitch + x] = static_cast<float>(value) * static_cast<float>(scale);
    } else {
      out[c * plane + y * pitch + x] = static_cast<float>(value * scale);
    }
  });
}

}  // namespace subspacenet
