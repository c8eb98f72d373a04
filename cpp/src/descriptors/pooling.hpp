// From an image's cells to one block of features.
#pragma once

#include <vector>

#include "descriptors/cells.hpp"

namespace subspacenet {

Index pooled_count(Pooling pooling, Index projected);

/// One thread's means of pooling one block.
class Pool {
 public:
  Pool(const FeatureBlock& block, const CellGrid& grid);

  [[nodiscard]] Index size() const { return pooled_count(block_.pooling, projected_); }
  /// Writes `size()` features. `foreground` is needed only by the pooling of that name.
  void apply(const Cells& cells, const CellMap& foreground, Moments& moments, float* out);

 private:
  float* write_moments(const Cells& cells, const CellMap& weights, Moments& moments, float* out);
  void write_extremes(const Cells& cells, float* out);

  FeatureBlock block_;
  Index projected_;
  Cells windows_;  ///< One in each row. For extremes, the directions, one in each column.
  CellMap border_;
  Cells product_;
};

/// How much more each cell is like the first distribution than the second, from 0 to 1.
CellMap likeness(const Cells& cells, const Gaussian& first, const Gaussian& second);

}  // namespace subspacenet
