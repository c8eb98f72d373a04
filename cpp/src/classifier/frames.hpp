// Frames that hold no picture of the kind that a classifier was trained on. Its members remove
// brightness and contrast, so they would make something of a black frame too.
#pragma once

#include <optional>
#include <vector>

#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// Widens the limits, or starts them, so that these training images are within them.
/// `images` are as the members take them, and `type` is what the caller gave.
void include_frames(std::optional<FrameLimits>& limits, const ImageView& images, PixelType type,
                    const Execution& run);

std::vector<FrameFault> faults_of(const std::optional<FrameLimits>& limits, const ImageView& images,
                                  PixelType type, const Execution& run);

}  // namespace subspacenet
