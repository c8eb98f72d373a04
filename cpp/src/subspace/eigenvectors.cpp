#include "subspace/eigenvectors.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <algorithm>
#include <random>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "subspacenet/subspace.hpp"

namespace subspacenet {
namespace {

using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

Eigenpairs largest(const Solver& solver, Index count) {
  return {solver.eigenvalues().tail(count).reverse(),
          solver.eigenvectors().rightCols(count).rowwise().reverse().transpose()};
}

// Lanczos iteration, kept orthogonal in full.
Eigenpairs lanczos(const std::function<Vector(const Vector&)>& multiply, Index size, Index count,
                   std::mt19937& random, const Execution& run) {
  constexpr double tolerance = 1e-12;
  const auto noise = [&] { return static_cast<double>(random()) / 4294967296.0 - 0.5; };
  Matrix basis(0, size);
  Vector diagonal;
  Vector beside;
  Vector next = Vector::Zero(size);
  double scale = 0;
  Index steps = 0;
  for (Index goal = 5 * count / 2 + 16;; goal += goal / 4) {
    goal = std::min(goal, size);
    basis.conservativeResize(goal, size);
    diagonal.conservativeResize(goal);
    beside.conservativeResize(goal);
    for (; steps < goal; ++steps) {
      checkpoint(run);
      if (next.norm() <= tolerance * scale) {  // The basis so far is closed: start a new one.
        next = Vector::NullaryExpr(size, noise);
        orthogonalize(basis.topRows(steps), next);
      }
      next.normalize();
      basis.row(steps) = next;
      next = multiply(next);
      diagonal[steps] = basis.row(steps).dot(next);
      next -= diagonal[steps] * basis.row(steps).transpose();
      if (steps > 0) next -= beside[steps - 1] * basis.row(steps - 1).transpose();
      orthogonalize(basis.topRows(steps + 1), next);
      beside[steps] = next.norm();
      scale = std::max(scale, diagonal[steps]);
    }
    // Eigen's test for a negligible entry assumes a matrix of about unit size.
    const double unit = scale > 0 ? scale : 1;
    Solver solver;
    solver.computeFromTridiagonal(diagonal / unit, beside.head(steps - 1) / unit);
    const Eigenpairs ritz = largest(solver, count);
    const double residual = beside[steps - 1] * ritz.vectors.col(steps - 1).cwiseAbs().maxCoeff();
    if (steps < size && residual > tolerance * scale) continue;
    Eigenpairs pairs{unit * ritz.values, Matrix(count, size)};
    for (Index i = 0; i < count; ++i) {
      Vector vector = Vector::Zero(size);
      add_rows(basis, ritz.vectors.row(i), vector);
      pairs.vectors.row(i) = vector;
    }
    return pairs;
  }
}

}  // namespace

Eigenpairs leading_eigenpairs(const MatrixView& matrix, Index count, const Execution& run) {
  const Index size = matrix.rows();
  constexpr Index largest_at_once = 700;  // Eigen's solver cannot be cancelled.
  if (size <= std::min(64 + 4 * count, largest_at_once)) return largest(Solver(matrix), count);
  const Execution quiet = progress_muted(run);
  const auto multiply = [&](const Vector& x) {
    Vector product(size);
    share_out(size, size, 8, quiet, [&](Index first, Index rows) {
      product.segment(first, rows) = times(matrix.middleRows(first, rows), x);
    });
    return product;
  };
  return leading_eigenpairs(multiply, size, count, run);
}

Spectrum leading_spectrum(const double* matrix, Index size, Index count, const Execution& run) {
  require(matrix != nullptr && count > 0 && count <= size, "A matrix of size ", size,
          " does not have ", count, " eigenvalues.");
  const Eigen::Map<const Matrix> square(matrix, size, size);
  require(square.diagonal().allFinite(), "The matrix contains NaN or infinity.");
  const Eigenpairs pairs = leading_eigenpairs(square, count, run);
  return {flatten(pairs.values), flatten(pairs.vectors)};
}

Matrix whitening(const Matrix& covariance, double ridge, const Execution& run) {
  const auto [values, vectors] = leading_eigenpairs(covariance, covariance.rows(), run);
  const Index rank = (values.array() > 1e-6 * values[0]).count();
  return (values.head(rank).array() + ridge * values[0]).rsqrt().matrix().asDiagonal() *
         vectors.topRows(rank);
}

Matrix nearest_orthonormal(const Matrix& rows) {
  const Eigen::JacobiSVD<Eigen::MatrixXd> svd(rows, Eigen::ComputeThinU | Eigen::ComputeThinV);
  return svd.matrixU() * svd.matrixV().transpose();
}

Eigenpairs leading_eigenpairs(const std::function<Vector(const Vector&)>& multiply, Index size,
                              Index count, const Execution& run) {
  std::mt19937 random;  // NOLINT: the fixed seed is what makes results repeatable.
  Eigenpairs pairs = lanczos(multiply, size, count, random, run);
  Vector& values = pairs.values;
  const double tie = 1e-9 * values[0];
  const auto gaps = (values.head(count - 1) - values.tail(count - 1)).array();
  if (count == size || !(gaps <= tie && values.head(count - 1).array() > tie).any()) return pairs;

  // One starting vector finds further copies of an eigenvalue only through rounding, so where
  // there are some, more may be missing. The shift keeps the scale if nothing is left.
  const double shift = values[0];
  const auto rest = [&](const Vector& x) -> Vector {
    Vector part = x;
    orthogonalize(pairs.vectors, part);
    return multiply(part) + shift * x;
  };
  for (;;) {
    const Eigenpairs next = lanczos(rest, size, 1, random, run);
    const double value = next.values[0] - shift;
    if (!(value > values[count - 1] + tie)) return pairs;
    Index place = count - 1;
    for (; place > 0 && values[place - 1] < value; --place) {
      values[place] = values[place - 1];
      pairs.vectors.row(place) = pairs.vectors.row(place - 1);
    }
    values[place] = value;
    pairs.vectors.row(place) = next.vectors.row(0);
  }
}

}  // namespace subspacenet
