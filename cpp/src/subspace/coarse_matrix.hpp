// A 16-bit copy of the centred samples. Its product with a vector is several times quicker than
// the exact one, and comes with a measure of its error.
#pragma once

#include <cstdint>

#include "core/memory.hpp"
#include "subspace/sample_matrix.hpp"

namespace subspacenet {

struct CoarseScores {
  Vector values;
  /// Each value's error is typically under a third of this, and never above it times the square
  /// root of the columns.
  Vector noise;
};

class CoarseMatrix {
 public:
  CoarseMatrix(const SampleMatrix& exact, const Execution& run);

  /// Adds X w to `scores`.
  void add_product(const Vector& w, CoarseScores& scores, const Execution& run) const;

 private:
  Index pitch_;
  AlignedVector<std::int16_t> values_;
  Vector steps_;    ///< The unit of each row's values.
  Vector lengths_;  ///< Of each row.
};

}  // namespace subspacenet
