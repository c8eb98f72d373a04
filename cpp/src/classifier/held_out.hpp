// What the scores of held-out images say about a classifier.
#pragma once

#include <cstdint>
#include <vector>

#include "subspace/matrix.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {

struct HeldOut {
  Matrix scores;  ///< (images, classes)
  std::vector<std::int32_t> labels;

  [[nodiscard]] double accuracy() const;
  /// A log loss that ignores the scores' scale. It ranks networks even when all are always right.
  [[nodiscard]] double loss() const;
  /// `shots` is the mean number of training images in a held-out image's class.
  [[nodiscard]] Calibration calibration(double shots) const;
};

}  // namespace subspacenet
