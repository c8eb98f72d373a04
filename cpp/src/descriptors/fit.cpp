// Learns what descriptors need to know about a set of images. It takes no labels.
#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "descriptors/cells.hpp"
#include "descriptors/checks.hpp"
#include "image/pixels.hpp"
#include "image/preparation.hpp"
#include "subspace/cholesky.hpp"
#include "subspace/eigenvectors.hpp"

namespace subspacenet {
namespace {

struct Spread {
  Vector mean;
  Matrix covariance;
};

/// Of each image's pixels, with one weight for each pixel that is the same in all images.
Spread spread_of_pixels(const Matrix& pixels, const CellMap& weights) {
  const Index images = pixels.rows() / weights.size();
  const Vector all = weights.transpose().cast<double>().replicate(images, 1) / images;
  const Vector mean = pixels.transpose() * all;
  const Matrix centred = pixels.rowwise() - mean.transpose();
  return {mean, centred.transpose() * all.asDiagonal() * centred};
}

/// The first plane is brightness or the learned axis. The others are the main tints.
Matrix colour_mix_for(const ImageView& images, bool learn_axis, const Execution& run) {
  constexpr Index side = 24;
  const Index channels = images.shape.channels;
  Matrix mix = Matrix::Constant(std::min<Index>(channels, 3), channels, share_of(1, channels));
  if (channels == 3) mix.bottomRows(2) << 1, -1, 0, 0.5, 0.5, -1;  // Red-green and yellow-blue.
  if (channels == 1 || (channels == 3 && !learn_axis)) return mix;

  const Images small = prepare(images, {side, side, channels}, {true}, run);
  const Matrix pixels =
      Cells::Map(static_cast<const float*>(small.view.data), images.count * side * side, channels)
          .cast<double>();
  const CellGrid grid({4 * side, 4 * side}, 4);
  const Spread centre = spread_of_pixels(pixels, centre_weights(grid));
  const Spread border = spread_of_pixels(pixels, border_weights(grid));
  Matrix within = centre.covariance + border.covariance;
  within.diagonal().array() += 3e-4 * within.trace() + 1e-9;
  if (learn_axis) {  // Fisher's discriminant, scaled to vary as much as brightness does.
    const Vector axis = Cholesky(within, run).solve(centre.mean - border.mean);
    const double variance = axis.dot(within * axis);
    const double wanted = within.mean();
    if (variance > 1e-12) mix.row(0) = axis * std::sqrt(wanted / variance);
  }
  if (channels != 3) {
    const Matrix tints = Matrix::Identity(channels, channels).array() - share_of(1, channels);
    const Vector tint = tints * centre.mean;
    Matrix main =
        leading_eigenpairs(tints * within * tints + tint * tint.transpose(), mix.rows() - 1, run)
            .vectors;
    fix_signs(main);
    mix.bottomRows(main.rows()) = main * std::sqrt(share_of(6, channels));
  }
  return mix;
}

/// Principal components, partly whitened: whole whitening would make noise count as much as signal.
Projection projection_for(Traits traits, const std::vector<BandMaps>& sample, const CellGrid& grid,
                          const Execution& run) {
  const Index count = trait_count(traits, grid);
  Maps maps = room_for_traits(grid);
  Matrix sums = Matrix::Zero(count + 1, count + 1);
  Eigen::ArrayXf origin;  // Near the mean, so that float products do not cancel.
  for (const BandMaps& bands : sample) {
    describe(traits, bands, grid, maps);
    auto values = maps.topLeftCorner(count, grid.cells());
    if (origin.size() == 0) origin = values.rowwise().mean();
    values.colwise() -= origin;
    const kernels::Rows<float> rows{maps.data(), count + 1, maps.cols()};
    kernels::active().dots_f32(rows, rows, grid.cells(), sums.data(), count + 1);
  }
  sums /= sums(count, count);
  const Vector shift = sums.row(count).head(count);
  const Index kept = projected_count(traits, grid);
  auto [variances, axes] =
      leading_eigenpairs(sums.topLeftCorner(count, count) - shift * shift.transpose(), kept, run);
  fix_signs(axes);
  const Eigen::ArrayXd floored = variances.array().max(0) + 1e-3 * std::max(variances[0], 1e-3);
  Eigen::ArrayXd gains = floored.pow(-0.35);
  gains /= std::sqrt((gains.square() * floored).mean());
  axes = gains.matrix().asDiagonal() * axes;

  Cells weights = Cells::Zero(count + 1, padded_count(traits, grid));
  weights.topLeftCorner(count, kept) = axes.transpose().cast<float>();
  weights.row(count).head(kept) = -(axes * (origin.matrix().cast<double>() + shift)).cast<float>();
  return {traits, {weights.data(), weights.data() + weights.size()}};
}

std::vector<Gaussian> centre_and_border_of(const std::vector<BandMaps>& sample,
                                           const Projection& colour, const CellGrid& grid) {
  Maps maps = room_for_traits(grid);
  Cells all(length(sample) * grid.cells(), padded_count(colour.traits, grid));
  Cells own;
  for (Index i = 0; i < length(sample); ++i) {
    describe(colour.traits, sample[i], grid, maps);
    project(maps, colour, grid, own);
    all.middleRows(i * grid.cells(), grid.cells()) = own;
  }
  std::vector<Gaussian> models;
  Moments moments;
  for (const CellMap& weights : {centre_weights(grid), border_weights(grid)}) {
    moments.measure(all, weights.replicate(1, length(sample)) / length(sample));
    models.push_back(moments.gaussian(0.05F));
  }
  return models;
}

}  // namespace

Descriptors fit_descriptors(const ImageView& images, const DescriptorSpec& spec,
                            const Execution& run) {
  check_images(images);
  const Size size = spec.size == Size{} ? images.shape.size() : spec.size;
  const Shape input{size.height, size.width, images.shape.channels};
  check_cells(input, spec.cell, spec.blocks);
  const Execution quiet = progress_muted(run);
  const ImageView some = evenly_spaced(images, 16);
  Descriptors fitted{input, spec.cell, flatten(colour_mix_for(some, spec.learn_colour_axis, quiet)),
                     {},    {},        spec.blocks};
  const CellGrid grid(input, spec.cell);
  std::vector<BandMaps> sample(some.count);
  PerThread<BandMeter> meters(run);
  parallel_for(some.count, quiet, [&](const Task& task) {
    meters.get(task, fitted, grid, images.shape, Preparation{true})
        .measure(some, task.index, sample[task.index]);
  });

  std::vector<Traits> kinds;
  bool foreground = false;
  for (const FeatureBlock& block : spec.blocks) {
    kinds.push_back(block.traits);
    foreground = foreground || block.pooling == Pooling::foreground;
  }
  if (foreground) kinds.push_back(Traits::colour);
  std::sort(kinds.begin(), kinds.end());
  kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
  fitted.projections.resize(kinds.size());
  parallel_for(length(kinds), quiet, [&](const Task& task) {
    Projection& projection = fitted.projections[task.index];
    projection = projection_for(kinds[task.index], sample, grid, quiet);
    if (foreground && projection.traits == Traits::colour)
      fitted.centre_and_border = centre_and_border_of(sample, projection, grid);
  });
  return fitted;
}

void balance_blocks(Descriptors& descriptors, const ImageView& images, const Execution& run) {
  check_images(images);
  const ImageView some = evenly_spaced(images, 64);
  const Buffer<float> features = descriptors.transform(some, run);
  const Matrix rows =
      Cells::Map(features.data(), some.count, descriptors.feature_count()).cast<double>();
  const Matrix centred = rows.rowwise() - rows.colwise().mean();
  const std::vector<Index> sizes = descriptors.block_sizes();
  for (Index b = 0, first = 0; b < length(sizes); first += sizes[b++]) {
    const double spread = centred.middleCols(first, sizes[b]).norm();
    // A block that does not vary would be only rounding.
    if (spread > 1e-4 * rows.middleCols(first, sizes[b]).norm())
      descriptors.blocks[b].scale *= std::sqrt(share_of(some.count, length(sizes))) / spread;
  }
}

}  // namespace subspacenet
