// What the images' looks say about how they were taken. It needs no labels, so it is what chooses
// members when each class has one image.
#pragma once

#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"

namespace subspacenet {

/// Each is from 0 to 1.
struct Cues {
  double upright = 0;     ///< The images agree less when one of them is turned.
  double posed = 0;       ///< They also have their edges in the same places.
  double clear_part = 0;  ///< Each has a part that stands out from its border.
};

Cues cues_of(const ImageView& images, const Execution& run);

}  // namespace subspacenet
