#include "classifier/held_out.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"

namespace subspacenet {
namespace {

/// The log loss of softmax(sharpness * scores). `label_smoothing` is the share of each label
/// that goes to the strongest rival class.
double log_loss(const HeldOut& held, double sharpness, double label_smoothing) {
  double total = 0;
  for (Index i = 0; i < held.scores.rows(); ++i) {
    Eigen::ArrayXd logits =
        sharpness * (held.scores.row(i).array() - held.scores.row(i).maxCoeff());
    total += std::log(logits.exp().sum()) - (1 - label_smoothing) * logits[held.labels[i]];
    logits[held.labels[i]] = -HUGE_VAL;
    total -= label_smoothing * logits.maxCoeff();
  }
  return total / static_cast<double>(held.scores.rows());
}

/// The loss is convex in the sharpness, so a golden-section search finds its least.
double best_sharpness(const HeldOut& held, double low, double high, double label_smoothing) {
  const double golden = (std::sqrt(5.0) - 1) / 2;
  while (high > 1.02 * low) {
    const double left = high * std::pow(low / high, golden);
    const double right = low * std::pow(high / low, golden);
    if (log_loss(held, left, label_smoothing) < log_loss(held, right, label_smoothing)) {
      high = right;
    } else {
      low = left;
    }
  }
  return high;
}

}  // namespace

double HeldOut::accuracy() const {
  Index right = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    right += static_cast<Index>(scores(i, labels[i]) == scores.row(i).maxCoeff());
  }
  return static_cast<double>(right) / static_cast<double>(scores.rows());
}

double HeldOut::loss() const {
  const double deviation = std::sqrt((scores.array() - scores.mean()).square().mean()) + 1e-12;
  return log_loss(*this, best_sharpness(*this, 1 / deviation, 4 / deviation, 0), 0);
}

Calibration HeldOut::calibration(Index classes, Index images) const {
  Calibration calibration = uncalibrated(classes);
  if (scores.rows() == 0) return calibration;
  // As in Platt scaling, n right answers are evidence of an error rate of 1 / (n + 2), not of 0.
  const double label_smoothing = 1 / static_cast<double>(scores.rows() + 2);
  const double trust = trust_in(scores.rows(), images);
  // A few scores can be all right or all wrong by luck, so the rough value keeps a say.
  const double say = trust * share_of(scores.rows(), scores.rows() + 4);
  calibration.sharpness *=
      std::pow(best_sharpness(*this, 0.1, 100, label_smoothing) / calibration.sharpness, say);
  calibration.measured = trust >= 0.5;
  return calibration;
}

double trust_in(Index held_out, Index images) {
  return std::pow(std::min(1.0, share_of(held_out, std::min<Index>(images, 10))), 2);
}

Matrix probabilities_of(const Matrix& scores, double sharpness) {
  Matrix odds =
      (sharpness * (scores.colwise() - scores.rowwise().maxCoeff())).unaryExpr([](double x) {
        return std::exp(x);
      });
  odds.array().colwise() /= odds.rowwise().sum().array().eval();
  return odds;
}

}  // namespace subspacenet
