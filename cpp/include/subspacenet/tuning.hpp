// A classifier that chooses its own networks, from the training images alone.
#pragma once

#include <vector>

#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// One network that was tried.
struct Candidate {
  Shape shape;  ///< The working size.
  Preparation preparation;
  NetworkSpec spec;
  double loss = 0;      ///< Leave-one-out log loss. NaN if no class has two images.
  double accuracy = 0;  ///< Leave-one-out accuracy, likewise.
};

struct TunedFit {
  Classifier classifier;
  std::vector<Candidate> candidates;  ///< Best first. The classifier's members are the first few.
  bool converged = true;              ///< False if an SVM head was stopped before its optimum.
};

/// `weights` is empty, or has one positive weight for each image.
TunedFit tune_classifier(const ImageView& images, const Labels& labels,
                         const std::vector<double>& weights = {}, const Execution& run = {});

}  // namespace subspacenet
