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

/// Writes its findings to the trials' candidates too.
Selection select_members(std::vector<Trial>& trials, const Targets& targets, const Cues& cues,
                         const Execution& run);

/// The weight that the selection gives to the like of this candidate, which may be from another
/// sample.
double weight_of(const Candidate& candidate, const Selection& selection);

/// Gives the trial about a third of the weight, unless it has that. Returns whether it did.
bool add_member(Selection& selection, const Trial& trial);

}  // namespace subspacenet
