// Chooses members on a sample, then trains their heads on all the images and calibrates them.
#include "subspacenet/tuning.hpp"

#include <algorithm>
#include <utility>

#include "classifier/checks.hpp"
#include "classifier/head.hpp"
#include "classifier/held_out.hpp"
#include "classifier/recipes.hpp"
#include "classifier/selection.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "image/pixels.hpp"
#include "image/preparation.hpp"

namespace subspacenet {
namespace {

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

Selection select_on_sample(const ImageView& images, const std::vector<Index>& sample,
                           const Targets& targets, const Execution& run) {
  const Execution early = progress_muted(run);
  const Images fine = resize_some(images, sample, fine_shape(images.shape), Aspect::stretch, early);
  const Images coarse = resized(fine.view, coarse_shape(images.shape), Aspect::stretch, early);
  const Cues cues = cues_of(coarse.view, early);
  return select_members(try_recipes(coarse.view, fine.view, run),
                        renumbered(targets.select(sample)), cues, progress_held_at(run, 1));
}

}  // namespace

TunedFit tune_classifier(const ImageView& images, const Labels& labels,
                         const std::vector<double>& weights, const Execution& run) {
  return tune_classifier(TuningSpec{weights}, images, labels, run);
}

TunedFit tune_classifier(const TuningSpec& spec, const ImageView& images, const Labels& labels,
                         const Execution& run) {
  check_images(images);
  check_labels(labels, spec.weights, images.count);
  Targets targets{labels.indices, length(labels.names), Vector::Ones(images.count)};
  if (!spec.weights.empty()) targets.weights = Vector::Map(spec.weights.data(), images.count);
  targets.weights /= targets.weights.mean();  // Their scale would otherwise act as a penalty.

  const ImageView seen = cropped(images, spec.region);
  const std::vector<Index> sample = sample_rows(targets);
  const double selecting = 0.8 * std::sqrt(share_of(length(sample), images.count));
  Selection selection =
      select_on_sample(seen, sample, targets, progress_between(run, 0, selecting));

  const auto needs_fine = [](const Member& member) { return needs_fine_shape(member.preparation); };
  const bool fine = std::any_of(selection.members.begin(), selection.members.end(), needs_fine);
  const Shape working = fine ? fine_shape(seen.shape) : coarse_shape(seen.shape);
  Classifier classifier{spec.region ? images.shape : working,
                        Aspect::stretch,
                        std::move(selection.members),
                        labels.names,
                        uncalibrated(targets.classes),
                        Head::ridge,
                        spec.region,
                        working.size()};
  const std::vector<Index> probes = rows_to_hold_out(targets, sample);
  const HeldOut held{train_heads(classifier, selection.shares, images, targets, probes,
                                 progress_between(run, selecting, 1)),
                     targets.select(probes).labels};
  if (!probes.empty())
    classifier.calibration = held.calibration(targets.class_sizes()(held.labels).mean());
  return {std::move(classifier), std::move(selection.candidates)};
}

}  // namespace subspacenet
