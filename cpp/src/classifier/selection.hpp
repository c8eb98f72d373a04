// Weighs the candidates, and keeps the few members that prediction needs.
#pragma once

#include <vector>

#include "classifier/cues.hpp"
#include "classifier/trials.hpp"

namespace subspacenet {

struct Selection {
  std::vector<Candidate> candidates;  ///< Heaviest first.
  std::vector<Member> members;
  std::vector<double> shares;  ///< Each member's, of the features' total spread. They sum to 1.
};

/// Those of `rows` that have a classmate among the targets.
std::vector<Index> rows_to_hold_out(const Targets& targets, std::vector<Index> rows);

Selection select_members(std::vector<Trial> trials, const Targets& targets, const Cues& cues,
                         const Execution& run);

}  // namespace subspacenet
