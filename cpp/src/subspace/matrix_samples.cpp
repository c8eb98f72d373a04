#include "subspace/matrix_samples.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"

namespace subspacenet {

std::unique_ptr<CoarseMatrix> coarse_if_useful(const SampleMatrix& exact, double power,
                                               const Execution& run) {
  constexpr Index least_columns = 128;
  if (power != 1 || exact.columns() < least_columns) return nullptr;
  return std::make_unique<CoarseMatrix>(exact, run);
}

MatrixSamples::MatrixSamples(const SampleMatrix& exact, const CoarseMatrix* coarse, double power,
                             double tolerance, const Execution& run)
    : exact_(exact),
      coarse_(coarse),
      power_(power),
      tolerance_(tolerance),
      run_(progress_muted(run)),
      basis_scores_(0, exact.rows()),
      direction_(Vector::Zero(exact.columns())),
      undeflated_{Vector::Zero(exact.rows()), Vector::Zero(exact.rows())},
      scores_(Vector::Zero(exact.rows())),
      weights_(Vector::Zero(exact.rows())),
      gradient_(Vector::Zero(exact.columns())) {}

/// Starts afresh if another component has been removed.
void MatrixSamples::follow(const Deflator& deflator) {
  const Index finished = basis_scores_.rows();
  if (finished == deflator.basis().rows()) return;
  basis_scores_.conservativeResize(finished + 1, Eigen::NoChange);
  basis_scores_.row(finished) = exact_.project(deflator.basis().row(finished), run_);
  direction_.setZero();
  undeflated_.values.setZero();
  undeflated_.noise.setZero();
}

double MatrixSamples::score(const Vector& w, const Deflator& deflator) {
  follow(deflator);
  scores_ = exact_.project(w, run_);
  if (coarse_ != nullptr) {
    direction_ = w;
    undeflated_ = {scores_, Vector::Zero(exact_.rows())};
  }
  add_rows(basis_scores_, -deflator.removed_from(w), scores_);
  return scores_.norm();
}

RoughLength MatrixSamples::score_roughly(const Vector& w, const Deflator& deflator) {
  if (coarse_ == nullptr) return {score(w, deflator), 0};
  follow(deflator);
  const Vector old_noise = undeflated_.noise;
  const Vector old_unit = scores_.normalized();
  const std::optional<double> estimate = score_coarsely(w, deflator.removed_from(w));
  const double length = estimate ? *estimate : score(w, deflator);
  // The old error is in both lengths, so it counts only as far as the scores have turned.
  const auto unit = scores_ * (1 / length);
  return {length, 2 * (old_noise.cwiseProduct(unit - old_unit).norm() +
                       (undeflated_.noise - old_noise).cwiseProduct(unit).norm())};
}

/// Returns nothing if rounding has grown too large for the length, or for many of the signs.
std::optional<double> MatrixSamples::score_coarsely(const Vector& w, const Vector& removed) {
  coarse_->add_product(w - direction_, undeflated_, run_);
  direction_ = w;
  scores_ = undeflated_.values;
  add_rows(basis_scores_, -removed, scores_);
  const double length = scores_.norm();
  const double length_noise = undeflated_.noise.cwiseProduct(scores_ / length).norm();
  const auto uncertain = scores_.array().abs() <= std::sqrt(w.size()) * undeflated_.noise.array();
  if (!(length_noise < tolerance_ / 4 * length) || uncertain.count() > scores_.size() / 16)
    return {};
  for (Index i = 0; i < scores_.size(); ++i) {
    if (uncertain[i]) scores_[i] += exact_.project_row(i, w) - undeflated_.values[i];
  }
  return length;
}

Vector MatrixSamples::gradient(const Deflator& deflator) {
  Vector weights = scores_.cwiseSign();
  if (power_ != 1) {
    const double largest = std::max(scores_.cwiseAbs().maxCoeff(), 1e-300);
    weights.array() *= (scores_.array().abs() / largest).pow(power_ - 1);
  }
  exact_.accumulate(weights - weights_, gradient_, run_);  // Only signs that flipped cost anything.
  weights_.swap(weights);
  return deflator.apply_transposed(gradient_, times(basis_scores_, weights_));
}

}  // namespace subspacenet
