#include "linear/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "subspace/cholesky.hpp"
#include "subspace/gram.hpp"

namespace subspacenet {
namespace {

// A few images' features barely overlap, so accuracy is flat from 0.003 to 0.1.
constexpr double penalty = 0.02;

/// It levels off, since a class of a hundred images gains little from more.
double gain_for(double class_size) { return std::pow(1 / class_size + 0.01, 0.62); }

/// (rows, classes)
Matrix wanted_scores(const Targets& targets, const std::vector<Index>& rows) {
  Matrix wanted = Matrix::Constant(length(rows), targets.classes, -1);
  for (Index i = 0; i < length(rows); ++i) wanted(i, targets.labels[rows[i]]) = 1;
  return wanted;
}

/// Fills `held_out` group by group. `vectors(rows)` gives a vector x for each row, and
/// `scores(rows, products)` gives a group's scores from its matrix of x^T A^-1 x, where A is the
/// system that `factor` solves.
template <class Vectors, class Scores>
Matrix leave_groups_out(const Cholesky& factor, const Targets& targets, Vectors vectors,
                        Scores scores, const Execution& run) {
  constexpr Index batch = 48;
  constexpr Index largest_group = 3000;  // A larger one is left out in parts, to bound the memory.
  std::vector<bool> possible(targets.labels.size());
  for (const Index row : rows_to_hold_out(targets, range(0, length(possible))))
    possible[row] = true;
  std::vector<std::vector<Index>> groups;
  std::vector<Index> batch_starts{0};
  Index in_batch = 0;
  for (const std::vector<Index>& group : targets.grouped()) {
    if (std::none_of(group.begin(), group.end(), [&](Index row) { return possible[row]; }))
      continue;
    for (Index first = 0; first < length(group); first += largest_group) {
      groups.emplace_back(group.begin() + first,
                          group.begin() + std::min(first + largest_group, length(group)));
      in_batch += length(groups.back());
      if (in_batch < batch) continue;
      batch_starts.push_back(length(groups));
      in_batch = 0;
    }
  }
  if (in_batch > 0) batch_starts.push_back(length(groups));

  Matrix held_out = Matrix::Constant(length(possible), targets.classes, NAN);
  const Execution within = progress_muted(run);
  parallel_for(length(batch_starts) - 1, run, [&](const Task& task) {
    const auto begin = groups.begin() + batch_starts[task.index];
    const auto end = groups.begin() + batch_starts[task.index + 1];
    std::vector<Index> rows;
    for (auto group = begin; group != end; ++group)
      rows.insert(rows.end(), group->begin(), group->end());
    const Matrix whitened = factor.whiten_rows(vectors(rows), within);
    const double* next = whitened.data();
    for (auto group = begin; group != end; next += length(*group++) * whitened.cols()) {
      Matrix products = Matrix::Zero(length(*group), length(*group));
      add_lower_gram<double>({next, length(*group), whitened.cols()}, whitened.cols(), products,
                             within);
      const Matrix found = scores(*group, std::move(products));
      for (Index i = 0; i < length(*group); ++i) {
        if (possible[(*group)[i]]) held_out.row((*group)[i]) = found.row(i);
      }
    }
  });
  return held_out;
}

/// matrix^-1 right, from the lower triangle. Most groups are one row.
Matrix divided(const Matrix& right, Matrix matrix, const Execution& run) {
  if (matrix.rows() == 1) return right / std::max(matrix(0, 0), 1e-300);
  return Cholesky(std::move(matrix), run).solve_rows(right.transpose(), run).transpose();
}

}  // namespace

double spread_of(const Matrix& gram) { return gram.diagonal().mean() - gram.mean(); }

RidgeFit fit_ridge(Matrix gram, const Targets& targets, const Execution& run) {
  const Index count = gram.rows();
  gram.diagonal() += penalty * targets.weights.cwiseInverse();
  const Cholesky factor(std::move(gram), run);
  // The bias is not penalised, which makes each class's coefficients sum to zero.
  const Vector ones = factor.solve(Vector::Ones(count));
  Matrix solved = factor.solve_rows(wanted_scores(targets, range(0, count)).transpose(), run);
  const Vector bias = solved.rowwise().sum() / ones.sum();
  solved -= bias * ones.transpose();

  const auto units = [&](const std::vector<Index>& rows) {
    Matrix vectors = Matrix::Zero(length(rows), count);
    for (Index i = 0; i < length(rows); ++i) vectors(i, rows[i]) = 1;
    return vectors;
  };
  // A group's errors, once it is left out, are its coefficients over its block of the inverse.
  const auto scores = [&, within = progress_muted(run)](const std::vector<Index>& rows,
                                                        Matrix inverse) -> Matrix {
    inverse -= ones(rows) * ones(rows).transpose() / ones.sum();
    const Matrix own = solved(Eigen::seqN(0, targets.classes), rows).transpose();
    return wanted_scores(targets, rows) - divided(own, std::move(inverse), within);
  };
  Matrix held_out = leave_groups_out(factor, targets, units, scores, run);
  return {std::move(solved), bias, std::move(held_out)};
}

void even_out(RidgeFit& fit, const Vector& sizes) {
  Vector gains = sizes.unaryExpr(&gain_for);
  gains /= std::exp(gains.array().log().mean());
  fit.coefficients = gains.asDiagonal() * fit.coefficients;
  fit.bias = gains.array() * (fit.bias.array() + 1) - 1;
  fit.held_out = (fit.held_out.array() + 1).rowwise() * gains.transpose().array() - 1;
}

Matrix evened_without_groups(Matrix held_out, const Targets& targets,
                             const std::vector<Index>& distinct) {
  const Vector sizes = targets.select(distinct).class_sizes();
  std::vector<bool> counts(targets.labels.size());
  for (const Index row : distinct) counts[row] = true;
  for (const std::vector<Index>& group : targets.grouped()) {
    Vector left = sizes;
    Eigen::Array<double, 1, Eigen::Dynamic> gains = Eigen::RowVectorXd::Ones(targets.classes);
    for (const Index row : group) {
      const Index k = targets.labels[row];
      if (counts[row]) gains[k] = gain_for(std::max(--left[k], 1.0)) / gain_for(sizes[k]);
    }
    for (const Index row : group) held_out.row(row) = (held_out.row(row).array() + 1) * gains - 1;
  }
  return held_out;
}

// The last unknown is the bias, whose product with every image is 1.
BasisRidge::BasisRidge(Matrix gram, const Targets& targets)
    : targets_(targets),
      system_(std::move(gram)),
      class_sums_(Matrix::Zero(targets.classes, system_.rows() + 1)) {
  require_memory(
      4.0 * static_cast<double>(system_.rows()) * static_cast<double>(targets.labels.size()),
      "The regression");
  products_.setOnes(system_.rows() + 1, length(targets.labels));
  system_.diagonal().array() += 1e-3;  // Basis rows may repeat, and their products are rounded.
  system_ *= penalty;
  system_.conservativeResizeLike(Matrix::Zero(system_.rows() + 1, system_.rows() + 1));
}

void BasisRidge::add(Index first, const Matrix& products, const Execution& run) {
  const Index count = products.cols();
  products_.block(0, first, products.rows(), count) = products.cast<float>();
  const auto weights = targets_.weights.segment(first, count);
  for (Index i = 0; i < count; ++i)
    class_sums_.row(targets_.labels[first + i]) +=
        weights[i] * products_.col(first + i).cast<double>();
  const Matrix weighted =
      products_.middleCols(first, count).cast<double>() * weights.cwiseSqrt().asDiagonal();
  add_lower_gram<double>({weighted.data(), weighted.rows(), count}, count, system_, run);
}

RidgeFit BasisRidge::solve(const Execution& run) && {
  const Index size = system_.rows() - 1;
  const Cholesky factor(std::move(system_), run);
  const Matrix solved =
      factor.solve_rows((2 * class_sums_).rowwise() - class_sums_.colwise().sum(), run);
  const auto vectors = [&](const std::vector<Index>& rows) -> Matrix {
    return products_(Eigen::seqN(0, size + 1), rows).transpose().cast<double>();
  };
  // A group's errors, once it is left out, are its residuals over 1 - its leverage.
  const auto scores = [&, within = progress_muted(run)](const std::vector<Index>& rows,
                                                        Matrix leverage) -> Matrix {
    const Matrix wanted = wanted_scores(targets_, rows);
    Matrix residuals = wanted;
    for (Index i = 0; i < length(rows); ++i)
      residuals.row(i) -= times(solved, products_.col(rows[i]).cast<double>());
    const Vector slack = targets_.weights(rows).cwiseInverse();
    leverage = -leverage;
    leverage.diagonal() += slack;
    return wanted - slack.asDiagonal() * divided(residuals, std::move(leverage), within);
  };
  return {solved.leftCols(size), solved.col(size),
          leave_groups_out(factor, targets_, vectors, scores, run)};
}

}  // namespace subspacenet
