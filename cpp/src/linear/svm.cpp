// The linear SVM, by coordinate descent on its dual (Hsieh et al. 2008).
//
// Histograms are positive, so all rows point much the same way, and plain coordinate descent
// crawls: each step must be tiny, because it moves every margin along that common direction. Here
// the weight along it is a separate variable, which follows the dual variables by the method of
// multipliers. The optimum is the same, and steps are sized by what tells rows apart.
#include "linear/svm.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <random>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "kernels/kernels.hpp"
#include "linear/newton.hpp"
#include "linear/products.hpp"
#include "linear/sparse_check.hpp"

namespace subspacenet {
namespace {

// Two ways to hold a weight vector that is a sum of rows, each with a constant 1 appended.

/// As its products with all the rows.
class GramWeights {
 public:
  explicit GramWeights(const Matrix& gram) : gram_(gram), margins_(Vector::Zero(gram.rows())) {}
  [[nodiscard]] double cycles_per_step() const {
    return 30 + static_cast<double>(gram_.rows()) / 2;
  }
  [[nodiscard]] double squared_norm(Index row) const { return gram_(row, row); }
  [[nodiscard]] double dot(Index row) const { return margins_[row]; }
  void add(Index row, double amount) {
    kernels::active().add_scaled(gram_.row(row).data(), amount, gram_.cols(), margins_.data());
  }

 private:
  const Matrix& gram_;
  Vector margins_;
};

/// As itself.
class FeatureWeights {
 public:
  explicit FeatureWeights(const SparseView& x) : x_(x), weights_(x.width) {}
  [[nodiscard]] double cycles_per_step() const {
    return 30 + 3 * static_cast<double>(x_.offsets[x_.rows]) / static_cast<double>(x_.rows);
  }
  [[nodiscard]] double squared_norm(Index row) const {
    const Index first = x_.offsets[row];
    const Eigen::Map<const Eigen::VectorXf> values(x_.values + first, x_.offsets[row + 1] - first);
    return 1 + values.cast<double>().squaredNorm();
  }
  [[nodiscard]] double dot(Index row) const {
    const Index first = x_.offsets[row];
    return bias_ + kernels::active().sparse_dot(x_.columns + first, x_.values + first,
                                                x_.offsets[row + 1] - first, weights_.data());
  }
  void add(Index row, double amount) {
    const Index first = x_.offsets[row];
    kernels::active().sparse_add(x_.columns + first, x_.values + first, x_.offsets[row + 1] - first,
                                 static_cast<float>(amount), weights_.data(), 0);
    bias_ += amount;
  }

 private:
  const SparseView& x_;
  Buffer<float> weights_;
  double bias_ = 0;
};

/// The unit direction of the rows' sum, and how the rows lie against it.
struct CommonDirection {
  Vector along;      ///< Each row's part along it.
  Vector curvature;  ///< Each row's squared norm, with that part damped.
  double damping;    ///< The share of that part that coordinate steps still feel.
  double per_row;    ///< The direction is this much of every row.

  template <class Weights>
  CommonDirection(Weights sum, Index rows, const Execution& run) : along(rows), curvature(rows) {
    for (Index i = 0; i < rows; ++i) {
      checkpoint(run);
      sum.add(i, 1);
    }
    for (Index i = 0; i < rows; ++i) {
      checkpoint(run);
      along[i] = sum.dot(i);
      curvature[i] = sum.squared_norm(i);
    }
    per_row = 1 / std::sqrt(along.sum());
    along *= per_row;
    // What is left of it is a tenth of the rows' other parts.
    damping = std::clamp(0.1 * (curvature.sum() / along.squaredNorm() - 1), 1e-5, 1.0);
    curvature -= (1 - damping) * along.cwiseAbs2();
  }
};

/// Sets each row's coefficient, and returns the number of passes if they converged. It gives up
/// when it has spent about what Newton steps would need.
template <class Weights>
std::optional<int> descend(Weights weights, const BinaryProblem& problem,
                           const CommonDirection& common, const NewtonSolver& newton,
                           const SvmSpec& spec, const Execution& run, Vector& coefficients) {
  constexpr double newton_steps = 20;
  const Index rows = problem.signs.size();
  const double rest = 1 - common.damping;
  Vector alpha = Vector::Zero(rows);
  double lag = 0;  // How far `weights` is ahead of the multiplier along the common direction.
  std::vector<Index> order = range(0, rows);
  std::minstd_rand random;  // NOLINT: the fixed seed is what makes results repeatable.
  Index active = rows;      // Rows far beyond their margin are set aside until the end.
  double previous = HUGE_VAL;
  int passes = 0;
  bool converged = false;
  for (double cycles = 0; !converged && passes < spec.most_passes &&
                          cycles < newton_steps * newton.step_cycles(active);
       ++passes) {
    cycles += static_cast<double>(active) * weights.cycles_per_step();
    shuffle(order, active, random);
    const bool saw_all = active == rows;
    double violation = 0;
    for (Index place = 0; place < active; ++place) {
      if (place % 1024 == 0) checkpoint(run);
      const Index i = order[place];
      const double sign = problem.signs[i];
      const double margin = weights.dot(i) - rest * common.along[i] * lag;
      const double gradient = sign * margin - 1 + problem.slack[i] * alpha[i];
      if (alpha[i] == 0 && gradient >= 0) {
        if (gradient > previous) std::swap(order[place--], order[--active]);
        continue;
      }
      violation = std::max(violation, std::abs(gradient));
      const double step = std::max(-alpha[i], -gradient / (common.curvature[i] + problem.slack[i]));
      alpha[i] += step;
      weights.add(i, sign * step);
      lag += sign * step * common.along[i];
    }
    previous = violation;
    converged = saw_all && violation <= spec.tolerance;
    if (violation <= spec.tolerance) active = rows;
    if (!converged) lag *= rest;
  }
  coefficients = problem.signs.cwiseProduct(alpha).array() - rest * lag * common.per_row;
  return converged ? std::optional(passes) : std::nullopt;
}

BinaryProblem problem_for(Index positive, Index classes, const std::vector<std::int32_t>& labels,
                          const SvmSpec& spec) {
  const Index rows = length(labels);
  BinaryProblem problem{Vector(rows), Vector(rows)};
  for (Index i = 0; i < rows; ++i) {
    // As in LIBLINEAR, "the rest" has a class weight only when it is one class.
    const bool weighted = !spec.class_weights.empty() && (labels[i] == positive || classes == 2);
    const double cost = spec.cost * (weighted ? spec.class_weights[labels[i]] : 1) *
                        (spec.sample_weights.empty() ? 1 : spec.sample_weights[i]);
    require(cost > 0 && std::isfinite(cost), "C and the weights must be positive and finite.");
    problem.signs[i] = labels[i] == positive ? 1 : -1;
    problem.slack[i] = 0.5 / cost;
  }
  return problem;
}

/// Compares rough cycle counts: the Gram matrix's multiply-adds against passes over the entries.
bool gram_is_faster(const SparseView& x, Index outputs) {
  constexpr double cycles_per_entry = 40;
  constexpr double most_rows = 12000;
  const auto rows = static_cast<double>(x.rows);
  const double gram = rows * (rows / 24 + 0.2) * static_cast<double>(x.width);
  const double passes = cycles_per_entry * static_cast<double>(std::max<Index>(outputs, 2)) *
                        static_cast<double>(x.offsets[x.rows]);
  return rows <= most_rows && gram + 10 * rows * rows * static_cast<double>(outputs) < passes &&
         fits_in_memory(16 * rows * rows);
}

}  // namespace

SvmFit fit_svm(const SparseView& features, const std::vector<std::int32_t>& labels,
               const SvmSpec& spec, const Execution& run) {
  Matrix gram;
  return fit_svm(features, labels, spec, gram, run);
}

SvmFit fit_svm(const SparseView& features, const std::vector<std::int32_t>& labels,
               const SvmSpec& spec, Matrix& gram, const Execution& run) {
  check_sparse(features, true, run);
  const Index rows = features.rows;
  require(rows > 0 && length(labels) == rows, "There are ", rows, " samples and ", labels.size(),
          " labels.");
  const auto [lowest, highest] = std::minmax_element(labels.begin(), labels.end());
  require(*lowest >= 0, "Labels must not be negative.");
  require(*lowest < *highest,
          "The labels have only one class, and a classifier needs two or more.");
  const Index classes = Index{*highest} + 1;
  require(spec.class_weights.empty() || length(spec.class_weights) == classes,
          "There must be one class weight for each class.");
  require(spec.sample_weights.empty() || length(spec.sample_weights) == rows,
          "There must be one sample weight for each sample.");
  require(spec.tolerance > 0 && spec.most_passes > 0, "tol and max_iter must be positive.");
  const Index outputs = classes == 2 ? 1 : classes;
  require_memory(static_cast<double>(padded_outputs(outputs)) *
                     static_cast<double>(4 * features.width + 12 * rows),
                 "The classifier");

  const bool use_gram = spec.route == SvmRoute::gram ||
                        (spec.route == SvmRoute::automatic && gram_is_faster(features, outputs));
  const double prepared = use_gram ? 0.7 : 0;
  gram = use_gram ? gram_matrix(features, progress_between(run, 0, prepared)) : Matrix();
  gram.array() += 1;
  const NewtonSolver newton(features, gram);
  Matrix coefficients(outputs, rows);
  std::vector<std::optional<int>> passes(outputs);
  std::atomic<bool> converged = true;
  const auto solve = [&](auto new_weights) {
    const Execution within = progress_muted(run);
    const CommonDirection common(new_weights(), rows, within);
    parallel_for(outputs, progress_between(run, prepared, 0.9), [&](const Task& task) {
      const Index k = task.index;
      const BinaryProblem problem = problem_for(classes == 2 ? 1 : k, classes, labels, spec);
      Vector solution;
      passes[k] = descend(new_weights(), problem, common, newton, spec, within, solution);
      if (!passes[k] && !newton.solve(problem, spec.tolerance, within, solution)) converged = false;
      coefficients.row(k) = solution;
    });
  };
  use_gram ? solve([&] { return GramWeights(gram); })
           : solve([&] { return FeatureWeights(features); });

  SvmFit fit{combine_rows(features, coefficients, progress_between(run, 0.9, 1)), 1, converged};
  for (Index k = 0; k < outputs; ++k) {
    fit.passes = std::max(fit.passes, passes[k].value_or(1));
    if (passes[k]) continue;
    // The coefficients of an ill-conditioned problem cancel too much for float sums.
    const Vector weights = newton.weights(coefficients.row(k));
    for (Index j = 0; j < features.width; ++j) {
      fit.head.weights_of(j)[k] = static_cast<float>(weights[j]);
    }
  }
  return fit;
}

}  // namespace subspacenet
