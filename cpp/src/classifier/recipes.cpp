#include "classifier/recipes.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"

namespace subspacenet {
namespace {

constexpr double coarse_side = 128, fine_side = 512;

/// The images' proportions at the area of a square of this side. A signal stays one row high.
Shape scaled(Shape images, double side) {
  if (images.height == 1) return {1, std::lround(6 * side), images.channels};
  const Size size = with_area(images.size(), side, 4);
  return {size.height, size.width, images.channels};
}

Shape at_most(Shape images, double side) {
  const Shape bound = scaled(images, side);
  return images.values() <= bound.values() ? images : bound;
}

void add_networks(Shape images, std::vector<Recipe>& recipes) {
  struct Row {
    double side;
    bool colour;
    double log_knee;
    Index patch;
    Learner first_learner;
    std::vector<Index> filters;
    std::vector<Index> grids;  ///< Half-overlapping blocks along each side.
  };
  const std::vector<Row> table{
      {32, false, 0, 7, Learner::pca, {6, 6}, {3}},               // Coarse shape.
      {56, false, 0.1, 5, Learner::sparse_rows, {4, 6}, {4, 7}},  // Fine strokes.
      {96, false, 0.1, 5, Learner::pca, {4, 4}, {7, 15, 23}},     // Aligned detail, in any light.
      {100, false, 0.1, 7, Learner::pca, {10}, {1}},              // Texture, anywhere.
      {32, true, 0, 3, Learner::pca, {10}, {3}},                  // Every channel.
  };
  const bool signal = images.height == 1;
  for (const Row& row : table) {
    if (row.colour && images.channels == 1) continue;
    Shape shape = scaled(images, row.side);
    if (images.channels == 3 && !row.colour && !signal) shape.channels = 1;
    const Size patch = signal ? Size{1, 2 * row.patch + 1} : Size{row.patch, row.patch};
    // With hundreds of channels, only the smallest patch is worth its time.
    if (row.patch > 3 && patch.area() * shape.channels > 1024) continue;
    NetworkRecipe network;
    for (const Index filters : row.filters) {
      network.stages.push_back(
          {network.stages.empty() ? row.first_learner : Learner::pca, patch, filters, {}});
    }
    for (const Index grid : row.grids) {
      const auto block = [&](Index side) {
        return grid == 1 ? side : std::min(side, 2 * std::max<Index>(1, side / (grid + 1)));
      };
      network.encoders.push_back(
          {{block(shape.height), block(shape.width)}, 0.5, Normalization::sqrt});
    }
    recipes.push_back({shape, {true, row.log_knee}, network});
  }
}

void add_descriptors(Shape images, std::vector<Recipe>& recipes) {
  using T = Traits;
  using P = Pooling;
  const auto add = [&](Shape shape, Framing framing, const DescriptorSpec& spec) {
    recipes.push_back({shape, {true, 0, false, framing}, spec});
  };
  constexpr T turned = T::rotation_free_colour;
  add(scaled(images, coarse_side), Framing::whole,
      {{{T::oriented, P::whole},
        {T::mirror_free, P::foreground},
        {T::mirror_free, P::unusual},
        {T::rotation_free, P::whole},
        {turned, P::middle},
        {turned, P::foreground},
        {turned, P::unlike_border},
        {turned, P::unusual},
        {T::colour, P::extremes}}});
  add(scaled(images, 72), Framing::whole,
      {{{T::oriented, P::grid_2},
        {T::oriented, P::grid_3},
        {T::mirror_free, P::foreground},
        {T::rotation_free, P::middle},
        {turned, P::middle},
        {turned, P::core},
        {turned, P::unlike_border},
        {T::colour, P::extremes}}});
  add({80, 80, images.channels}, Framing::part, {{{turned, P::rings}, {turned, P::unlike_border}}});
  add({64, 64, images.channels}, Framing::upright_part,
      {{{T::oriented, P::grid_3}, {T::oriented, P::grid_6_means}}});
  if (images.channels > 1) {
    add(scaled(images, 96), Framing::whole,
        {{{turned, P::foreground}, {T::rotation_free, P::middle}}, 4, true});
  }
  // Small marks are sought at the images' own size, if that is much more than the coarse one.
  const double side = std::sqrt(images.size().area());
  const Index cell = side < 160 ? 4 : side < 384 ? 8 : 16;
  const DescriptorSpec marks{{{T::marks, P::extremes}, {T::marks, P::unusual}}, cell};
  if (cell == 4)
    return add(scaled(images, std::clamp(side, 64.0, coarse_side)), Framing::whole, marks);
  const auto padded = [=](Index length) { return round_up(std::max(length, 4 * cell), cell); };
  add({padded(images.height), padded(images.width), images.channels}, Framing::padded, marks);
}

}  // namespace

Shape coarse_shape(Shape images) { return at_most(images, coarse_side); }
Shape fine_shape(Shape images) { return at_most(images, fine_side); }

std::vector<Recipe> recipes_for(Shape images) {
  std::vector<Recipe> recipes;
  add_networks(images, recipes);
  if (images.height > 1) add_descriptors(images, recipes);
  return recipes;
}

}  // namespace subspacenet
