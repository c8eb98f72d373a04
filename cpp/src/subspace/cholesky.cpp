#include "subspace/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {

Cholesky::Cholesky(Matrix matrix, const Execution& run) : factor_(std::move(matrix)) {
  constexpr Index band = 24;
  const Index size = factor_.rows();
  for (Index left = 0; left < size; left += band) {
    checkpoint(run);
    const Index width = std::min(band, size - left);
    Matrix known = Matrix::Zero(size - left, width);
    const double* rows = &factor_(left, 0);
    kernels::active().dots_f64({rows, size - left, size}, {rows, width, size}, left, known.data(),
                               width);
    auto panel = factor_.block(left, left, size - left, width);
    for (Index j = 0; j < width; ++j) {
      const Index below = size - left - j;
      const double least = 1e-15 * panel(j, j);  // Rounding must not make a pivot negative.
      auto column = panel.col(j).tail(below);
      column -= known.col(j).tail(below) +
                panel.bottomLeftCorner(below, j).lazyProduct(panel.row(j).head(j).transpose());
      column[0] = std::max(column[0], least);
      column /= std::sqrt(column[0]);
    }
  }
}

Vector Cholesky::solve(Vector right) const {
  const auto lower = factor_.triangularView<Eigen::Lower>();
  lower.solveInPlace(right);
  lower.transpose().solveInPlace(right);
  return right;
}

double Cholesky::inverse_diagonal(Index i) const {
  const Index rest = factor_.rows() - i;
  Vector column = Vector::Unit(rest, 0);
  factor_.bottomRightCorner(rest, rest).triangularView<Eigen::Lower>().solveInPlace(column);
  return column.squaredNorm();
}

}  // namespace subspacenet
