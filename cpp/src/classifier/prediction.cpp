// From images to scores, and from those to the one decision that every interface gives.
#include <algorithm>
#include <cmath>

#include "classifier/checks.hpp"
#include "classifier/frames.hpp"
#include "classifier/held_out.hpp"
#include "classifier/input.hpp"
#include "classifier/novelty.hpp"
#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "linear/products.hpp"

namespace subspacenet {
namespace {

/// What the members make of a few images.
struct Evidence {
  Matrix outputs;  ///< (images, head_outputs())
  Sketches sketches;
  std::vector<FrameFault> faults;
};

/// Calls `use(first image, evidence)` batch by batch.
template <class Use>
void weigh_evidence(const Classifier& classifier, const ImageView& images, const Execution& run,
                    Use use) {
  check_classifier(classifier);
  check_images(images);
  require_memory(
      8.0 * static_cast<double>(images.count) * static_cast<double>(classifier.outputs()),
      "The output");
  const Index outputs = head_outputs(classifier);
  Index values = classifier.input.values();
  for (const Member& member : classifier.members)
    values = std::max(values, member.input().values());
  // Copies of the images stay small, and yet each member's set-up serves several.
  const Index batch = thread_count(run) * std::min<Index>(divide_up(1 << 21, values), 512);
  for (Index first = 0; first < images.count; first += batch) {
    const Execution step = progress_held_at(run, share_of(first, images.count));
    const Images seen =
        members_input(classifier, images.slice(first, std::min(batch, images.count - first)), step);
    const Index count = seen.view.count;
    const bool sketched = !classifier.gallery.labels.empty();
    Evidence evidence{Matrix::Zero(count, outputs),
                      Sketches::Zero(sketched ? count : 0, Gallery::width),
                      faults_of(classifier.frames, seen.view, images.type, step)};
    for (Index m = 0; m < length(classifier.members); ++m) {
      const Member& member = classifier.members[m];
      if (!sketched || std::holds_alternative<Network>(member.extractor)) {
        evidence.outputs += rows_of(member.scores(seen.view, step), outputs);
        continue;
      }
      const Features features = member.features(seen.view, step);
      add_to_sketches(features, m, 0, evidence.sketches);
      evidence.outputs.rowwise() += rows_of(member.head.bias, outputs).row(0);
      add_dense_scores(features, member.head, evidence.outputs.data(), step);
    }
    use(first, evidence);
  }
}

Prediction decide(const Classifier& classifier, const Evidence& evidence, Index i) {
  const Index classes = length(classifier.labels);
  const auto outputs = evidence.outputs.row(i);
  const Vector scores = classes == 2 ? Vector(Eigen::Vector2d(-outputs[0], outputs[0]))
                                     : Vector(outputs.head(classes));
  Prediction found{};
  const double best = scores.maxCoeff(&found.label);
  found.fault = evidence.faults[i];
  const bool readable = found.fault == FrameFault::none;
  found.probabilities = flatten(
      probabilities_of(scores.transpose(), readable ? classifier.calibration.sharpness : 1e-9));
  const bool like_negatives = classifier.knows_negatives && outputs[outputs.size() - 1] > best;
  const float* sketch = evidence.sketches.rows() > 0 ? &evidence.sketches(i, 0) : nullptr;
  found.novelty = readable && !like_negatives ? novelty_of(classifier.gallery, sketch, scores)
                                              : certainly_unknown;
  found.unknown = found.novelty > classifier.calibration.novelty_threshold;
  return found;
}

}  // namespace

std::vector<double> Classifier::scores(const ImageView& images, const Execution& run) const {
  std::vector<double> all;
  weigh_evidence(*this, images, run, [&](Index first, const Evidence& evidence) {
    for (Index i = 0; i < evidence.outputs.rows(); ++i) {
      require(evidence.faults[i] != FrameFault::grey, "Image ", first + i,
              " is grey, and the model was trained on colour.");
      all.insert(all.end(), &evidence.outputs(i, 0), &evidence.outputs(i, 0) + outputs());
    }
  });
  return all;
}

std::vector<Prediction> Classifier::predict(const ImageView& images, const Execution& run) const {
  std::vector<Prediction> predictions;
  weigh_evidence(*this, images, run, [&](Index first, const Evidence& evidence) {
    const Index count = evidence.outputs.rows();
    predictions.resize(first + count);
    share_out(count, length(gallery.sketches) / 4, 1, progress_muted(run),
              [&](Index top, Index rows) {
                for (Index i = top; i < top + rows; ++i)
                  predictions[first + i] = decide(*this, evidence, i);
              });
  });
  return predictions;
}

}  // namespace subspacenet
