// A few numbers that say whether a frame holds a picture at all.
#pragma once

#include "subspacenet/image.hpp"

namespace subspacenet {

struct FrameSigns {
  double mean;
  double contrast;   ///< The mean distance of a value from its channel's mean.
  double roughness;  ///< That between neighbours, over `contrast`. It is 1.4 for white noise.
  double tint;       ///< That between a pixel's channels, over the values' distance from the mean.
};

/// Throws on NaN and infinity.
FrameSigns signs_of(const ImageView& images, Index image);

}  // namespace subspacenet
