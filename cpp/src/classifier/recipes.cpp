#include "classifier/recipes.hpp"

#include <algorithm>
#include <cmath>

namespace subspacenet {
namespace {

struct Row {
  double side;  ///< The working area is its square, whatever the images' own size.
  bool colour;
  double log_knee;
  Index patch;
  Learner first_learner;
  std::vector<Index> filters;
  std::vector<Index> grids;  ///< Half-overlapping blocks along each side.
  Index one_shot_encoder;
};

std::vector<Row> table() {
  return {
      {32, false, 0, 7, Learner::pca, {6, 6}, {3, 7}, -1},           // Coarse shape.
      {56, false, 0, 7, Learner::pca, {6, 6}, {2, 4}, -1},           // Parts that move a little.
      {56, false, 0.1, 5, Learner::sparse_rows, {4, 6}, {4, 7}, 0},  // Fine strokes.
      {96, false, 0.1, 5, Learner::pca, {4, 4}, {7, 15, 23}, 0},     // Aligned detail, any light.
      {100, false, 0.1, 7, Learner::pca, {10}, {1, 2}, 0},           // Texture, anywhere.
      {32, true, 0, 3, Learner::pca, {10}, {1, 3}, 1},               // Colour.
      {48, true, 0, 5, Learner::pca, {8}, {3}, -1},                  // Colour edges.
  };
}

/// The images' proportions at this area. A signal stays one row high.
Size scaled(Size size, double side) {
  if (size.height == 1) return {1, std::lround(6 * side)};
  constexpr double thinnest = 10;  // A patch must fit.
  const double ratio = static_cast<double>(size.height) / static_cast<double>(size.width);
  const double height = std::clamp(side * std::sqrt(ratio), thinnest, side * side / thinnest);
  return {std::lround(height), std::lround(side * side / height)};
}

}  // namespace

Shape bounded_shape(Shape images) {
  const Size bound = scaled(images.size(), 128);
  if (images.size().area() <= bound.area()) return images;
  return {bound.height, bound.width, images.channels};
}

std::vector<Recipe> recipes_for(Shape images) {
  std::vector<Recipe> recipes;
  for (const Row& row : table()) {
    if (row.colour && images.channels == 1) continue;
    const Size size = scaled(images.size(), row.side);
    const Index channels = images.channels == 3 && !row.colour ? 1 : images.channels;
    Recipe recipe{{size.height, size.width, channels},
                  {true, row.log_knee, false},
                  {},
                  {},
                  row.one_shot_encoder};
    const Size patch = size.height == 1 ? Size{1, 2 * row.patch + 1} : Size{row.patch, row.patch};
    // With hundreds of channels, only the smallest patch is worth its time.
    if (row.patch > 3 && patch.area() * channels > 1024) continue;
    for (const Index filters : row.filters) {
      recipe.stages.push_back(
          {recipe.stages.empty() ? row.first_learner : Learner::pca, patch, filters, {}});
    }
    for (const Index grid : row.grids) {
      const auto block = [&](Index side) {
        return grid == 1 ? side : std::min(side, 2 * std::max<Index>(1, side / (grid + 1)));
      };
      recipe.encoders.push_back(
          {{block(size.height), block(size.width)}, 0.5, Normalization::sqrt});
    }
    recipes.push_back(recipe);
  }
  return recipes;
}

}  // namespace subspacenet
