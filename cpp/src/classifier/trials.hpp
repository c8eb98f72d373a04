// Tries every recipe on a sample of the training images.
#pragma once

#include <vector>

#include "linear/ridge.hpp"
#include "subspacenet/tuning.hpp"

namespace subspacenet {

struct Trial {
  Candidate candidate;
  Member member;  ///< With this candidate's features alone, and no head.
  Index family;   ///< Trials of one family can be joined in one member.
  Matrix gram;    ///< Of the sample's features, about their mean, and divided by `spread`.
  double spread;
};

inline bool is_network(const Trial& trial) {
  return std::holds_alternative<Network>(trial.member.extractor);
}
inline bool is_brightness(const Trial& trial) {
  return std::holds_alternative<Brightness>(trial.member.extractor);
}

constexpr Index sample_size = 256;

/// About that many of the `distinct` rows, with several from each class that they cover. Classes of
/// one image come last, as nothing can be left out of them.
std::vector<Index> sample_rows(const Targets& targets, const std::vector<Index>& distinct);

/// Takes the sample at both of the shapes in recipes.hpp. Candidates that see all the images alike
/// are left out.
std::vector<Trial> try_recipes(const ImageView& coarse, const ImageView& fine,
                               const Execution& run);

}  // namespace subspacenet
