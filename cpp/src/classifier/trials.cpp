#include "classifier/trials.hpp"

#include <algorithm>
#include <optional>
#include <random>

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
  const ImageView some = evenly_spaced(images, 64);  // Filters settle long before the classes do.
  for (;;) {
    try {
      return fit_network(some, spec, run);
    } catch (const TooLittleToLearn&) {
      if (spec.stages.back().filters == 1) return {};
      for (StageSpec& stage : spec.stages) stage.filters = divide_up(stage.filters, 2);
    }
  }
}

/// `noise` is the spread that rounding alone could give.
void add_trial(Trial trial, double noise, std::vector<Trial>& trials) {
  Matrix& gram = trial.gram;
  trial.spread = spread_of(gram);
  if (!(trial.spread > noise)) return;
  const Vector means = gram.rowwise().mean();
  gram = ((gram.colwise() - means).rowwise() - means.transpose()).array() + means.mean();
  gram /= trial.spread;
  trials.push_back(std::move(trial));
}

void try_recipe(const Recipe& recipe, const NetworkRecipe& method, const ImageView& images,
                std::vector<Trial>& trials, const Execution& run) {
  const Images prepared = prepare(images, recipe.shape, recipe.preparation, run);
  NetworkSpec spec{method.stages, method.encoders.front()};
  std::optional<Network> network = learn_what_exists(prepared.view, spec, run);
  if (!network) return;
  for (const Encoder& encoder : method.encoders) {
    network->encoder = spec.encoder = encoder;
    // An image and its mirror image make one row, so they are always left out together.
    const Features both = Member{{false, 0, true}, *network}.features(prepared.view, run);
    const Index family = length(trials);
    for (const bool mirror : {false, true}) {
      Preparation preparation = recipe.preparation;
      preparation.mirrored = mirror;
      Matrix gram = gram_matrix(mirror ? FeatureView(both) : both.sparse.front().view(), run);
      const double noise = 1e-6 * gram.diagonal().mean();
      add_trial(
          {{recipe.shape, preparation, spec}, {preparation, *network}, family, std::move(gram), 0},
          noise, trials);
    }
  }
}

void try_recipe(const Recipe& recipe, const DescriptorSpec& spec, const ImageView& images,
                std::vector<Trial>& trials, const Execution& run) {
  const Images some = prepare(evenly_spaced(images, 16), recipe.shape, recipe.preparation, run);
  Descriptors descriptors = fit_descriptors(some.view, spec, run);
  Features features = Member{recipe.preparation, descriptors}.features(images, run);
  subtract_from_dense(features, dense_mean(features));
  const std::vector<Index> sizes = descriptors.block_sizes();
  const Index family = length(trials);
  for (Index b = 0, first = 0; b < length(sizes); first += sizes[b++]) {
    descriptors.blocks = {spec.blocks[b]};
    add_trial({{recipe.shape, recipe.preparation, spec.blocks[b], spec.learn_colour_axis},
               {recipe.preparation, descriptors},
               family,
               gram_matrix(FeatureView(features).dense_columns(first, sizes[b]), run),
               0},
              1e-5 * static_cast<double>(sizes[b]), trials);
  }
}

}  // namespace

std::vector<Index> sample_rows(const Targets& targets, const std::vector<Index>& distinct) {
  std::minstd_rand random;  // NOLINT: the fixed seed is what makes results repeatable.
  std::vector<std::vector<Index>> members(targets.classes);
  for (const Index row : distinct) members[targets.labels[row]].push_back(row);
  std::vector<Index> classes = range(0, targets.classes);
  shuffle(classes, targets.classes, random);
  std::stable_partition(classes.begin(), classes.end(),
                        [&](Index k) { return members[k].size() > 1; });
  const Index each = length(distinct) <= sample_size
                         ? sample_size
                         : std::max<Index>(5, sample_size / targets.classes);
  std::vector<Index> rows;
  for (const Index k : classes) {
    if (length(rows) >= sample_size) break;
    std::vector<Index>& own = members[k];
    shuffle(own, length(own), random);
    rows.insert(rows.end(), own.begin(), own.begin() + std::min(each, length(own)));
  }
  return rows;
}

std::vector<Trial> try_recipes(const ImageView& coarse, const ImageView& fine,
                               const Execution& run) {
  const std::vector<Recipe> recipes = recipes_for(fine.shape);
  std::vector<Trial> trials;
  for (Index r = 0; r < length(recipes); ++r) {
    const Recipe& recipe = recipes[r];
    const ImageView& images = needs_fine_shape(recipe.preparation) ? fine : coarse;
    const Execution step = progress_held_at(run, share_of(r, length(recipes)));
    std::visit([&](const auto& method) { try_recipe(recipe, method, images, trials, step); },
               recipe.method);
  }
  for (const bool of_contrast : {false, true}) {
    const Member member{{}, Brightness{coarse.shape, of_contrast}};
    Candidate candidate{coarse.shape, {}, {}};
    candidate.method = std::get<Brightness>(member.extractor);
    Matrix gram =
        gram_matrix(member.features(coarse, progress_held_at(run, 1)), progress_held_at(run, 1));
    add_trial({candidate, member, length(trials), std::move(gram), 0}, 1e-4, trials);
  }
  require(!trials.empty(), "Nothing tells these images apart: they are constant, or all the same.");
  return trials;
}

}  // namespace subspacenet
