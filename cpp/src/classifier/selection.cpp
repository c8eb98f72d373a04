#include "classifier/selection.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "classifier/held_out.hpp"
#include "classifier/recipes.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/preparation.hpp"
#include "linear/products.hpp"

namespace subspacenet {
namespace {

/// Plain images, such as patches of one colour, have fewer filters in them than a recipe asks for.
std::optional<Network> learn_what_exists(const ImageView& images, NetworkSpec& spec,
                                         const Execution& run) {
  constexpr Index enough = 64;  // Filters settle long before the classes do.
  const Index step = divide_up(images.count, enough);
  const ImageView some = images.slice(0, divide_up(images.count, step), step);
  for (;;) {
    try {
      return fit_network(some, spec, run);
    } catch (const TooLittleToLearn&) {
      if (spec.stages.back().filters == 1) return {};
      for (StageSpec& stage : spec.stages) stage.filters = divide_up(stage.filters, 2);
    }
  }
}

}  // namespace

std::vector<Index> sample_rows(const Targets& targets) {
  constexpr Index size = 256;
  std::minstd_rand random;  // NOLINT: the fixed seed is what makes results repeatable.
  std::vector<std::vector<Index>> members(targets.classes);
  for (Index row = 0; row < length(targets.labels); ++row)
    members[targets.labels[row]].push_back(row);
  std::vector<Index> classes = range(0, targets.classes);
  shuffle(classes, targets.classes, random);
  std::stable_partition(classes.begin(), classes.end(),
                        [&](Index k) { return members[k].size() > 1; });
  const Index each = std::max<Index>(5, size / targets.classes);
  std::vector<Index> rows;
  for (const Index k : classes) {
    if (length(rows) >= size) break;
    std::vector<Index>& own = members[k];
    shuffle(own, length(own), random);
    rows.insert(rows.end(), own.begin(), own.begin() + std::min(each, length(own)));
  }
  return rows;
}

std::vector<Index> rows_to_hold_out(const Targets& targets, std::vector<Index> rows) {
  const Vector sizes = targets.class_sizes();
  const auto alone = [&](Index row) { return sizes[targets.labels[row]] < 2; };
  rows.erase(std::remove_if(rows.begin(), rows.end(), alone), rows.end());
  return rows;
}

std::vector<Trial> rank_networks(const ImageView& images, const Targets& targets, bool may_mirror,
                                 const Execution& run) {
  const std::vector<Index> probes = rows_to_hold_out(targets, range(0, images.count));
  const std::vector<Recipe> recipes = recipes_for(images.shape);
  std::vector<Trial> trials;
  std::vector<Matrix> grams;
  for (Index r = 0; r < length(recipes); ++r) {
    const Recipe& recipe = recipes[r];
    if (probes.empty() && recipe.one_shot_encoder < 0) continue;
    const double done = static_cast<double>(r) / static_cast<double>(recipes.size());
    const Execution step = progress_held_at(run, done);
    const Images prepared = prepare(images, recipe.shape, recipe.preparation, step);
    NetworkSpec spec{recipe.stages, recipe.encoders.front()};
    std::optional<Network> network = learn_what_exists(prepared.view, spec, step);
    for (Index e = 0; network && e < length(recipe.encoders); ++e) {
      if (probes.empty() && e != recipe.one_shot_encoder) continue;
      network->encoder = spec.encoder = recipe.encoders[e];
      // An image and its mirror image make one row, so they are always left out together.
      const bool mirror_too = may_mirror && !probes.empty();
      const Features copies =
          Member{{false, 0, mirror_too}, *network}.features(prepared.view, step);
      for (const bool mirror : {false, true}) {
        if (mirror && !mirror_too) continue;
        Matrix gram =
            gram_matrix(mirror ? FeatureView(copies) : copies.sparse.front().view(), step);
        const double spread = spread_of(gram);
        if (spread <= 1e-6 * gram.diagonal().mean()) continue;  // It sees all the images alike.
        Trial trial{{recipe.shape, recipe.preparation, spec, NAN, NAN}, *network};
        trial.candidate.preparation.mirrored = mirror;
        trials.push_back(std::move(trial));
        grams.emplace_back(gram / spread);
      }
    }
  }
  require(!trials.empty(), "No network can tell these images apart. They are constant, or differ ",
          "only in brightness and contrast.");
  if (probes.empty()) return trials;

  const Execution last = progress_held_at(run, 1);
  parallel_for(length(trials), last, [&](const Task& task) {
    const HeldOut held{fit_ridge(std::move(grams[task.index]), targets, probes, last).held_out,
                       targets.select(probes).labels};
    trials[task.index].candidate.loss = held.loss();
    trials[task.index].candidate.accuracy = held.accuracy();
  });
  std::stable_sort(trials.begin(), trials.end(), [](const Trial& a, const Trial& b) {
    return a.candidate.loss < b.candidate.loss;
  });
  return trials;
}

}  // namespace subspacenet
