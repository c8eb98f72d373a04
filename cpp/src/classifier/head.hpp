// One ridge regression on the features of all of a classifier's members.
#pragma once

#include <vector>

#include "linear/ridge.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// Sets each member's head. `shares` say how much of the features' spread each member has.
/// Returns the probes' (probes, classes) scores, each from a fit without that probe.
Matrix train_heads(Classifier& classifier, const std::vector<double>& shares,
                   const ImageView& images, const Targets& targets,
                   const std::vector<Index>& probes, const Execution& run);

}  // namespace subspacenet
