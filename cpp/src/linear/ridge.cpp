#include "linear/ridge.hpp"

#include <utility>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "subspace/cholesky.hpp"
#include "subspace/gram.hpp"

namespace subspacenet {
namespace {

// A few images' features barely overlap, so accuracy is flat from 0.003 to 0.1.
constexpr double penalty = 0.02;

/// (rows, classes)
Matrix wanted_scores(const Targets& targets, const std::vector<Index>& rows) {
  Matrix wanted = Matrix::Constant(length(rows), targets.classes, -1);
  for (Index i = 0; i < length(rows); ++i) wanted(i, targets.labels[rows[i]]) = 1;
  return wanted;
}

}  // namespace

Targets Targets::select(const std::vector<Index>& rows) const {
  Targets some{{}, classes, weights(rows)};
  for (const Index row : rows) some.labels.push_back(labels[row]);
  return some;
}

Vector Targets::class_sizes() const {
  Vector sizes = Vector::Zero(classes);
  for (const Index label : labels) ++sizes[label];
  return sizes;
}

double spread_of(const Matrix& gram) { return gram.diagonal().mean() - gram.mean(); }

RidgeFit fit_ridge(Matrix gram, const Targets& targets, const std::vector<Index>& probes,
                   const Execution& run) {
  const Index rows = gram.rows();
  gram.diagonal() += penalty * targets.weights.cwiseInverse();
  const Cholesky factor(std::move(gram), run);
  // The bias is not penalised, which makes each class's coefficients sum to zero.
  const Vector ones = factor.solve(Vector::Ones(rows));
  Matrix solved = factor.solve_rows(wanted_scores(targets, range(0, rows)).transpose(), run);
  const Vector bias = solved.rowwise().sum() / ones.sum();
  solved -= bias * ones.transpose();

  Matrix units = Matrix::Zero(length(probes), rows);
  for (Index i = 0; i < length(probes); ++i) units(i, probes[i]) = 1;
  // Leaving a row out divides its residual by 1 - its leverage, which this is in proportion to.
  const Vector unexplained =
      factor.inverse_forms(std::move(units), run) - ones(probes).cwiseAbs2() / ones.sum();
  Matrix held_out = wanted_scores(targets, probes);
  for (Index i = 0; i < length(probes); ++i)
    held_out.row(i) -= solved.col(probes[i]) / unexplained[i];
  return {std::move(solved), bias, std::move(held_out)};
}

// The last unknown is the bias, whose product with every image is 1.
BasisRidge::BasisRidge(Matrix gram, const Targets& targets, std::vector<Index> probes)
    : targets_(targets),
      probes_(std::move(probes)),
      system_(std::move(gram)),
      class_sums_(Matrix::Zero(targets.classes, system_.rows() + 1)),
      probe_products_(length(probes_), system_.rows() + 1) {
  system_.diagonal().array() += 1e-3;  // Basis rows may repeat, and their products are rounded.
  system_ *= penalty;
  system_.conservativeResizeLike(Matrix::Zero(system_.rows() + 1, system_.rows() + 1));
}

void BasisRidge::add(Index first, Matrix products, const Execution& run) {
  const Index count = products.cols();
  products.conservativeResizeLike(Matrix::Ones(products.rows() + 1, count));
  for (Index i = 0; i < length(probes_); ++i) {
    if (probes_[i] >= first && probes_[i] < first + count)
      probe_products_.row(i) = products.col(probes_[i] - first);
  }
  const auto weights = targets_.weights.segment(first, count);
  for (Index i = 0; i < count; ++i)
    class_sums_.row(targets_.labels[first + i]) += weights[i] * products.col(i);
  products *= weights.cwiseSqrt().asDiagonal();
  add_lower_gram<double>({products.data(), products.rows(), count}, count, system_, run);
}

RidgeFit BasisRidge::solve(const Execution& run) && {
  const Index size = system_.rows() - 1;
  const Cholesky factor(std::move(system_), run);
  const Matrix solved =
      factor.solve_rows((2 * class_sums_).rowwise() - class_sums_.colwise().sum(), run);
  const Vector leverage =
      factor.inverse_forms(probe_products_, run).cwiseProduct(targets_.weights(probes_));
  Matrix held_out = wanted_scores(targets_, probes_);
  for (Index i = 0; i < length(probes_); ++i) {
    const Vector residual = held_out.row(i).transpose() - times(solved, probe_products_.row(i));
    held_out.row(i) -= residual / std::max(1 - leverage[i], 1e-6);
  }
  return {solved.leftCols(size), solved.col(size), std::move(held_out)};
}

}  // namespace subspacenet
