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
  /// The sharpness, and a rough threshold. These scores are of some of the `images`.
  [[nodiscard]] Calibration calibration(Index classes, Index images) const;
};

/// How far to go by held-out scores, from 0 to 1. One lucky pair of photos says little.
double trust_in(Index held_out, Index images);

/// The softmax of each row.
Matrix probabilities_of(const Matrix& scores, double sharpness);

}  // namespace subspacenet
