// What is done to images before features are taken from them.
#pragma once

#include <cstdint>

#include "subspacenet/resize.hpp"

namespace subspacenet {

/// How much of an image is kept. The part is what stands out from the image's border.
enum class Framing : std::uint8_t {
  whole,
  part,          ///< Centred, and scaled to one size.
  upright_part,  ///< Also with most of its slant and its proportions taken out, as for handwriting.
  padded  ///< Not resized at all, which would blur single pixels. Its last row and column repeat.
};

/// What is done to a classifier's input for one of its members.
struct Preparation {
  /// Resize to the member's input, and scale the pixels to a least of 0 and a mean of 1, which
  /// removes brightness and contrast. The other settings need this one.
  bool normalised = false;
  double log_knee = 0;  ///< If positive, x becomes log(1 + x / log_knee), which evens out shadows.
  bool mirrored = false;  ///< Add the features of the left-right mirror image. For networks.
  Framing framing = Framing::whole;
};

}  // namespace subspacenet
