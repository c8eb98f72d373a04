// The networks that the self-tuning classifier chooses from.
#pragma once

#include <vector>

#include "subspacenet/tuning.hpp"

namespace subspacenet {

/// Filters to learn once, and the block grids to try them with.
struct Recipe {
  Shape shape;
  Preparation preparation;
  std::vector<StageSpec> stages;
  std::vector<Encoder> encoders;
  Index one_shot_encoder;  ///< The encoder to use when there is nothing to choose by, or -1.
};

/// The shape that a classifier keeps its input at: enough for the largest working size.
Shape bounded_shape(Shape images);

std::vector<Recipe> recipes_for(Shape images);

}  // namespace subspacenet
