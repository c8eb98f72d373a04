// Frames that hold no picture of the kind that a classifier was trained on. Its members remove
// brightness and contrast, so they would make something of a black frame too.
#pragma once

#include <optional>
#include <vector>

#include "image/signs.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {

std::vector<FrameSigns> signs_of_each(const ImageView& images, const Execution& run);

/// The limits that the images of the first `classes` classes are within. `type` is their pixels'.
FrameLimits limits_of(const std::vector<FrameSigns>& signs, const std::vector<std::int32_t>& labels,
                      Index classes, PixelType type);

/// `images` are as the members take them, and `type` is what the caller gave.
std::vector<FrameFault> faults_of(const std::optional<FrameLimits>& limits, const ImageView& images,
                                  PixelType type, const Execution& run);

}  // namespace subspacenet
