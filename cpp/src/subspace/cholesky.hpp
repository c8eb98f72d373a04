// A Cholesky factor on the vector kernels. Unlike Eigen's, it can be cancelled part-way.
#pragma once

#include "subspace/matrix.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

class Cholesky {
 public:
  /// Reads the lower triangle of a positive definite matrix.
  Cholesky(Matrix matrix, const Execution& run);
  [[nodiscard]] Vector solve(Vector right) const;
  /// One diagonal entry of the matrix's inverse.
  [[nodiscard]] double inverse_diagonal(Index i) const;

 private:
  Matrix factor_;
};

}  // namespace subspacenet
