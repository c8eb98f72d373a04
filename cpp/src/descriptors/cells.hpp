// An image's projected cells, and their moments.
#pragma once

#include "descriptors/traits.hpp"

namespace subspacenet {

/// One cell in each row, padded with zeros to whole vectors. Also the small matrices about them.
using Cells = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Index padded_count(Traits traits, const CellShape& grid);

/// Room for `describe`. Its pitch is not a power of two, for the cache's sake.
Maps room_for_traits(const CellGrid& grid);

/// out = a b, on the vector kernels. The columns of b must be whole vectors.
void multiply(const Cells& a, const Cells& b, Cells& out);

/// Projects what `describe` wrote.
void project(const Maps& traits, const Projection& projection, const CellGrid& grid, Cells& out);

/// A weighted mean and covariance of cells.
class Moments {
 public:
  /// `weights` has one for each cell, and sums to 1. Cells of zero weight cost nothing.
  void measure(const Cells& cells, const CellMap& weights);
  /// The distribution, with `ridge` added to every variance.
  [[nodiscard]] Gaussian gaussian(float ridge) const;

  Eigen::RowVectorXf mean;
  Cells covariance;

 private:
  Cells centred_;
};

/// Each cell's squared Mahalanobis distance from a distribution's mean.
CellMap squared_distances(const Cells& cells, const Gaussian& gaussian);

/// Equal weights, which sum to 1, on the cells near the image's border or its centre.
CellMap border_weights(const CellGrid& grid);
CellMap centre_weights(const CellGrid& grid);

}  // namespace subspacenet
