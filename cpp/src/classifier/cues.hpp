// What the images' looks say about how they were taken. It needs no labels, so it is what chooses
// members when each class has one image.
#pragma once

#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"

namespace subspacenet {

/// Each is from 0 to 1.
struct Cues {
  double posed = 0;       ///< The images share their edges, and only when they are upright.
  double clear_part = 0;  ///< Each has a part that stands out from its border.
};

Cues cues_of(const ImageView& images, const Execution& run);

}  // namespace subspacenet
