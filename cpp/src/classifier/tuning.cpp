// Chooses members on a sample, then trains their heads on all the images and calibrates them.
#include "subspacenet/tuning.hpp"

#include <algorithm>
#include <utility>

#include "classifier/checks.hpp"
#include "classifier/copies.hpp"
#include "classifier/head.hpp"
#include "classifier/held_out.hpp"
#include "classifier/merged_classes.hpp"
#include "classifier/recipes.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/mending.hpp"
#include "image/pixels.hpp"

namespace subspacenet {
namespace {

constexpr Index most_probes = 2000;  // For calibration.

/// Negatives are one more class, the last. Near-copies share one image's weight.
Targets targets_for(const TuningSpec& spec, const ImageView& images, const Labels& labels,
                    std::vector<Index>& originals, const Execution& run) {
  Labels all = labels;
  if (std::count(all.indices.begin(), all.indices.end(), negative) > 0) {
    require(labels.names.size() >= 2,
            "The labels have only one class, and two or more are needed.");
    std::replace(all.indices.begin(), all.indices.end(), negative,
                 static_cast<std::int32_t>(all.names.size()));
    all.names.emplace_back();
  }
  check_labels(all, spec.weights, images.count);
  originals = originals_of(images, all.indices, run);
  Targets targets{all.indices, length(all.names), Vector::Ones(images.count),
                  joined_groups(originals, spec.groups)};
  if (!spec.weights.empty()) targets.weights = Vector::Map(spec.weights.data(), images.count);
  targets.weights /= targets.weights.mean();  // Their scale would otherwise act as a penalty.
  Vector copies = Vector::Zero(images.count);
  for (const Index original : originals) ++copies[original];
  targets.weights.array() /= copies(originals).array();
  return targets;
}

/// Lone pixels are a camera's faults, unless one class has them and another does not.
bool lone_pixels_are_faults(const ImageView& images, const Targets& targets,
                            const std::vector<Index>& distinct, const Execution& run) {
  constexpr double enough = 10;  // Images of each class.
  Eigen::ArrayXd seen = Eigen::ArrayXd::Zero(targets.classes);
  Eigen::ArrayXd marked = seen;
  for (const Index row : distinct) {
    checkpoint(run);
    const Index k = targets.labels[row];
    if (seen[k] == enough) continue;
    ++seen[k];
    if (needs_mending(images, row)) ++marked[k];
  }
  return (marked / seen).maxCoeff() - (marked / seen).minCoeff() < 0.7;
}

/// Some of the training images, with every recipe tried on them.
struct Sample {
  std::vector<Index> rows;
  bool mends_pixels;
  Targets targets;
  Cues cues;
  std::vector<Trial> trials;

  Sample(const ImageView& images, const Targets& all, std::vector<Index> chosen, bool mending,
         const Execution& run)
      : rows(std::move(chosen)), mends_pixels(mending), targets(all.select(rows).renumbered()) {
    const Execution early = progress_muted(run);
    const Images gathered = resize_some(images, rows, images.shape, Aspect::stretch, early);
    const Images sound = mending ? mended(gathered.view, early) : Images{{}, gathered.view};
    const Images fine = resized(sound.view, fine_shape(images.shape), Aspect::stretch, early);
    const Images coarse = resized(fine.view, coarse_shape(images.shape), Aspect::stretch, early);
    cues = cues_of(coarse.view, early);
    trials = try_recipes(coarse.view, fine.view, run);
  }

  /// Where these rows of the training images are in the sample. Empty if one is not in it.
  [[nodiscard]] std::vector<Index> places_of(const std::vector<Index>& wanted) const {
    std::vector<Index> places;
    for (const Index row : wanted) {
      places.push_back(std::find(rows.begin(), rows.end(), row) - rows.begin());
      if (places.back() == length(rows)) return {};
    }
    return places;
  }
};

/// Adds members for classes that the selection merges, and returns whether it did.
bool separate_merged_classes(Selection& selection, Sample sample, const ImageView& images,
                             const Targets& targets, const std::vector<std::vector<Index>>& pairs,
                             const Execution& run) {
  const auto covered = [&](const auto& pair) { return !sample.places_of(pair).empty(); };
  if (!std::all_of(pairs.begin(), pairs.end(), covered)) {
    std::vector<Index> rows;
    for (Index i = 0; i < length(sample.rows); i += 8) rows.push_back(sample.rows[i]);
    for (const auto& pair : pairs) rows.insert(rows.end(), pair.begin(), pair.end());
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    sample = Sample(images, targets, std::move(rows), sample.mends_pixels, run);
  }
  Index added = 0;
  for (const auto& pair : pairs) {
    const std::optional<Index> found =
        trial_that_separates(sample.trials, selection, sample.targets, sample.places_of(pair));
    if (found && added < 2 && add_member(selection, sample.trials[*found])) ++added;
  }
  return added > 0;
}

/// Gives the classifier the selection's members, and trains them.
HeadFit train(Classifier& classifier, const Selection& selection, const ImageView& images,
              const Targets& targets, const std::vector<Index>& distinct, const Execution& run) {
  const auto needs_fine = [](const Member& member) { return needs_fine_shape(member.preparation); };
  const Shape seen = cropped(images, classifier.region).shape;
  classifier.members = selection.members;
  const bool fine = std::any_of(classifier.members.begin(), classifier.members.end(), needs_fine);
  classifier.working_size = (fine ? fine_shape(seen) : coarse_shape(seen)).size();
  return train_heads(classifier, selection.shares, images, targets, distinct, run);
}

}  // namespace

TunedFit tune_classifier(const ImageView& images, const Labels& labels,
                         const std::vector<double>& weights, const Execution& run) {
  return tune_classifier(TuningSpec{weights}, images, labels, run);
}

TunedFit tune_classifier(const TuningSpec& spec, const ImageView& images, const Labels& labels,
                         const Execution& run) {
  check_images(images);
  check_tuning_spec(spec, images.count);
  const ImageView seen = cropped(images, spec.region);
  TunedFit fit;
  const Targets targets = targets_for(spec, seen, labels, fit.originals, progress_muted(run));
  const std::vector<Index> distinct = fixed_points(fit.originals);
  const double selecting = 0.8 * std::sqrt(std::min(1.0, share_of(sample_size, images.count)));
  Sample sample(seen, targets, sample_rows(targets, distinct),
                lone_pixels_are_faults(seen, targets, distinct, progress_muted(run)),
                progress_between(run, 0, selecting));
  Selection selection =
      select_members(sample.trials, sample.targets, sample.cues, progress_held_at(run, selecting));

  Classifier& classifier = fit.classifier;
  const Index classes = length(labels.names);
  classifier = {images.shape,          Aspect::stretch, {},         labels.names,
                uncalibrated(classes), Head::ridge,     spec.region};
  classifier.mends_pixels = sample.mends_pixels;
  classifier.knows_negatives = targets.classes > classes;
  HeadFit heads = train(classifier, selection, images, targets, distinct,
                        progress_between(run, selecting, 0.95));
  const Execution last = progress_held_at(run, 0.95);
  if (separate_merged_classes(selection, std::move(sample), seen, targets,
                              confused_pairs(heads.ridge, targets, distinct), last)) {
    heads = train(classifier, selection, images, targets, distinct, last);
  }

  std::vector<Index> known;
  std::copy_if(distinct.begin(), distinct.end(), std::back_inserter(known),
               [&](Index row) { return targets.labels[row] < classes; });
  const std::vector<Index> probes = thinned(rows_to_hold_out(targets, known), most_probes);
  const auto of_classes = Eigen::seqN(0, classes);
  const Matrix scores =
      evened_without_groups(heads.ridge.held_out, targets, distinct).leftCols(classes);
  const HeldOut held{scores(probes, of_classes), targets.select(probes).labels};
  classifier.calibration = held.calibration(classes, length(known));
  // The threshold is for scores as the whole classifier gives them.
  fit_novelty(classifier, heads.sketches, heads.dense_share, targets, known, probes,
              heads.ridge.held_out(probes, of_classes), spec.reject_rate, last);
  fit.held_out = flatten(probabilities_of(scores, classifier.calibration.sharpness));
  fit.candidates = std::move(selection.candidates);
  return fit;
}

}  // namespace subspacenet
