// Tries every recipe on a sample of the training images, and ranks the results.
#pragma once

#include <vector>

#include "linear/ridge.hpp"
#include "subspacenet/tuning.hpp"

namespace subspacenet {

struct Trial {
  Candidate candidate;
  Network network;
};

/// A few hundred rows, with several from each class that they cover. Classes of one image come
/// last, as nothing can be left out of them.
std::vector<Index> sample_rows(const Targets& targets);

/// Those of `rows` that have a classmate among the targets.
std::vector<Index> rows_to_hold_out(const Targets& targets, std::vector<Index> rows);

/// Best first. If nothing can be left out, it returns only the recipes' one-shot networks.
std::vector<Trial> rank_networks(const ImageView& images, const Targets& targets, bool may_mirror,
                                 const Execution& run);

}  // namespace subspacenet
