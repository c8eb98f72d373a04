// The members that the self-tuning classifier chooses from.
#pragma once

#include <variant>
#include <vector>

#include "subspacenet/tuning.hpp"

namespace subspacenet {

/// Filters to learn once, and the block grids to try them with.
struct NetworkRecipe {
  std::vector<StageSpec> stages;
  std::vector<Encoder> encoders;
};

/// One view of the images. Each of its encoders or blocks is a candidate.
struct Recipe {
  Shape shape;
  Preparation preparation;
  std::variant<NetworkRecipe, DescriptorSpec> method;
};

std::vector<Recipe> recipes_for(Shape images);

/// The shapes that a classifier may keep its input at. Most members need only the coarse one.
Shape coarse_shape(Shape images);
Shape fine_shape(Shape images);
inline bool needs_fine_shape(const Preparation& preparation) {
  return preparation.framing != Framing::whole;
}

}  // namespace subspacenet
