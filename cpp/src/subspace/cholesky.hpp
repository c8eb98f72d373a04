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
  /// The same for each row, on all threads.
  [[nodiscard]] Matrix solve_rows(Matrix rows, const Execution& run) const;
  /// Each row x becomes L^-1 x, so that the product of two is x^T A^-1 y.
  [[nodiscard]] Matrix whiten_rows(Matrix rows, const Execution& run) const;
  [[nodiscard]] double log_determinant() const;

 private:
  void substitute(Matrix& rows, bool transposed, const Execution& run) const;

  Matrix factor_;  ///< L in the lower triangle, and its transpose in the upper.
};

}  // namespace subspacenet
