#include "linear/ridge.hpp"

#include <utility>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "subspace/cholesky.hpp"

namespace subspacenet {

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
  // Histograms of a few images barely overlap, so accuracy is flat from 0.01 to 0.05.
  constexpr double penalty = 0.02;
  const Index rows = gram.rows();
  gram.diagonal() += penalty * targets.weights.cwiseInverse();
  const Cholesky factor(std::move(gram), run);
  // The bias is not penalised, which makes each class's coefficients sum to zero.
  const Vector ones = factor.solve(Vector::Ones(rows));
  RidgeFit fit{Matrix(targets.classes, rows), Vector(targets.classes),
               Matrix(length(probes), targets.classes)};
  const auto target = [&](Index row, Index k) { return targets.labels[row] == k ? 1.0 : -1.0; };
  parallel_for(targets.classes, run, [&](const Task& task) {
    const Index k = task.index;
    const Vector solved =
        factor.solve(Vector::NullaryExpr(rows, [&](Index row) { return target(row, k); }));
    fit.bias[k] = solved.sum() / ones.sum();
    fit.coefficients.row(k) = solved - fit.bias[k] * ones;
  });
  parallel_for(length(probes), run, [&](const Task& task) {
    const Index row = probes[task.index];
    // Leaving a row out divides its residual by 1 - its leverage, which this is in proportion to.
    const double unexplained = factor.inverse_diagonal(row) - ones[row] * ones[row] / ones.sum();
    for (Index k = 0; k < targets.classes; ++k) {
      fit.held_out(task.index, k) = target(row, k) - fit.coefficients(k, row) / unexplained;
    }
  });
  return fit;
}

}  // namespace subspacenet
