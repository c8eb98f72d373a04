// A classifier with the caller's network and a linear SVM.
#include <utility>

#include "classifier/checks.hpp"
#include "classifier/copies.hpp"
#include "classifier/frames.hpp"
#include "classifier/held_out.hpp"
#include "classifier/novelty.hpp"
#include "classifier/trials.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/preparation.hpp"
#include "linear/products.hpp"
#include "linear/svm.hpp"

namespace subspacenet {
namespace {

/// Leaving images out of the SVM would mean fitting it again. With few images and many features its
/// scores are close to a ridge regression's, so that one's held-out scores stand in, on a sample.
/// `gram` is that of all the images, or empty.
void calibrate(Classifier& classifier, const ImageView& seen, const Labels& labels,
               const Matrix& gram, const TuningSpec& spec, const Execution& run) {
  Targets all{labels.indices, length(labels.names), Vector::Ones(seen.count), range(0, seen.count)};
  const std::vector<Index> rows = sample_rows(all, all.groups);
  all.groups = joined_groups(all.groups, spec.groups);
  Targets targets = all.select(rows).renumbered();
  const Images some = resize_some(seen, rows, seen.shape, Aspect::stretch, run);
  targets.groups = joined_groups(originals_of(some.view, targets.labels, run),
                                 {targets.groups.begin(), targets.groups.end()});
  const std::vector<Index> probes = rows_to_hold_out(targets, range(0, length(rows)));
  Matrix own = gram.size() > 0
                   ? Matrix(gram(rows, rows))
                   : gram_matrix(classifier.members.front().features(some.view, run), run);
  const double spread = spread_of(own);
  if (probes.empty() || !(spread > 1e-6 * own.diagonal().mean())) return;
  const HeldOut held{
      fit_ridge(own / spread, targets, run).held_out(probes, Eigen::seqN(0, targets.classes)),
      targets.select(probes).labels};
  Calibration& calibration = classifier.calibration;
  calibration = held.calibration(all.classes, length(rows));
  std::vector<double> novelties;
  for (const auto& scores : held.scores.rowwise())
    novelties.push_back(novelty_of(scores.maxCoeff()));
  calibration.novelty_threshold +=
      trust_in(length(probes), length(rows)) *
      (upper_bound_of(novelties, spec.reject_rate, 0.1) - calibration.novelty_threshold);
}

}  // namespace

ClassifierFit fit_classifier(Network network, const ImageView& images, const Labels& labels,
                             const SvmSpec& svm, const Execution& run) {
  return fit_classifier(TuningSpec{}, std::move(network), images, labels, svm, run);
}

ClassifierFit fit_classifier(const TuningSpec& spec, Network network, const ImageView& images,
                             const Labels& labels, const SvmSpec& svm, const Execution& run) {
  check_labels(labels, svm.sample_weights, images.count);
  check_tuning_spec(spec, images.count);
  require(spec.weights.empty(), "The SVM takes its weights from its own spec.");
  const ImageView seen = cropped(images, spec.region);
  // A pyramid would take another size, but predictions are made at the network's own.
  require(seen.shape == network.input, "The images are ", seen.shape,
          ", but the network was fitted on another size: ", network.input, ".");
  Member member{{}, std::move(network)};
  Matrix gram;
  SvmFit fit = fit_svm(member.features(seen, progress_between(run, 0, 0.3)).sparse.front().view(),
                       labels.indices, svm, gram, progress_between(run, 0.3, 1));
  member.head = std::move(fit.head);
  Classifier classifier{images.shape,
                        Aspect::stretch,
                        {},
                        labels.names,
                        uncalibrated(length(labels.names)),
                        Head::svm,
                        spec.region,
                        seen.shape.size()};
  classifier.members.push_back(std::move(member));
  const Execution last = progress_held_at(run, 1);
  calibrate(classifier, seen, labels, gram, spec, last);
  classifier.frames =
      limits_of(signs_of_each(seen, last), labels.indices, length(labels.names), images.type);
  return {std::move(classifier), fit.passes, fit.converged};
}

}  // namespace subspacenet
