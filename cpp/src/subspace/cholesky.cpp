#include "subspace/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {

constexpr Index band = 24;

Cholesky::Cholesky(Matrix matrix, const Execution& run) : factor_(std::move(matrix)) {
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
    for (Index i = left + 1; i < size; ++i) {
      for (Index j = left; j < std::min(i, left + width); ++j) factor_(j, i) = factor_(i, j);
    }
  }
}

Vector Cholesky::solve(Vector right) const {
  const auto lower = factor_.triangularView<Eigen::Lower>();
  lower.solveInPlace(right);
  lower.transpose().solveInPlace(right);
  return right;
}

/// Replaces each row x by L^-1 x, or by L^-T x, a band of its entries at a time.
void Cholesky::substitute(Matrix& rows, bool transposed, const Execution& run) const {
  const Index size = factor_.rows();
  const Index bands = divide_up(size, band);
  parallel_for(divide_up(rows.rows(), band), run, [&](const Task& task) {
    auto some = rows.middleRows(task.index * band, std::min(band, rows.rows() - task.index * band));
    for (Index step = 0; step < bands; ++step) {
      const Index left = (transposed ? bands - 1 - step : step) * band;
      const Index width = std::min(band, size - left);
      const Index solved = transposed ? left + width : 0;
      Matrix known = Matrix::Zero(width, some.rows());
      kernels::active().dots_f64({factor_.data() + left * size + solved, width, size},
                                 {some.data() + solved, some.rows(), size},
                                 transposed ? size - solved : left, known.data(), some.rows());
      known = some.middleCols(left, width).transpose() - known;
      const auto corner = factor_.block(left, left, width, width);
      transposed ? corner.triangularView<Eigen::Upper>().solveInPlace(known)
                 : corner.triangularView<Eigen::Lower>().solveInPlace(known);
      some.middleCols(left, width) = known.transpose();
    }
  });
}

Matrix Cholesky::solve_rows(Matrix rows, const Execution& run) const {
  substitute(rows, false, run);
  substitute(rows, true, run);
  return rows;
}

Matrix Cholesky::whiten_rows(Matrix rows, const Execution& run) const {
  substitute(rows, false, run);
  return rows;
}

double Cholesky::log_determinant() const { return 2 * factor_.diagonal().array().log().sum(); }

}  // namespace subspacenet
