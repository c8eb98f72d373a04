// One ridge regression on the features of all of a classifier's members.
#pragma once

#include <vector>

#include "classifier/novelty.hpp"

namespace subspacenet {

struct HeadFit {
  RidgeFit ridge;
  Sketches sketches;   ///< Of every image.
  double dense_share;  ///< Of the members that the sketches stand for.
};

/// Sets each member's head, and the limits of frames. `shares` say how much of the features'
/// spread each member has, and the `distinct` images say how large each class is.
HeadFit train_heads(Classifier& classifier, const std::vector<double>& shares,
                    const ImageView& images, const Targets& targets,
                    const std::vector<Index>& distinct, const Execution& run);

}  // namespace subspacenet
