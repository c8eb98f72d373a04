#include "classifier/merged_classes.hpp"

#include <algorithm>
#include <map>

#include "core/index.hpp"

namespace subspacenet {
namespace {

constexpr Index most_pairs = 4, rows_of_each = 8;

using Pair = std::pair<Index, Index>;

/// Mean squared distances among the rows of two classes.
struct Gaps {
  double within = 0, between = 0;
  Index wrong = 0;  ///< Rows that are nearer, on average, to the other class.

  Gaps(const Matrix& gram, const Targets& targets, const std::vector<Index>& rows) {
    double with_classmates = 0;
    for (const Index a : rows) {
      Eigen::Array2d sums = Eigen::Array2d::Zero();
      Eigen::Array2d counts = Eigen::Array2d::Zero();
      for (const Index b : rows) {
        if (targets.groups[a] == targets.groups[b] && targets.labels[a] == targets.labels[b])
          continue;
        const int side = targets.labels[a] == targets.labels[b] ? 0 : 1;
        sums[side] += gram(a, a) + gram(b, b) - 2 * gram(a, b);
        ++counts[side];
      }
      const Eigen::Array2d means = sums / counts.max(1);
      if (means[0] >= means[1]) ++wrong;
      between += means[1] / static_cast<double>(rows.size());
      if (counts[0] > 0) within += (means[0] - within) / ++with_classmates;
    }
  }
  /// The constant keeps tiny distances from counting, in features whose spread is 1.
  [[nodiscard]] double separation() const { return (between - within) / (within + 0.1); }
};

}  // namespace

std::vector<std::vector<Index>> confused_pairs(const RidgeFit& fit, const Targets& targets,
                                               const std::vector<Index>& distinct) {
  const Vector sizes = targets.select(distinct).class_sizes();
  std::map<Pair, double> confusion;
  for (const Index row : distinct) {
    const Index own = targets.labels[row];
    Index rival = 0;
    if (std::isnan(fit.held_out(row, own))) {
      // Nothing can be left out, but weights that pull hard against one rival show a near twin.
      if (fit.coefficients.cols() != length(targets.labels)) continue;
      const double against =
          -fit.coefficients.col(row).minCoeff(&rival) / fit.coefficients(own, row);
      if (against < 0.75 || targets.classes < 4) continue;
    } else {
      fit.held_out.row(row).maxCoeff(&rival);
    }
    if (rival != own) confusion[std::minmax(own, rival)] += 1 / (sizes[own] + sizes[rival]);
  }
  std::vector<std::pair<Pair, double>> worst(confusion.begin(), confusion.end());
  std::stable_sort(worst.begin(), worst.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::vector<Index>> pairs;
  for (const auto& [pair, share] : worst) {
    if (share < 0.05 || length(pairs) == most_pairs) break;
    std::vector<Index>& rows = pairs.emplace_back();
    for (const Index k : {pair.first, pair.second}) {
      const Index end = length(rows) + rows_of_each;
      for (const Index row : distinct) {
        if (targets.labels[row] == k && length(rows) < end) rows.push_back(row);
      }
    }
  }
  return pairs;
}

std::optional<Index> trial_that_separates(const std::vector<Trial>& trials,
                                          const Selection& selection, const Targets& targets,
                                          const std::vector<Index>& rows) {
  Matrix chosen = Matrix::Zero(length(targets.labels), length(targets.labels));
  for (const Trial& trial : trials) chosen += weight_of(trial.candidate, selection) * trial.gram;
  // Among dozens of trials, one will separate a few images by luck, so the bar is high.
  const double luck = std::min(2.4, 40 / std::pow(rows.size(), 2));
  const double bar = std::max(0.1 + luck, 3 * Gaps(chosen, targets, rows).separation());
  std::optional<Index> best;
  double best_separation = bar;
  for (Index t = 0; t < length(trials); ++t) {
    const Gaps gaps(trials[t].gram, targets, rows);
    double separation = gaps.separation();
    Index allowed = 0;
    if (is_brightness(trials[t])) {
      // It makes the model depend on the light, so it is the last resort, for a large difference.
      if (best || (gaps.between - gaps.within) * trials[t].spread < 0.15) continue;
      separation /= 4;
      allowed = length(rows) / 10;
    }
    if (gaps.wrong > allowed || separation <= best_separation) continue;
    best = t;
    best_separation = separation;
  }
  return best;
}

}  // namespace subspacenet
