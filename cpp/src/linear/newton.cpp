#include "linear/newton.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"

#include "subspace/cholesky.hpp"
#include "subspace/gram.hpp"

namespace subspacenet {

bool NewtonSolver::uses_gram(Index inside) const { return gram_.size() > 0 && inside <= x_.width; }

double NewtonSolver::step_cycles(Index inside) const {
  constexpr double largest = 6000;
  const auto size = static_cast<double>(uses_gram(inside) ? inside : x_.width + 1);
  const double forming = uses_gram(inside) ? 0 : size * size * static_cast<double>(inside) / 12;
  const auto entries = static_cast<double>(x_.offsets[x_.rows]);
  return size > largest ? HUGE_VAL : forming + size * size * size / 20 + 6 * entries;
}

Vector NewtonSolver::weights(const Vector& coefficients) const {
  Vector sum = Vector::Zero(x_.width + 1);
  for (Index i = 0; i < x_.rows; ++i) {
    for (Index e = x_.offsets[i]; coefficients[i] != 0 && e < x_.offsets[i + 1]; ++e) {
      sum[x_.columns[e]] += coefficients[i] * x_.values[e];
    }
  }
  sum[x_.width] = coefficients.sum();
  return sum;
}

Vector NewtonSolver::margins(const Vector& weights) const {
  Vector products = Vector::Constant(x_.rows, weights[x_.width]);
  for (Index i = 0; i < x_.rows; ++i) {
    for (Index e = x_.offsets[i]; e < x_.offsets[i + 1]; ++e) {
      products[i] += weights[x_.columns[e]] * x_.values[e];
    }
  }
  return products;
}

// The optimum if exactly these rows were inside their margin: a ridge regression on their signs,
// solved over the rows or over the features, whichever are fewer.
Vector NewtonSolver::ridge(const BinaryProblem& problem, const std::vector<Index>& inside,
                           const Execution& run) const {
  Vector coefficients = Vector::Zero(x_.rows);
  if (uses_gram(length(inside))) {
    Matrix system = gram_(inside, inside);
    system.diagonal() += problem.slack(inside);
    coefficients(inside) = Cholesky(std::move(system), run).solve(problem.signs(inside));
    return coefficients;
  }
  const Index size = x_.width + 1;
  constexpr Index batch = 256;
  Matrix system = Matrix::Identity(size, size);
  Matrix columns(size, batch);
  for (Index first = 0; first < length(inside); first += batch) {
    columns.setZero();
    for (Index j = 0; j < std::min(batch, length(inside) - first); ++j) {
      const Index i = inside[first + j];
      const double scale = 1 / std::sqrt(problem.slack[i]);
      for (Index e = x_.offsets[i]; e < x_.offsets[i + 1]; ++e) {
        columns(x_.columns[e], j) = scale * x_.values[e];
      }
      columns(x_.width, j) = scale;
    }
    add_lower_gram<double>({columns.data(), columns.rows(), columns.cols()}, columns.cols(), system,
                           run);
  }
  const Cholesky factor(std::move(system), run);
  // Coefficients magnify any error in the weights, so the solve is repeated on what is left.
  coefficients(inside) = problem.signs(inside).cwiseQuotient(problem.slack(inside));
  Vector solution = Vector::Zero(size);
  for (int round = 0; round < 2; ++round) {
    const Vector step = factor.solve(weights(coefficients) - solution);
    solution += step;
    coefficients(inside) -= margins(step)(inside).cwiseQuotient(problem.slack(inside));
  }
  return coefficients;
}

bool NewtonSolver::solve(const BinaryProblem& problem, double tolerance, const Execution& run,
                         Vector& coefficients) const {
  constexpr int most_steps = 500;
  const Vector& signs = problem.signs;
  Vector scores = margins(weights(coefficients));
  for (int steps = 0; steps < most_steps; ++steps) {
    const Vector shortfall = 1 - signs.cwiseProduct(scores).array();
    const Vector wanted = signs.cwiseProduct(shortfall.cwiseMax(0));
    if ((problem.slack.cwiseProduct(coefficients) - wanted).cwiseAbs().maxCoeff() <= tolerance) {
      return true;
    }
    std::vector<Index> inside;
    for (Index i = 0; i < x_.rows; ++i) {
      if (shortfall[i] > 0) inside.push_back(i);
    }
    if (std::isinf(step_cycles(length(inside)))) return false;
    const Vector direction = ridge(problem, inside, run) - coefficients;
    const Vector change = margins(weights(direction));
    const Vector gain = signs.cwiseProduct(change);
    const auto slope = [&](double t) {
      return direction.dot(scores + t * change) -
             (shortfall - t * gain).cwiseMax(0).dot(gain.cwiseQuotient(problem.slack));
    };
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 40; ++halving) {
      const double middle = (low + high) / 2;
      (slope(middle) > 0 ? high : low) = middle;
    }
    coefficients += high * direction;
    scores += high * change;
    // A step that moves no margin is at the optimum, as far as rounding lets one tell.
    if (change.cwiseAbs().maxCoeff() <= tolerance) return true;
  }
  return false;
}

}  // namespace subspacenet
