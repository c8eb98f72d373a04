#include "classifier/frames.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/parallel.hpp"

namespace subspacenet {
namespace {

FrameFault fault_of(const FrameSigns& signs, const FrameLimits& limits, PixelType type) {
  // Floats may be on any scale, and 8 and 16 bits are on different ones. Then only a lack of all
  // contrast is a sign. Wide integers are what NumPy makes of either.
  const PixelType wider = std::max(type, limits.type);
  const bool comparable =
      wider < PixelType::float32 && (type == limits.type || wider >= PixelType::int32);
  const double contrast = signs.contrast / limits.least_contrast;  // NaN if both are flat.
  const bool dark = signs.mean < 0.2 * limits.least_mean && contrast < 1;
  if (contrast == 0 || (comparable && (contrast < 0.1 || dark))) return FrameFault::blank;
  if (signs.roughness > std::max(1.0, 1.1 * limits.most_roughness)) return FrameFault::noise;
  if (signs.tint < 0.02 * limits.least_tint) return FrameFault::grey;
  return FrameFault::none;
}

}  // namespace

std::vector<FrameSigns> signs_of_each(const ImageView& images, const Execution& run) {
  std::vector<FrameSigns> signs(images.count);
  parallel_for(images.count, run,
               [&](const Task& task) { signs[task.index] = signs_of(images, task.index); });
  return signs;
}

FrameLimits limits_of(const std::vector<FrameSigns>& signs, const std::vector<std::int32_t>& labels,
                      Index classes, PixelType type) {
  std::vector<std::vector<FrameSigns>> by_class(classes);
  for (Index i = 0; i < length(signs); ++i) {
    if (labels[i] < classes) by_class[labels[i]].push_back(signs[i]);
  }
  FrameLimits limits{type, HUGE_VAL, HUGE_VAL, 0, HUGE_VAL};
  for (std::vector<FrameSigns>& own : by_class) {
    std::sort(own.begin(), own.end(),
              [](const auto& a, const auto& b) { return a.contrast < b.contrast; });
    for (const FrameSigns& one : own) {
      // A dropped frame in the training set must not make empty frames acceptable.
      if (one.contrast < 0.05 * own[own.size() / 2].contrast) continue;
      limits.least_mean = std::min(limits.least_mean, one.mean);
      limits.least_contrast = std::min(limits.least_contrast, one.contrast);
      limits.most_roughness = std::max(limits.most_roughness, one.roughness);
      limits.least_tint = std::min(limits.least_tint, one.tint);
    }
  }
  return limits;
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
