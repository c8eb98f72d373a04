#include "classifier/selection.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "classifier/held_out.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "subspace/cholesky.hpp"

namespace subspacenet {
namespace {

constexpr double most_microseconds = 650;  // To predict one image, on one fast core.
constexpr Index most_features = 50000;     // 2 MB of weights for ten classes.
constexpr double least_weight = 0.05;      // Of the heaviest candidate's.

constexpr double added_share = 0.35;  // For a member that keeps two classes apart.

/// Whether two samples' candidates come from the same entry of the same recipe.
bool same(const Candidate& a, const Candidate& b) {
  const auto key = [](const Candidate& one) {
    Index entry = 0;
    if (const auto* network = std::get_if<NetworkSpec>(&one.method))
      entry = network->encoder.block.area();
    if (const auto* block = std::get_if<FeatureBlock>(&one.method))
      entry = static_cast<Index>(block->traits) << 8 | static_cast<Index>(block->pooling);
    if (const auto* brightness = std::get_if<Brightness>(&one.method))
      entry = brightness->of_contrast ? 1 : 0;
    return std::tuple(one.method.index(), entry, one.shape.values(), one.preparation.mirrored,
                      one.preparation.framing, one.learned_colour_axis);
  };
  return key(a) == key(b);
}

/// Empty for a network.
std::optional<Traits> sort_of(const Candidate& candidate) {
  const auto* block = std::get_if<FeatureBlock>(&candidate.method);
  if (block == nullptr) return {};
  return block->traits == Traits::rotation_free_colour ? Traits::rotation_free : block->traits;
}

/// Highest when all the images are equally far apart. Features that are ruled by one nuisance, such
/// as the direction of the light, put them along a line instead.
double evenness(Matrix gram, const Execution& run) {
  const auto freedom = static_cast<double>(gram.rows() - 1);
  gram.diagonal().array() += 0.05;
  return Cholesky(std::move(gram), run).log_determinant() / freedom;
}

/// The cells along a side, for features that keep the images' layout, and otherwise 1.
double cells_across(const Candidate& candidate) {
  if (const auto* network = std::get_if<NetworkSpec>(&candidate.method))
    return 2 * share_of(candidate.shape.width, network->encoder.block.width) - 1;
  switch (std::get<FeatureBlock>(candidate.method).pooling) {
    case Pooling::grid_2: return 2;
    case Pooling::grid_3: return 3;
    case Pooling::grid_6_means: return 6;
    default: return 1;
  }
}

/// The log odds that a candidate suits the images, from their looks alone.
double prior_merit(const Candidate& candidate, const Cues& cues) {
  double merit = 0;
  if (const auto* block = std::get_if<FeatureBlock>(&candidate.method)) {
    const bool finds_foreground =
        block->pooling >= Pooling::foreground && block->pooling <= Pooling::unusual;
    const bool sees_colour =
        block->traits == Traits::rotation_free_colour || block->traits == Traits::colour;
    if (finds_foreground) merit += 1.3;
    if (sees_colour && candidate.shape.channels > 1) merit += 1.5;
  }
  const double cells = cells_across(candidate);
  if (cells > 1 && sort_of(candidate)) merit += cues.upright;
  if (cells > 1) merit -= 1;  // Layout is noise, unless the images are posed or the part is found.
  switch (candidate.preparation.framing) {
    case Framing::padded: return merit;
    case Framing::whole: return merit + (cells > 1 ? cues.posed * (2 + 0.35 * std::log(cells)) : 0);
    case Framing::part: return merit + 3 * cues.clear_part;
    default: return merit + 5 * cues.clear_part;
  }
}

/// Held-out images decide as far as there are any, and the images' looks decide the rest.
std::vector<double> merits_of(std::vector<Trial>& trials, const Targets& targets, const Cues& cues,
                              const Execution& run) {
  const Index count = length(targets.labels);
  const std::vector<Index> probes = rows_to_hold_out(targets, range(0, count));
  const double trust = share_of(length(probes), count);
  std::vector<double> merits(trials.size());
  parallel_for(length(trials), run, [&](const Task& task) {
    Candidate& candidate = trials[task.index].candidate;
    const Matrix& gram = trials[task.index].gram;
    double& merit = merits[task.index];
    if (is_brightness(trials[task.index])) {  // Only for classes that nothing else tells apart.
      merit = -1e6;
      return;
    }
    merit = (1 - 0.7 * trust * share_of(count, count + 4)) * prior_merit(candidate, cues);
    if (trust < 1) merit += (1 - trust) * (3 + 10.5 * cues.posed) * evenness(gram, run);
    // Evenness would favour plain networks, which with one image a class do worse than mirrored
    // ones.
    if (is_network(trials[task.index]) && !candidate.preparation.mirrored) merit -= 5 * (1 - trust);
    if (sort_of(candidate) == Traits::rotation_free) merit -= cues.upright;
    if (probes.empty()) return;
    const Matrix scores = fit_ridge(gram, targets, run).held_out;
    const HeldOut held{scores(probes, Eigen::seqN(0, targets.classes)),
                       targets.select(probes).labels};
    candidate.loss = held.loss();
    candidate.accuracy = held.accuracy();
    merit -= trust * std::sqrt(count) * candidate.loss;
  });
  return merits;
}

/// Roughly what a trial adds to the time of a prediction. It is a formula and not a measurement, so
/// that every machine chooses alike.
double microseconds_for(const Trial& trial, bool starts_member) {
  const Shape shape = trial.member.input();
  const double thousands = static_cast<double>(shape.size().area()) / 1000;
  if (const auto* network = std::get_if<Network>(&trial.member.extractor)) {
    Index maps = 1;
    Index taps = 0;
    for (const FilterBank& bank : network->stages) {
      taps += maps * length(bank.weights);
      maps *= bank.count();
    }
    return thousands * share_of(taps, 55) * (trial.member.preparation.mirrored ? 2 : 1);
  }
  if (is_brightness(trial)) return 0;
  const auto& descriptors = std::get<Descriptors>(trial.member.extractor);
  const double pyramid =
      thousands * static_cast<double>(4 + 3 * std::min<Index>(shape.channels, 3));
  const double cells = thousands * share_of(1, descriptors.cell * descriptors.cell);
  return (starts_member ? pyramid : 0) + 45 * cells + share_of(trial.member.feature_count(), 80);
}

/// The trials that become members, family by family: the heaviest that fit the budgets.
std::vector<std::vector<Index>> pruned(const std::vector<Trial>& trials, const Vector& weights) {
  Vector claims = (weights.array() < least_weight * weights.maxCoeff()).select(0, weights);
  std::vector<std::vector<Index>> kept;
  double time = 0;
  Index features = 0;
  for (Index t = 0; claims.maxCoeff(&t) > 0;) {
    claims[t] = 0;
    const auto family = std::find_if(kept.begin(), kept.end(), [&](const auto& others) {
      return trials[others.front()].family == trials[t].family;
    });
    const bool starts_member = family == kept.end();
    // A network's family is itself with and without mirror images, and one of those is enough.
    if (is_network(trials[t]) && !starts_member) continue;
    const double own_time = microseconds_for(trials[t], starts_member);
    const Index own_features = trials[t].member.feature_count();
    if (!kept.empty() &&
        (time + own_time > most_microseconds || features + own_features > most_features))
      continue;
    (starts_member ? kept.emplace_back() : *family).push_back(t);
    time += own_time;
    features += own_features;
    // Candidates of one sort say much the same, so the budget is better spent on another sort.
    for (Index other = 0; other < length(trials); ++other) {
      if (sort_of(trials[other].candidate) == sort_of(trials[t].candidate)) claims[other] /= 2;
    }
  }
  // There is always a network for `networks_` and its pictures to show. The first is the cheapest.
  const auto has_network = [&](const auto& family) { return is_network(trials[family.front()]); };
  if (is_network(trials.front()) && std::none_of(kept.begin(), kept.end(), has_network))
    kept.push_back({0});
  return kept;
}

/// One member with the blocks of a family of descriptors, each scaled to its weight.
Member joined(const std::vector<Trial>& trials, const std::vector<Index>& family) {
  Member member = trials[family.front()].member;
  auto* descriptors = std::get_if<Descriptors>(&member.extractor);
  if (descriptors == nullptr) return member;
  descriptors->blocks.clear();
  for (const Index t : family) {
    FeatureBlock& block =
        descriptors->blocks.emplace_back(std::get<FeatureBlock>(trials[t].candidate.method));
    block.scale = std::sqrt(trials[t].candidate.weight / trials[t].spread);
  }
  return member;
}

}  // namespace

double weight_of(const Candidate& candidate, const Selection& selection) {
  double weight = 0;
  for (const Candidate& other : selection.candidates)
    weight += same(candidate, other) ? other.weight : 0;
  return weight;
}

bool add_member(Selection& selection, const Trial& trial) {
  if (weight_of(trial.candidate, selection) >= added_share * (1 - added_share)) return false;
  std::vector<Candidate>& all = selection.candidates;
  for (Candidate& candidate : all) candidate.weight *= 1 - added_share;
  for (double& share : selection.shares) share *= 1 - added_share;
  for (Member& member : selection.members) {
    auto* descriptors = std::get_if<Descriptors>(&member.extractor);
    for (Index b = 0; descriptors != nullptr && b < length(descriptors->blocks); ++b)
      descriptors->blocks[b].scale *= std::sqrt(1 - added_share);
  }
  const auto unused = [&](const Candidate& other) {
    return other.member < 0 && same(other, trial.candidate);
  };
  all.erase(std::remove_if(all.begin(), all.end(), unused), all.end());
  Trial added = trial;
  added.candidate.weight = added_share;
  added.candidate.member = length(selection.members);
  all.insert(std::find_if(all.begin(), all.end(),
                          [](const Candidate& other) { return other.weight < added_share; }),
             added.candidate);
  selection.members.push_back(joined({added}, {0}));
  selection.shares.push_back(added_share);
  return true;
}

Selection select_members(std::vector<Trial>& trials, const Targets& targets, const Cues& cues,
                         const Execution& run) {
  const std::vector<double> merits = merits_of(trials, targets, cues, run);
  const auto merit = Eigen::ArrayXd::Map(merits.data(), length(merits));
  const Vector weights = (merit - merit.maxCoeff()).exp().max(1e-4);
  const std::vector<std::vector<Index>> families = pruned(trials, weights);
  double total = 0;
  for (const std::vector<Index>& family : families) total += weights(family).sum();

  Selection selection;
  for (const std::vector<Index>& family : families) {
    for (const Index t : family) {
      trials[t].candidate.weight = weights[t] / total;
      trials[t].candidate.member = length(selection.members);
    }
    selection.members.push_back(joined(trials, family));
    selection.shares.push_back(weights(family).sum() / total);
  }
  std::vector<Index> order = range(0, length(trials));
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::pair(trials[a].candidate.weight, merits[a]) >
           std::pair(trials[b].candidate.weight, merits[b]);
  });
  for (const Index t : order) selection.candidates.push_back(trials[t].candidate);
  return selection;
}

}  // namespace subspacenet
