#include "subspacenet/classifier.hpp"

#include <algorithm>
#include <cmath>

#include "classifier/checks.hpp"
#include "classifier/input.hpp"
#include "core/index.hpp"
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

void check_tuning_spec(const TuningSpec& spec, Index images) {
  require(spec.groups.empty() || length(spec.groups) == images,
          "There must be one group for each of the ", images, " images.");
  require(spec.reject_rate > 0 && spec.reject_rate < 1, "reject_rate must be between 0 and 1, not ",
          spec.reject_rate, ".");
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
  const auto& [weight, labels, sketches, allowances] = classifier.gallery;
  const auto named = [&](Index label) { return label >= 0 && label < length(classifier.labels); };
  require(
      weight >= 0 && weight <= 1 && labels.empty() == (weight == 0) &&
          (allowances.size() == classifier.labels.size() || (allowances.empty() && weight == 0)) &&
          sketches.size() == labels.size() * Gallery::width &&
          std::all_of(labels.begin(), labels.end(), named),
      "The gallery does not fit the classifier's labels.");
  for (const Member& member : classifier.members) {
    check_shape(member.input());
    const auto& [normalised, log_knee, mirrored, framing] = member.preparation;
    const LinearHead& head = member.head;
    require(head.features() == member.feature_count() && head.features() <= INT32_MAX &&
                head.outputs() == head_outputs(classifier) && length(head.bias) == head.outputs(),
            "The classifier's weights do not fit its members and its labels.");
    require(normalised ? (log_knee == 0 || (log_knee > 1e-6 && log_knee < 1e6)) &&
                             framing <= Framing::padded
                       : !mirrored && (member.input() == members_shape(classifier) ||
                                       std::holds_alternative<Brightness>(member.extractor)),
            "A member's preparation does not fit it.");
  }
}

Calibration uncalibrated(Index classes) {
  const double chance = 2 / static_cast<double>(classes) - 1;  // What a stranger tends to score.
  return {std::min(1.7 * std::sqrt(classes), 12.0), novelty_of(chance + (1 - chance) / 12)};
}

Index Classifier::outputs() const { return labels.size() == 2 ? 1 : length(labels); }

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

}  // namespace subspacenet
