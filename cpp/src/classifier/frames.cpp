#include "classifier/frames.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "image/signs.hpp"

namespace subspacenet {
namespace {

std::vector<FrameSigns> signs_of_each(const ImageView& images, const Execution& run) {
  std::vector<FrameSigns> signs(images.count);
  parallel_for(images.count, run,
               [&](const Task& task) { signs[task.index] = signs_of(images, task.index); });
  return signs;
}

FrameFault fault_of(const FrameSigns& signs, const FrameLimits& limits, PixelType type) {
  // Floats and other types may be on any scale, so only their lack of all contrast is a sign.
  const bool comparable = type == limits.type && type < PixelType::float32;
  const double contrast = signs.contrast / limits.least_contrast;  // NaN if both are flat.
  const bool dark = signs.mean < 0.2 * limits.least_mean && contrast < 1;
  if (contrast == 0 || (comparable && (contrast < 0.1 || dark))) return FrameFault::blank;
  if (signs.roughness > std::max(1.0, 1.1 * limits.most_roughness)) return FrameFault::noise;
  if (signs.tint < 0.02 * limits.least_tint) return FrameFault::grey;
  return FrameFault::none;
}

}  // namespace

void include_frames(std::optional<FrameLimits>& limits, const ImageView& images, PixelType type,
                    const Execution& run) {
  for (const FrameSigns& signs : signs_of_each(images, run)) {
    if (!limits) limits = {type, signs.mean, signs.contrast, signs.roughness, signs.tint};
    limits->least_mean = std::min(limits->least_mean, signs.mean);
    limits->least_contrast = std::min(limits->least_contrast, signs.contrast);
    limits->most_roughness = std::max(limits->most_roughness, signs.roughness);
    limits->least_tint = std::min(limits->least_tint, signs.tint);
  }
}

std::vector<FrameFault> faults_of(const std::optional<FrameLimits>& limits, const ImageView& images,
                                  PixelType type, const Execution& run) {
  std::vector<FrameFault> faults(images.count, FrameFault::none);
  if (!limits) return faults;
  const std::vector<FrameSigns> signs = signs_of_each(images, run);
  std::transform(signs.begin(), signs.end(), faults.begin(),
                 [&](const FrameSigns& own) { return fault_of(own, *limits, type); });
  return faults;
}

}  // namespace subspacenet
