// Chooses networks on a sample, then trains their heads on all the images and calibrates them.
#include "subspacenet/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/pixels.hpp"
#include "model/checks.hpp"
#include "model/preparation.hpp"
#include "model/sparse_products.hpp"
#include "tuning/held_out.hpp"
#include "tuning/recipes.hpp"
#include "tuning/selection.hpp"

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
  std::vector<std::vector<SparseRows>> features;
  std::vector<double> scales;
  Matrix sum = Matrix::Zero(images.count, images.count);
  for (const Member& member : members) {
    const Images prepared = prepare(images, member.network.input, member.preparation, run);
    std::vector<SparseRows>& copies = features.emplace_back();
    copies.push_back(member.network.transform(prepared.view, run));
    if (member.preparation.mirrored)
      copies.push_back(member.network.transform(mirrored(prepared.view), run));
    const Matrix gram = gram_matrix(views_of(copies), run);
    scales.push_back(1 / (spread_of(gram) * static_cast<double>(members.size())));
    sum += scales.back() * gram;
  }
  RidgeFit fit = fit_ridge(std::move(sum), targets, probes, run);
  const Matrix bias = outputs_only(fit.bias) / static_cast<double>(members.size());
  for (Index m = 0; m < length(members); ++m) {
    members[m].head =
        combine_rows(views_of(features[m]), scales[m] * outputs_only(fit.coefficients), run);
    members[m].head.bias.assign(bias.data(), bias.data() + bias.size());
  }
  return fit.held_out;
}

/// One SVM for each member in turn, averaged. Returns the scores of a fit that ignores the probes.
Matrix train_in_turn(std::vector<Member>& members, const ImageView& images, const Targets& targets,
                     const std::vector<Index>& probes, const Execution& run) {
  const double share = 1 / static_cast<double>(members.size());
  Matrix held_out = Matrix::Zero(length(probes), targets.classes);
  const Images some = resize_some(images, probes, images.shape, Aspect::stretch, run);
  for (Member& member : members) {
    const SparseRows features = member.network.transform(
        prepare(images, member.network.input, member.preparation, run).view, run);
    const Eigen::Map<const Eigen::VectorXf> first_row(features.values.data(), features.offsets[1]);
    SvmSpec spec;
    spec.cost = 25 / first_row.cast<double>().squaredNorm();  // All rows are equally long.
    spec.tolerance = 1e-2;
    spec.sample_weights.assign(targets.weights.begin(), targets.weights.end());
    member.head = fit_svm(features.view(), targets.labels, spec, run).head;
    for (Index i = 0; i < member.head.weights.size(); ++i)
      member.head.weights[i] *= static_cast<float>(share);
    for (double& bias : member.head.bias) bias *= share;

    if (probes.empty()) continue;
    for (const Index row : probes) spec.sample_weights[row] *= 1e-9;
    const LinearHead blind = fit_svm(features.view(), targets.labels, spec, run).head;
    const std::vector<double> scores = decision_scores(
        member.network, blind.view(),
        prepare(some.view, member.network.input, member.preparation, run).view, run);
    const Index outputs = length(blind.bias);
    held_out.rightCols(outputs) +=
        share * Eigen::Map<const Matrix>(scores.data(), length(probes), outputs);
  }
  if (targets.classes == 2) held_out.col(0) = -held_out.col(1);
  return held_out;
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

  const Execution early = part_of(run, 0, 0);
  const Shape input = bounded_shape(images.shape);
  Images smaller{{}, images};
  if (!(input == images.shape))
    smaller = resize_some(images, range(0, images.count), input, Aspect::stretch, early);

  const bool joint = images.count <= most_ridge_rows;
  const std::vector<Index> sample = sample_rows(targets);
  const std::vector<Trial> trials =
      rank_networks(resize_some(smaller.view, sample, input, Aspect::stretch, early).view,
                    renumbered(targets.select(sample)), joint, part_of(run, 0, 0.7));
  std::vector<Index> probes = rows_to_hold_out(targets, sample);

  TunedFit fit{{input, Aspect::stretch, {}, labels.names, uncalibrated(targets.classes)}, {}};
  std::vector<Member>& members = fit.classifier.members;
  for (const Trial& trial : trials) {
    fit.candidates.push_back(trial.candidate);
    if (probes.empty() || length(members) < chosen_networks) {
      members.push_back({trial.candidate.preparation, trial.network, {}});
    }
  }
  if (!joint) {  // The probes are all left out at once, so they must be a small part of each class.
    Vector room = targets.class_sizes();
    const auto too_many = [&](Index row) { return (room[targets.labels[row]] -= 5) < -3; };
    probes.erase(std::remove_if(probes.begin(), probes.end(), too_many), probes.end());
  }
  const HeldOut held{(joint ? train_jointly : train_in_turn)(members, smaller.view, targets, probes,
                                                             part_of(run, 0.8, 0.8)),
                     targets.select(probes).labels};
  if (probes.empty()) return fit;
  fit.classifier.calibration = held.calibration(targets.class_sizes()(held.labels).mean());
  return fit;
}

}  // namespace subspacenet
