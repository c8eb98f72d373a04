// The one resize, which classifiers and the data loader share.
#pragma once

#include <cstdint>

#include "subspacenet/image.hpp"

namespace subspacenet {

/// What to do with an image of other proportions.
enum class Aspect : std::uint8_t {
  stretch,  ///< Keep all of it, and distort it.
  crop      ///< Keep its proportions, and cut the longer sides equally.
};

/// The same proportions at the area of a square of this side, in four or more whole cells a side.
Size with_area(Size size, double side, Index cell);

/// Resizes with an antialiased bilinear filter, and turns RGB into luma or grey into RGB if the
/// channels differ. Writes (images.count, height, width, channels) values of the images' own type
/// to `out`, and returns a view of them.
ImageView resize(const ImageView& images, Shape shape, Aspect aspect, void* out);

}  // namespace subspacenet
