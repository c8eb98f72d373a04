#include "subspacenet/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classifier/checks.hpp"
#include "classifier/input.hpp"
#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "image/preparation.hpp"

namespace subspacenet {
namespace {

const Member& checked_member(const Classifier& classifier, Index member, const ImageView& images) {
  check_classifier(classifier);
  check_images(images);
  require(member >= 0 && member < length(classifier.members), "There is no member ", member, ".");
  return classifier.members[member];
}

}  // namespace

void check_labels(const Labels& labels, const std::vector<double>& weights, Index images) {
  require(length(labels.indices) == images && (weights.empty() || length(weights) == images),
          "There must be one label, and one weight if any, for each of the ", images, " images.");
  require(labels.names.size() >= 2, "The labels have only one class, and two or more are needed.");
  std::vector<bool> seen(labels.names.size());
  for (const Index label : labels.indices) {
    require(label >= 0 && label < length(seen), "Label ", label, " has no name.");
    seen[label] = true;
  }
  require(std::find(seen.begin(), seen.end(), false) == seen.end(), "Every class needs an image.");
  for (const double weight : weights) {
    require(weight > 0 && std::isfinite(weight), "Weights must be positive and finite.");
  }
}

void check_classifier(const Classifier& classifier) {
  check_shape(classifier.input);
  require(classifier.aspect <= Aspect::crop, "The rule for aspect is unknown.");
  require(classifier.head <= Head::ridge, "The kind of head is unknown.");
  require(std::isfinite(classifier.calibration.sharpness) &&
              !std::isnan(classifier.calibration.novelty_threshold),
          "The sharpness must be finite, and the novelty threshold must not be NaN.");
  require(classifier.labels.size() >= 2 && !classifier.members.empty(),
          "A classifier needs two or more labels, and a member.");
  if (classifier.region) check_region(*classifier.region, classifier.input.size());
  check_shape(members_shape(classifier));
  for (const Member& member : classifier.members) {
    const auto& [normalised, log_knee, mirrored, framing] = member.preparation;
    const LinearHead& head = member.head;
    require(head.features() == member.feature_count() && head.features() <= INT32_MAX &&
                head.outputs() == classifier.outputs() && length(head.bias) == head.outputs(),
            "The classifier's weights do not fit its members and its labels.");
    require(normalised ? (log_knee == 0 || (log_knee > 1e-6 && log_knee < 1e6)) &&
                             framing <= Framing::padded
                       : member.input() == members_shape(classifier) && !mirrored,
            "A member's preparation does not fit it.");
  }
}

Calibration uncalibrated(Index classes) {
  const double chance = 2 / static_cast<double>(classes) - 1;  // What a stranger tends to score.
  return {5, novelty_of(chance + (1 - chance) / 6)};
}

Index Classifier::outputs() const { return labels.size() == 2 ? 1 : length(labels); }

std::vector<double> Classifier::scores(const ImageView& images, const Execution& run) const {
  check_classifier(*this);
  check_images(images);
  require_memory(8.0 * static_cast<double>(images.count) * static_cast<double>(outputs()),
                 "The output");
  std::vector<double> sums(images.count * outputs());
  Index values = input.values();
  for (const Member& member : members) values = std::max(values, member.input().values());
  // Copies of the images stay small, and yet each member's set-up serves several.
  const Index batch = thread_count(run) * divide_up(1 << 21, values);
  for (Index first = 0; first < images.count; first += batch) {
    const Index count = std::min(batch, images.count - first);
    const Execution step = progress_held_at(run, share_of(first, images.count));
    const Images part = members_input(*this, images.slice(first, count), step);
    double* own = &sums[first * outputs()];
    for (const Member& member : members) {
      const std::vector<double> added = member.scores(part.view, step);
      std::transform(added.begin(), added.end(), own, own, std::plus<>());
    }
  }
  return sums;
}

std::vector<Prediction> Classifier::predict(const ImageView& images, const Execution& run) const {
  const std::vector<double> all = scores(images, run);
  std::vector<Prediction> predictions;
  predictions.reserve(images.count);
  for (auto row = all.begin(); row != all.end(); row += outputs()) {
    std::vector<double> each =
        outputs() == 1 ? std::vector{-*row, *row} : std::vector(row, row + outputs());
    const Index label = std::max_element(each.begin(), each.end()) - each.begin();
    const double best = each[label];
    double total = 0;
    for (double& value : each) total += value = std::exp(calibration.sharpness * (value - best));
    for (double& value : each) value /= total;
    const double novelty = novelty_of(best);
    predictions.push_back(
        {label, std::move(each), novelty, novelty > calibration.novelty_threshold});
  }
  return predictions;
}

Features Classifier::features(Index member, const ImageView& images, const Execution& run) const {
  const Member& chosen = checked_member(*this, member, images);
  return chosen.features(members_input(*this, images, run).view, run);
}

Buffer<float> Classifier::network_input(Index member, const ImageView& images,
                                        const Execution& run) const {
  const Member& chosen = checked_member(*this, member, images);
  const Shape shape = chosen.input();
  const Images seen = members_input(*this, images, run);
  const Images ready = prepare(seen.view, shape, chosen.preparation, run);
  Buffer<float> pixels(images.count * shape.values());
  for (Index image = 0; image < images.count; ++image) {
    for_each_pixel(ready.view, image, [&](Index y, Index x, Index c, auto value) {
      pixels[((image * shape.height + y) * shape.width + x) * shape.channels + c] =
          static_cast<float>(value);
    });
  }
  return pixels;
}

ClassifierFit fit_classifier(Network network, const ImageView& images, const Labels& labels,
                             const SvmSpec& svm, const Execution& run) {
  return fit_classifier(std::nullopt, std::move(network), images, labels, svm, run);
}

ClassifierFit fit_classifier(const std::optional<Box>& region, Network network,
                             const ImageView& images, const Labels& labels, const SvmSpec& svm,
                             const Execution& run) {
  check_labels(labels, svm.sample_weights, images.count);
  const ImageView seen = cropped(images, region);
  // A pyramid would take another size, but predictions are made at the network's own.
  require(seen.shape == network.input, "The images are ", seen.shape,
          ", but the network was fitted on another size: ", network.input, ".");
  Member member{{}, std::move(network)};
  SvmFit fit = fit_svm(member.features(seen, progress_between(run, 0, 0.3)).sparse.front().view(),
                       labels.indices, svm, progress_between(run, 0.3, 1));
  member.head = std::move(fit.head);
  Classifier classifier{images.shape,
                        Aspect::stretch,
                        {},
                        labels.names,
                        uncalibrated(length(labels.names)),
                        Head::svm,
                        region,
                        seen.shape.size()};
  classifier.members.push_back(std::move(member));
  return {std::move(classifier), fit.passes, fit.converged};
}

}  // namespace subspacenet
