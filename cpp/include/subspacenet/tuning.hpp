// A classifier that chooses its own members, from the training images alone.
#pragma once

#include <cmath>
#include <optional>
#include <variant>
#include <vector>

#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// One network, block of descriptors or measure of brightness that was tried.
struct Candidate {
  Shape shape;  ///< The working size.
  Preparation preparation;
  std::variant<NetworkSpec, FeatureBlock, Brightness> method;
  bool learned_colour_axis = false;  ///< For descriptors.
  double loss = NAN;                 ///< Leave-one-out log loss. NaN if no class has two images.
  double accuracy = NAN;             ///< Leave-one-out accuracy, likewise.
  double weight = 0;                 ///< Its share of the classifier. They sum to 1.
  Index member = -1;                 ///< The member that it is part of, or -1.
};

/// The label of an image that shows what to refuse.
constexpr std::int32_t negative = -1;

struct TunedFit {
  Classifier classifier;
  std::vector<Candidate> candidates;  ///< The chosen ones first, and the best first.
  /// For each image, the first that it is a near-copy of, or itself.
  std::vector<Index> originals;
  /// (images, classes): probabilities from a fit without the image's group. NaN if its whole class
  /// is in that group.
  std::vector<double> held_out;
};

/// `weights` is as in `TuningSpec`.
TunedFit tune_classifier(const ImageView& images, const Labels& labels,
                         const std::vector<double>& weights = {}, const Execution& run = {});
TunedFit tune_classifier(const TuningSpec& spec, const ImageView& images, const Labels& labels,
                         const Execution& run = {});

}  // namespace subspacenet
