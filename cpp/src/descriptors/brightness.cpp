#include <cmath>

#include "core/parallel.hpp"
#include "image/pixels.hpp"
#include "image/signs.hpp"
#include "subspacenet/descriptors.hpp"

namespace subspacenet {
namespace {

constexpr Index waves = 16;

/// The product of two of these encodings falls from 1 to 0 as the levels come about 40% apart. So
/// a linear head can tell a middle level from both a darker and a brighter one.
void encode(double level, float* out) {
  const double logarithm = std::log(std::abs(level) + 1e-300);
  for (Index k = 0; k < waves; ++k) {
    const double phase = logarithm * (0.25 + 0.5 * static_cast<double>(k));
    out[2 * k] = static_cast<float>(std::cos(phase) / std::sqrt(waves));
    out[2 * k + 1] = static_cast<float>(std::sin(phase) / std::sqrt(waves));
  }
}

}  // namespace

Index Brightness::feature_count() { return 2 * waves; }

Buffer<float> Brightness::transform(const ImageView& images, const Execution& run) const {
  check_images(images);
  Buffer<float> features(images.count * feature_count());
  parallel_for(images.count, run, [&](const Task& task) {
    const FrameSigns signs = signs_of(images, task.index);
    encode(of_contrast ? signs.contrast : signs.mean, &features[task.index * feature_count()]);
  });
  return features;
}

}  // namespace subspacenet
