// What is done to images before features are taken from them.
#pragma once

#include "subspacenet/resize.hpp"

namespace subspacenet {

/// What is done to a classifier's input for one of its members.
struct Preparation {
  /// Resize to the network's input, and scale the pixels to a least of 0 and a mean of 1, which
  /// removes brightness and contrast. The other two settings need this one.
  bool normalised = false;
  double log_knee = 0;  ///< If positive, x becomes log(1 + x / log_knee), which evens out shadows.
  bool mirrored = false;  ///< Add the features of the left-right mirror image.
};

}  // namespace subspacenet
