// Chooses networks on a sample, then trains their heads on all the images and calibrates them.
#include "subspacenet/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classifier/checks.hpp"
#include "classifier/held_out.hpp"
#include "classifier/recipes.hpp"
#include "classifier/selection.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "image/pixels.hpp"
#include "image/preparation.hpp"
#include "linear/products.hpp"

namespace subspacenet {
namespace {

constexpr Index chosen_networks = 3;
constexpr Index most_ridge_rows = 3000;  // Beyond this, a Gram matrix costs more than it gives.

/// Two classes have one output, the second's. The first's would be its negative.
Matrix outputs_only(const Matrix& by_class) {
  return by_class.rows() == 2 ? Matrix(by_class.bottomRows(1)) : by_class;
}

/// One ridge regression on all the members' features. Returns the probes' held-out scores.
Matrix train_jointly(std::vector<Member>& members, const ImageView& images, const Targets& targets,
                     const std::vector<Index>& probes, const Execution& run) {
  std::vector<Features> features;
  std::vector<double> scales;
  Matrix sum = Matrix::Zero(images.count, images.count);
  for (const Member& member : members) {
    const Matrix gram = gram_matrix(features.emplace_back(member.features(images, run)), run);
    scales.push_back(1 / (spread_of(gram) * static_cast<double>(members.size())));
    sum += scales.back() * gram;
  }
  RidgeFit fit = fit_ridge(std::move(sum), targets, probes, run);
  const Matrix bias = outputs_only(fit.bias) / static_cast<double>(members.size());
  for (Index m = 0; m < length(members); ++m) {
    members[m].head = combine_rows(features[m], scales[m] * outputs_only(fit.coefficients), run);
    members[m].head.bias.assign(bias.data(), bias.data() + bias.size());
  }
  return fit.held_out;
}

/// One SVM for each member in turn, averaged. Returns the scores of a fit that ignores the probes.
Matrix train_in_turn(TunedFit& fit, const ImageView& images, const Targets& targets,
                     const std::vector<Index>& probes, const Execution& run) {
  const double share = share_of(1, length(fit.classifier.members));
  Matrix held_out = Matrix::Zero(length(probes), targets.classes);
  const Images some = resize_some(images, probes, images.shape, Aspect::stretch, run);
  for (Member& member : fit.classifier.members) {
    const Features features = member.features(images, run);
    const SparseView rows = features.sparse.front().view();
    const Eigen::Map<const Eigen::VectorXf> first_row(rows.values, rows.offsets[1]);
    SvmSpec spec;
    spec.cost = 25 / first_row.cast<double>().squaredNorm();  // All rows are equally long.
    spec.tolerance = 1e-2;
    const auto train = [&](const Vector& weights) {
      spec.sample_weights = flatten(weights);
      SvmFit svm = fit_svm(rows, targets.labels, spec, run);
      fit.converged = fit.converged && svm.converged;
      member.head = std::move(svm.head);
    };
    if (!probes.empty()) {
      Vector without_probes = targets.weights;
      without_probes(probes) *= 1e-9;
      train(without_probes);
      const Index outputs = member.head.outputs();
      held_out.rightCols(outputs) += share * rows_of(member.scores(some.view, run), outputs);
    }
    train(targets.weights);
    for (Index k = 0; k < member.head.outputs(); ++k) member.head.bias[k] *= share;
    for (Index j = 0; j < rows.width; ++j) {
      Eigen::Map<Eigen::VectorXf>(member.head.weights_of(j), member.head.outputs()) *=
          static_cast<float>(share);
    }
  }
  if (targets.classes == 2) held_out.col(0) = -held_out.col(1);
  return held_out;
}

/// Probes that are all left out at once must be few: about one in five of each class, at most.
std::vector<Index> thinned(const std::vector<Index>& probes, const Targets& targets) {
  const Vector allowed = ((targets.class_sizes().array() + 3) / 5).floor();
  Vector taken = Vector::Zero(targets.classes);
  std::vector<Index> kept;
  for (const Index row : probes) {
    const Index label = targets.labels[row];
    if (++taken[label] <= allowed[label]) kept.push_back(row);
  }
  return kept;
}

/// The sample's classes alone, numbered anew, so that absent ones cost nothing.
Targets renumbered(Targets targets) {
  std::vector<std::int32_t> numbers(targets.classes, -1);
  targets.classes = 0;
  for (std::int32_t& label : targets.labels) {
    if (numbers[label] < 0) numbers[label] = static_cast<std::int32_t>(targets.classes++);
    label = numbers[label];
  }
  return targets;
}

}  // namespace

TunedFit tune_classifier(const ImageView& images, const Labels& labels,
                         const std::vector<double>& weights, const Execution& run) {
  check_images(images);
  check_labels(labels, weights, images.count);
  Targets targets{labels.indices, length(labels.names), Vector::Ones(images.count)};
  if (!weights.empty()) targets.weights = Eigen::Map<const Vector>(weights.data(), images.count);
  targets.weights /= targets.weights.mean();  // Their scale would otherwise act as a penalty.

  const Execution early = progress_muted(run);
  const Shape input = bounded_shape(images.shape);
  Images smaller{{}, images};
  if (!(input == images.shape))
    smaller = resize_some(images, range(0, images.count), input, Aspect::stretch, early);

  const bool joint = images.count <= most_ridge_rows;
  const std::vector<Index> sample = sample_rows(targets);
  const std::vector<Trial> trials =
      rank_networks(resize_some(smaller.view, sample, input, Aspect::stretch, early).view,
                    renumbered(targets.select(sample)), joint, progress_between(run, 0, 0.7));
  std::vector<Index> probes = rows_to_hold_out(targets, sample);

  TunedFit fit{{input, Aspect::stretch, {}, labels.names, uncalibrated(targets.classes)}, {}};
  std::vector<Member>& members = fit.classifier.members;
  for (const Trial& trial : trials) {
    fit.candidates.push_back(trial.candidate);
    if (probes.empty() || length(members) < chosen_networks) {
      members.push_back({trial.candidate.preparation, trial.network, {}});
    }
  }
  if (!joint) probes = thinned(probes, targets);
  fit.classifier.head = joint ? Head::ridge : Head::svm;
  const Execution last = progress_held_at(run, 0.8);
  const HeldOut held{joint ? train_jointly(members, smaller.view, targets, probes, last)
                           : train_in_turn(fit, smaller.view, targets, probes, last),
                     targets.select(probes).labels};
  if (probes.empty()) return fit;
  fit.classifier.calibration = held.calibration(targets.class_sizes()(held.labels).mean());
  return fit;
}

}  // namespace subspacenet
