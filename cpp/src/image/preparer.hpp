// Frames, resizes and normalises one image at a time.
#pragma once

#include <optional>

#include "core/memory.hpp"
#include "image/part.hpp"
#include "subspacenet/preparation.hpp"

namespace subspacenet {

/// One thread's working space.
class Preparer {
 public:
  Preparer(Shape from, Shape to, const Preparation& preparation);
  /// Returns (height, width, channels) values, which last until the next call.
  const float* apply(const ImageView& images, Index image);

 private:
  void frame_part(const Part& part, const ImageView& images, Index image, double scale);

  Shape to_;
  Preparation preparation_;
  std::optional<Resampler<float>> whole_;
  std::optional<PartFinder> finder_;
  AlignedVector<float> values_;
  Eigen::ArrayXf wide_;
};

}  // namespace subspacenet
