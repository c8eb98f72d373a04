// Applies fitted descriptors, one image at a time.
#include <algorithm>
#include <numeric>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "descriptors/checks.hpp"
#include "descriptors/pooling.hpp"
#include "image/pixels.hpp"

namespace subspacenet {
namespace {

/// The place of the projection of these traits, or the number of projections if there is none.
Index projection_of(const Descriptors& descriptors, Traits traits) {
  const auto& all = descriptors.projections;
  const auto same = [=](const Projection& projection) { return projection.traits == traits; };
  return std::find_if(all.begin(), all.end(), same) - all.begin();
}

/// Larger weights could overflow a float in the moments.
template <class T>
bool moderate(const std::vector<T>& weights) {
  return std::all_of(weights.begin(), weights.end(),
                     [](T weight) { return std::abs(weight) < 1e6; });
}

/// One thread's working space.
class Extractor {
 public:
  Extractor(const Descriptors& descriptors, const CellGrid& grid, Shape images,
            const Preparation& preparation)
      : descriptors_(descriptors),
        grid_(grid),
        meter_(descriptors, grid, images, preparation),
        traits_(room_for_traits(grid)),
        cells_(descriptors.projections.size()) {
    for (const FeatureBlock& block : descriptors.blocks) pools_.emplace_back(block, grid);
  }

  void extract(const ImageView& images, Index image, float* out) {
    meter_.measure(images, image, bands_);
    projected_.assign(cells_.size(), false);
    CellMap foreground;
    for (Index b = 0; b < length(pools_); ++b) {
      const FeatureBlock& block = descriptors_.blocks[b];
      if (block.pooling == Pooling::foreground && foreground.size() == 0) {
        const std::vector<Gaussian>& models = descriptors_.centre_and_border;
        foreground = likeness(cells_of(Traits::colour), models[0], models[1]);
      }
      pools_[b].apply(cells_of(block.traits), foreground, moments_, out);
      out += pools_[b].size();
    }
  }

 private:
  const Cells& cells_of(Traits traits) {
    const Index place = projection_of(descriptors_, traits);
    if (!projected_[place]) {
      describe(traits, bands_, grid_, traits_);
      project(traits_, descriptors_.projections[place], grid_, cells_[place]);
      projected_[place] = true;
    }
    return cells_[place];
  }

  const Descriptors& descriptors_;
  const CellGrid& grid_;
  BandMeter meter_;
  BandMaps bands_;
  Maps traits_;
  std::vector<Cells> cells_;
  std::vector<bool> projected_;
  std::vector<Pool> pools_;
  Moments moments_;
};

}  // namespace

void check_cells(Shape input, Index cell, const std::vector<FeatureBlock>& blocks) {
  check_shape(input);
  require(cell == 4 || cell == 8 || cell == 16, "A cell's side must be 4, 8 or 16, not ", cell,
          ".");
  require(input.height % cell == 0 && input.width % cell == 0 &&
              std::min(input.height, input.width) >= 4 * cell &&
              input.size().area() <= (1 << 17) * cell * cell,
          "Descriptors need images of 4 or more whole cells a side, and up to 131,072 cells, but ",
          "these are ", input.size(), " with cells of ", cell, ".");
  require(!blocks.empty() && blocks.size() <= 256, "Descriptors need 1 to 256 blocks.");
  for (const FeatureBlock& block : blocks) {
    require(block.traits <= Traits::marks && block.pooling <= Pooling::extremes &&
                std::abs(block.scale) < 1e9,
            "A block's traits, pooling or scale are not valid.");
  }
}

void check_descriptors(const Descriptors& descriptors) {
  const auto& [input, cell, colour_mix, projections, centre_and_border, blocks] = descriptors;
  check_cells(input, cell, blocks);
  const CellShape shape(input, cell);
  const auto projected = [&](Traits traits) {
    const Index place = projection_of(descriptors, traits);
    return place < length(descriptors.projections) &&
           length(descriptors.projections[place].weights) ==
               (trait_count(traits, shape) + 1) * padded_count(traits, shape) &&
           moderate(descriptors.projections[place].weights);
  };
  const auto fits = [n = padded_count(Traits::colour, shape)](const Gaussian& gaussian) {
    return length(gaussian.mean) == n && length(gaussian.precision) == n * n &&
           moderate(gaussian.mean) && moderate(gaussian.precision) &&
           std::abs(gaussian.log_determinant) < 1e6;
  };
  bool whole = length(colour_mix) == shape.planes * input.channels && moderate(colour_mix);
  for (const FeatureBlock& block : blocks) {
    whole = whole && projected(block.traits) &&
            (block.pooling != Pooling::foreground ||
             (projected(Traits::colour) && centre_and_border.size() == 2 &&
              fits(centre_and_border[0]) && fits(centre_and_border[1])));
  }
  require(whole, "The descriptors' weights are too large, or do not fit their blocks.");
}

std::vector<Index> Descriptors::block_sizes() const {
  check_descriptors(*this);
  std::vector<Index> sizes;
  sizes.reserve(blocks.size());
  for (const FeatureBlock& block : blocks)
    sizes.push_back(pooled_count(block.pooling, projected_count(block.traits, {input, cell})));
  return sizes;
}

Index Descriptors::feature_count() const {
  const std::vector<Index> sizes = block_sizes();
  return std::accumulate(sizes.begin(), sizes.end(), Index{0});
}

Buffer<float> Descriptors::transform(const ImageView& images, const Execution& run) const {
  return transform({true}, images, run);
}

Buffer<float> Descriptors::transform(const Preparation& preparation, const ImageView& images,
                                     const Execution& run) const {
  const Index width = feature_count();
  check_images(images);
  require(preparation.normalised && !preparation.mirrored,
          "Descriptors take normalised images, and no mirror images.");
  // The pyramid, and up to 36 windows for each block.
  const double floats = 4 * static_cast<double>(input.values()) +
                        36 * share_of(input.size().area() * length(blocks), cell * cell);
  require_memory(4 * floats * thread_count(run), "The working space");
  const CellGrid grid(input, cell);
  Buffer<float> features(images.count * width);
  PerThread<Extractor> extractors(run);
  parallel_for(images.count, run, [&](const Task& task) {
    extractors.get(task, *this, grid, images.shape, preparation)
        .extract(images, task.index, &features[task.index * width]);
  });
  return features;
}

}  // namespace subspacenet
