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
  std::variant<Network, Descriptors, Brightness> extractor;
  LinearHead head{};

  /// The working shape, which the preparation gives.
  [[nodiscard]] Shape input() const;
  [[nodiscard]] Index feature_count() const;
  /// A network's are sparse, and the others' are dense.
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
  double novelty_threshold = 1;  ///< About `reject_rate` of known images are more novel.
  bool measured = false;         ///< Whether they come from held-out images, or are rough values.
};

/// Rough values for when no image can be held out.
Calibration uncalibrated(Index classes);

/// A class's own images score about 1, and others about -1.
constexpr double novelty_of(double best_score) { return (1 - best_score) / 2; }

/// The novelty of a frame with a fault, and of one that is more like the negatives than any class.
constexpr double certainly_unknown = 1000;

/// Why a frame is no picture like the training images.
enum class FrameFault : std::uint8_t {
  none,
  blank,  ///< It has no contrast, or in whole numbers is far fainter or darker than in training.
  noise,  ///< Its neighbouring pixels are unrelated.
  grey    ///< It has no colour, and every training image had some.
};

/// The extremes among the training images, by which faults are judged.
struct FrameLimits {
  PixelType type = PixelType::uint8;
  double least_mean = 0, least_contrast = 0, most_roughness = 0, least_tint = 0;
};

/// Short sketches of some training images' dense features. For each class, an image gets
/// weight * log(its distance to the nearest sketch) + (1 - score) / 2 - allowance, and its novelty
/// grows exponentially with the least of these. Without allowances it is `novelty_of` the best
/// score.
struct Gallery {
  static constexpr Index width = 1024;

  double weight = 0;                   ///< Zero if there are no sketches.
  std::vector<std::int32_t> labels{};  ///< One for each sketch.
  std::vector<float> sketches{};       ///< (labels, width)
  std::vector<double> allowances{};    ///< One for each class.
};

struct Prediction {
  Index label;                        ///< A place in `Classifier::labels`.
  std::vector<double> probabilities;  ///< They sum to 1, even for an image of no known class.
  double novelty;                     ///< Near 0 for a training image, and higher for a stranger.
  bool unknown;                       ///< Whether `novelty` is above the classifier's threshold.
  FrameFault fault;  ///< With one, `label` means little, and the probabilities are level.
};

/// Its const methods may be called from many threads at once.
struct Classifier {
  Shape input;  ///< The training images'. Others are made to fit it.
  Aspect aspect = Aspect::stretch;
  std::vector<Member> members;      ///< Their scores add up.
  std::vector<std::string> labels;  ///< Each class's name, in UTF-8.
  Calibration calibration;
  Head head = Head::svm;
  std::optional<Box> region{};  ///< The only pixels of `input` that count.
  Size working_size{};        ///< What those are reduced to for the members. Empty means `input`'s.
  bool mends_pixels = false;  ///< Whether lone dead and hot pixels are taken out first.
  /// Whether the heads have one more output, which is above every class's score for a negative.
  bool knows_negatives = false;
  Gallery gallery{};
  std::optional<FrameLimits> frames{};

  /// Two classes have one score, which is positive for the second. More have one each.
  [[nodiscard]] Index outputs() const;
  /// Returns (images.count, outputs()) scores. Throws for a frame with `FrameFault::grey`.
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

struct TuningSpec {
  std::vector<double> weights{};  ///< Empty, or one positive weight for each image.
  std::optional<Box> region{};    ///< The only pixels to look at.
  /// Empty, or a number for each image. Those with one number, such as one specimen's photos, are
  /// left out together. So are near-copies, in any case.
  std::vector<std::int32_t> groups{};
  double reject_rate = 0.05;  ///< The share of known classes' images to call unknown.
};

struct ClassifierFit {
  Classifier classifier;
  int passes = 0;
  bool converged = true;
};

/// Trains a linear SVM on a fitted network's features.
ClassifierFit fit_classifier(Network network, const ImageView& images, const Labels& labels,
                             const SvmSpec& svm = {}, const Execution& run = {});
/// The same with more settings. With a region, the network must have been fitted on that.
ClassifierFit fit_classifier(const TuningSpec& spec, Network network, const ImageView& images,
                             const Labels& labels, const SvmSpec& svm = {},
                             const Execution& run = {});

}  // namespace subspacenet
