// From images of any size to labels.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "subspacenet/descriptors.hpp"
#include "subspacenet/linear.hpp"
#include "subspacenet/network.hpp"
#include "subspacenet/preparation.hpp"

namespace subspacenet {

/// A preparation, a way to turn the prepared images into features, and weights on those.
/// Its methods take images after the classifier has resized them and cut out its region.
struct Member {
  Preparation preparation;
  std::variant<Network, Descriptors> extractor;
  LinearHead head{};

  /// The working shape, which the preparation gives.
  [[nodiscard]] Shape input() const;
  [[nodiscard]] Index feature_count() const;
  /// A network's are sparse, and descriptors' are dense.
  [[nodiscard]] Features features(const ImageView& images, const Execution& run = {}) const;
  /// Returns `head` applied to `features`, as (images.count, outputs). A network's are not stored.
  [[nodiscard]] std::vector<double> scores(const ImageView& images,
                                           const Execution& run = {}) const;
};

/// How the members' weights were fitted.
enum class Head : std::uint8_t {
  svm,   ///< A linear SVM for each member.
  ridge  ///< One ridge regression on all the members' features.
};

struct Calibration {
  double sharpness = 1;          ///< Probabilities are softmax(sharpness * scores).
  double novelty_threshold = 1;  ///< About 5% of known classes' images are more novel.
  bool measured = false;         ///< Whether they come from held-out images, or are rough values.
};

/// Rough values for when no image can be held out.
Calibration uncalibrated(Index classes);

/// A class's own images score about 1, and others about -1.
constexpr double novelty_of(double best_score) { return (1 - best_score) / 2; }

struct Prediction {
  Index label;                        ///< A place in `Classifier::labels`.
  std::vector<double> probabilities;  ///< They sum to 1, even for an image of no known class.
  double novelty;                     ///< Near 0 for a training image, and higher for a stranger.
  bool unknown;                       ///< Whether `novelty` is above the classifier's threshold.
};

/// Its const methods may be called from many threads at once.
struct Classifier {
  Shape input;  ///< Images of another shape are resized to this one first.
  Aspect aspect = Aspect::stretch;
  std::vector<Member> members;      ///< Their scores add up.
  std::vector<std::string> labels;  ///< Each class's name, in UTF-8.
  Calibration calibration;
  Head head = Head::svm;
  std::optional<Box> region{};  ///< The only pixels of `input` that count.
  Size region_size{};           ///< What the region is resized to, if there is one.

  /// Two classes have one score, which is positive for the second. More have one each.
  [[nodiscard]] Index outputs() const;
  /// Returns (images.count, outputs()) scores.
  [[nodiscard]] std::vector<double> scores(const ImageView& images,
                                           const Execution& run = {}) const;
  [[nodiscard]] std::vector<Prediction> predict(const ImageView& images,
                                                const Execution& run = {}) const;
  /// Returns what one member's weights multiply.
  [[nodiscard]] Features features(Index member, const ImageView& images,
                                  const Execution& run = {}) const;
  /// Returns the (images.count, height, width, channels) pixels that one member's extractor sees.
  [[nodiscard]] Buffer<float> network_input(Index member, const ImageView& images,
                                            const Execution& run = {}) const;
};

struct ClassifierFit {
  Classifier classifier;
  int passes = 0;
  bool converged = true;
};

/// Trains a linear SVM on a fitted network's features.
ClassifierFit fit_classifier(Network network, const ImageView& images, const Labels& labels,
                             const SvmSpec& svm = {}, const Execution& run = {});
/// The same for a network that was fitted on a region of the images.
ClassifierFit fit_classifier(const std::optional<Box>& region, Network network,
                             const ImageView& images, const Labels& labels, const SvmSpec& svm = {},
                             const Execution& run = {});

}  // namespace subspacenet
