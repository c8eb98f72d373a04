#include "descriptors/maps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/index.hpp"
#include "image/pixels.hpp"

namespace subspacenet {
namespace {

using kernels::plane_margin;
constexpr Index octaves = BandMaps::octaves, angles = BandMaps::angles;

/// Contrast below about this share of the mean brightness is treated as noise.
constexpr float contrast_floor = 0.01F;

/// Gabor filters of 3.3 pixels a period, about an octave and 45 degrees wide.
kernels::BandTaps gabor_taps() {
  constexpr double pi = 3.14159265358979323846;
  constexpr int last = kernels::band_angles / 2;
  const auto bell = [](int t) { return std::exp(-t * t / (2 * 1.4 * 1.4)); };
  double total = 0;
  for (int t = -kernels::band_reach; t <= kernels::band_reach; ++t) total += bell(t);
  kernels::BandTaps taps{};
  std::array<double, last + 1> sums{};
  for (int k = 0; k <= last; ++k) {
    const double frequency = 0.6 * pi * std::cos(pi * k / kernels::band_angles);
    for (int t = 0; t <= kernels::band_reach; ++t) {
      taps.cosine[k][t] = static_cast<float>(bell(t) / total * std::cos(frequency * t));
      taps.sine[k][t] = static_cast<float>(bell(t) / total * std::sin(frequency * t));
      sums[k] += (t == 0 ? 1.0 : 2.0) * taps.cosine[k][t];
    }
  }
  for (int k = 0; k <= last; ++k) taps.leak[k] = static_cast<float>(sums[k] * sums[last - k]);
  return taps;
}

bool uses_energy(const Descriptors& descriptors) {
  return std::any_of(descriptors.blocks.begin(), descriptors.blocks.end(),
                     [](const FeatureBlock& block) { return block.traits < Traits::colour; });
}

}  // namespace

CellShape::CellShape(Shape input, Index cell)
    : size{input.height / cell, input.width / cell},
      planes(std::min<Index>(input.channels, 3)),
      levels(2 + std::lround(std::log2(cell))) {}

CellGrid::CellGrid(Shape input, Index cell) : CellShape(input, cell), y(cells()), x(cells()) {
  for (Index i = 0; i < cells(); ++i) {
    y[i] = static_cast<float>(share_of(i / size.width * 2 + 1, size.height) - 1);
    x[i] = static_cast<float>(share_of(i % size.width * 2 + 1, size.width) - 1);
  }
  radius = (y.square() + x.square()).sqrt();
}

PaddedPlane::PaddedPlane(Size size)
    : size_(size),
      pitch_(round_up(size.width, kernels::max_lanes) + 2 * plane_margin),
      origin_(plane_margin * pitch_ + plane_margin),
      values_((size.height + 2 * plane_margin) * pitch_) {}

void PaddedPlane::fill_margin() {
  float* const first = data() - plane_margin;
  float* const last = first + (size_.height - 1) * pitch_;
  for (float* row = data(); row <= last + plane_margin; row += pitch_) {
    std::fill_n(row - plane_margin, plane_margin, row[0]);
    std::fill_n(row + size_.width, plane_margin, row[size_.width - 1]);
  }
  for (Index i = 1; i <= plane_margin; ++i) {
    std::copy_n(first, pitch_, first - i * pitch_);
    std::copy_n(last, pitch_, last + i * pitch_);
  }
}

void PaddedPlane::blur(Index step, PaddedPlane& spare, PaddedPlane& out) const {
  const auto sweep = [this](const PaddedPlane& from, Index gap, PaddedPlane& to) {
    static constexpr std::array weights{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
    const std::array<Index, 5> offsets{-2 * gap, -gap, 0, gap, 2 * gap};
    float* target = to.data() - plane_margin;
    kernels::active().correlate(from.view().data - plane_margin,
                                {offsets.data(), weights.data(), length(weights), 1},
                                {0, size_.height * pitch_}, nullptr, &target);
  };
  sweep(*this, step * pitch_, spare);
  sweep(spare, step, out);
}

CellMap PaddedPlane::read(Index dy, Index dx) const {
  CellMap map(size_.area());
  for (Index y = 0; y < size_.height; ++y)
    std::copy_n(view().data + (y + dy) * pitch_ + dx, size_.width, &map[y * size_.width]);
  return map;
}

void PaddedPlane::write(const CellMap& map) {
  for (Index y = 0; y < size_.height; ++y)
    std::copy_n(&map[y * size_.width], size_.width, data() + y * pitch_);
  fill_margin();
}

BandMeter::BandMeter(const Descriptors& descriptors, const CellGrid& grid, Shape images,
                     const Preparation& preparation)
    : descriptors_(descriptors),
      grid_(grid),
      preparer_(images, descriptors.input, preparation),
      needs_energy_(uses_energy(descriptors)),
      channels_(descriptors.input.channels, descriptors.input.size().area()) {
  for (Index level = 0; level < grid.levels; ++level) {
    const Index side = std::max<Index>(descriptors.cell >> level, 1);
    levels_.emplace_back(Size{grid.size.height * side, grid.size.width * side});
  }
  scratch_.resize(kernels::band_scratch_rows * levels_.front().pixels.view().pitch);
}

void BandMeter::mix_plane(Index plane) {
  PaddedPlane& pixels = levels_.front().pixels;
  const auto [data, height, width, pitch] = pixels.view();
  const double* mix = &descriptors_.colour_mix[plane * channels_.rows()];
  for (Index y = 0; y < height; ++y) {
    Eigen::Map<CellMap> row(pixels.data() + y * pitch, width);
    row.setZero();
    for (Index c = 0; c < channels_.rows(); ++c) {
      row += channels_.row(c).segment(y * width, width) * static_cast<float>(mix[c]);
    }
  }
}

/// A mean over a large cell would drown a small mark, so such a cell takes its strongest 4x4 block.
void BandMeter::measure_spots(const Level& level, const kernels::CellMeans& out) {
  constexpr Index block = 4;
  const kernels::Plane pixels = level.pixels.view();
  const auto measure = [&](const kernels::CellMeans& means) {
    kernels::active().spot_energies(pixels, level.blurred.view().data, scratch_.data(), means);
  };
  if (out.side <= block) return measure(out);
  const Index width = pixels.width / block;
  const Index blocks = out.side / block;
  block_means_.resize(2 * pixels.height / block * width);
  measure({block_means_.data(), block, width, length(block_means_) / 2});
  // The two maps follow each other here and in `out`, so they are one tall map.
  const auto means = Maps::Map(block_means_.data(), 2 * pixels.height / block, width);
  CellMap strongest(width);
  for (Index y = 0; y < 2 * grid_.size.height; ++y) {
    strongest = means.row(y * blocks);
    for (Index i = 1; i < blocks; ++i) strongest = strongest.max(means.row(y * blocks + i));
    for (Index x = 0; x < grid_.size.width; ++x)
      out.data[y * out.pitch + x] = strongest.segment(x * blocks, blocks).maxCoeff();
  }
}

/// Each level is the one before it, blurred and halved. The last is only blurred, and its filters
/// are spread twice as wide instead.
void BandMeter::descend(Index plane, BandMaps& out) {
  static const kernels::BandTaps taps = gabor_taps();
  const kernels::Table& kernel = kernels::active();
  for (Index level = 0; level < grid_.levels; ++level) {
    auto& [pixels, spare, blurred] = levels_[level];
    const Index side = std::max<Index>(descriptors_.cell >> level, 1);
    const Index step = level + 1 == grid_.levels ? 2 : 1;
    const auto cells_at = [&](Maps& maps, Index row) {
      return kernels::CellMeans{&maps(row, 0), side, grid_.size.width, grid_.cells()};
    };
    pixels.fill_margin();
    pixels.blur(step, spare, blurred);
    measure_spots(levels_[level], cells_at(out.spots, 2 * (plane * grid_.levels + level)));
    const Index octave = level - (grid_.levels - octaves);
    if (plane == 0 && needs_energy_ && octave >= 0) {
      kernel.band_energies(pixels.view(), step, taps, scratch_.data(),
                           cells_at(out.energy, octave * angles));
    }
    if (step == 2) break;
    PaddedPlane& next = levels_[level + 1].pixels;
    kernel.cell_means(blurred.view(), scratch_.data(),
                      {next.data(), std::min<Index>(side, 2), next.view().pitch, 0});
  }
}

void BandMeter::measure(const ImageView& images, Index image, BandMaps& out) {
  auto& [spots, colour, energy, slopes, relief] = out;
  spots.resize(grid_.planes * grid_.levels * 2, grid_.cells());
  colour.resize(grid_.planes, grid_.cells());
  if (needs_energy_) {
    energy.resize(octaves * angles, grid_.cells());
    slopes.resize(4, grid_.cells());
    relief.resize(octaves - 1, grid_.cells());
  }
  const Shape shape = descriptors_.input;
  read_planes(ImageView::of(preparer_.apply(images, image), 1, shape), 0, 1, channels_.data(),
              shape.width, channels_.cols());
  Level& by_cell = levels_[grid_.levels - 2];
  for (Index plane = grid_.planes - 1; plane >= 0; --plane) {  // The first stays in the levels.
    mix_plane(plane);
    descend(plane, out);
    colour.row(plane) = by_cell.pixels.read();
  }
  kernels::active().log_roots(spots.data(), spots.size(), contrast_floor);
  if (!needs_energy_) return;
  kernels::active().log_roots(energy.data(), energy.size(), contrast_floor);
  for (const Index i : {0, 1}) {
    const PaddedPlane& pixels = levels_[grid_.levels - 2 + i].pixels;
    slopes.row(2 * i) = pixels.read(1, 0) - pixels.read(-1, 0);
    slopes.row(2 * i + 1) = pixels.read(0, 1) - pixels.read(0, -1);
  }
  for (Index octave = 0; octave < relief.rows(); ++octave) {
    CellMap mean = energy.row(octave * angles);
    for (Index angle = 1; angle < angles; ++angle) mean += energy.row(octave * angles + angle);
    mean /= angles;
    by_cell.pixels.write(mean);
    by_cell.pixels.blur(1, by_cell.spare, by_cell.blurred);
    relief.row(octave) = mean - by_cell.blurred.read();
  }
}

}  // namespace subspacenet
