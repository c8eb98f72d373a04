#include "network/filter_program.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "core/index.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {
namespace {

using kernels::max_lanes;

/// The upper positions of pairs of vectors that cover a map, or none if that would not be quicker.
/// The last vector of a row, and the last pair of rows, step back to fit.
std::vector<Index> row_pairs_for(const FilterBank& bank, const Layout& layout) {
  const Index lanes = kernels::active().lanes;
  const Shape shape = bank.shape;
  const auto [height, width] = layout.size;
  if (shape.height < 3 || shape.width < 2 || height < 2 || width < lanes) return {};
  constexpr Index overhead = 5;  // Setting the shared sums aside costs about this many taps.
  const Index taps = (2 * shape.height - shape.height / 2) * shape.width * shape.channels;
  const Index count = divide_up(height, 2) * divide_up(width, lanes);
  if (count * (taps + overhead) >= layout.span / lanes * shape.values()) return {};
  for (Index f = 0; f < bank.count(); ++f) {
    if (!suits_row_pairs(&bank.weights[f * shape.values()], shape)) return {};
  }
  std::vector<Index> pairs;
  for (Index y = 0; y < height; y += 2) {
    for (Index x = 0; x < width; x += lanes) {
      pairs.push_back(std::min(y, height - 2) * layout.pitch + std::min(x, width - lanes));
    }
  }
  return pairs;
}

}  // namespace

FilterProgram::FilterProgram(const FilterBank& bank, const Layout& layout)
    : layout_(layout), filters_(bank.count()), pairs_(row_pairs_for(bank, layout)) {
  const Shape shape = bank.shape;
  std::vector<Sum> whole;
  std::vector<Sum> vertical;
  std::vector<Sum> horizontal;
  for (std::int32_t f = 0; f < filters_; ++f) {
    const double* weights = bank.weights.data() + f * shape.values();
    if (!pairs_.empty()) {
      whole.push_back({row_pair_taps(weights, shape, layout.pitch), f});
    } else if (const auto factors = separate(weights, shape)) {
      const std::int32_t between = new_scratch();
      vertical.push_back(
          {taps_of(factors->vertical.data(), {shape.height, 1, shape.channels}, layout.pitch),
           between});
      horizontal.push_back(
          {taps_of(factors->horizontal.data(), {1, shape.width}, layout.pitch, between), f});
    } else {
      whole.push_back({taps_of(weights, shape, layout.pitch), f});
    }
  }
  compile(std::move(whole), {false, true, 0, 0});
  // The longer lead is for differences of these planes, which run ahead of the horizontal sweep.
  const Index margin = round_up(shape.width / 2, max_lanes);
  compile(std::move(vertical), {false, false, margin, margin + round_up(shape.width, max_lanes)});
  compile(std::move(horizontal), {true, true, 0, 0});
}

void FilterProgram::compile(std::vector<Sum> sums, Route route) {
  const auto unbalanced = [](const Sum& sum) { return !sums_to_zero(sum.taps); };
  const auto split = std::stable_partition(sums.begin(), sums.end(), unbalanced);
  std::vector<Sum> balanced(std::make_move_iterator(split), std::make_move_iterator(sums.end()));
  sums.erase(split, sums.end());
  add_sweeps(sums, route);
  take_differences(balanced, route);
  route.from_scratch = true;
  add_sweeps(balanced, route);
}

// Summation by parts: the sum of w[j] x[j] is the sum of (w[0] + ... + w[j]) (x[j] - x[j + 1]).
void FilterProgram::take_differences(std::vector<Sum>& sums, Route route) {
  struct Difference {
    std::int32_t plane;
    Index lowest, highest;  ///< The offsets at which it is read.
  };
  std::map<std::array<Index, 3>, Difference> differences;
  for (Sum& sum : sums) {
    const double negligible = negligible_sum(sum.taps);
    std::vector<Tap> by_parts;
    double running = 0;
    for (Index j = 0; j + 1 < length(sum.taps); ++j) {
      Tap tap = sum.taps[j];
      Tap next = sum.taps[j + 1];
      running = next.serves == tap.serves ? running + tap.weight : 0;
      // A row or a channel may sum to zero on its own, and is then exact on its own.
      const bool adjacent = next.plane == tap.plane && std::abs(next.offset - tap.offset) == 1;
      const bool first = by_parts.empty() || by_parts.back().serves != tap.serves;
      if (next.serves != tap.serves || (!adjacent && !first && std::abs(running) < negligible))
        continue;
      const bool backward = next.plane == tap.plane && next.offset < tap.offset;
      if (backward) std::swap(tap, next);
      const auto [entry, added] = differences.try_emplace(
          {tap.plane, next.plane, next.offset - tap.offset}, Difference{0, tap.offset, tap.offset});
      Difference& difference = entry->second;
      if (added) difference.plane = new_scratch();
      difference.lowest = std::min(difference.lowest, tap.offset);
      difference.highest = std::max(difference.highest, tap.offset);
      by_parts.push_back({difference.plane, tap.offset, backward ? -running : running, tap.serves});
    }
    sum.taps = std::move(by_parts);
  }
  for (const auto& [key, difference] : differences) {
    // Rounds toward the outside for either sign.
    const auto outward = [](Index margin) { return (margin + max_lanes - 1) & -max_lanes; };
    add_sweeps({{{{key[0], 0, 1.0}, {key[1], key[2], -1.0}}, difference.plane}},
               {route.from_scratch, false, outward(route.before - difference.lowest),
                outward(route.after + difference.highest)});
  }
}

void FilterProgram::add_sweeps(const std::vector<Sum>& sums, Route route) {
  std::map<std::pair<std::vector<Index>, std::array<Index, 3>>, std::vector<const Sum*>> by_taps;
  for (const Sum& sum : sums) {
    std::vector<Index> offsets;
    std::array<Index, 3> serving{};
    for (const Tap& tap : sum.taps) {
      offsets.push_back(tap.plane * layout_.stride + tap.offset);
      ++serving[static_cast<int>(tap.serves)];
    }
    by_taps[{offsets, serving}].push_back(&sum);
  }
  for (const auto& [taps, group] : by_taps) {
    const auto& [offsets, serving] = taps;
    const Index parts = divide_up(length(group), kernels::max_sweep_filters);
    for (Index part = 0; part < parts; ++part) {
      const auto first = group.begin() + part * length(group) / parts;
      const auto last = group.begin() + (part + 1) * length(group) / parts;
      Sweep sweep{route, offsets, serving, {}, {}};
      for (auto sum = first; sum != last; ++sum) sweep.targets.push_back((*sum)->target);
      for (Index t = 0; t < length(offsets); ++t) {
        for (auto sum = first; sum != last; ++sum) {
          sweep.weights.push_back(static_cast<float>((*sum)->taps[t].weight));
        }
      }
      sweeps_.push_back(std::move(sweep));
    }
  }
}

// All sweeps advance together, tile by tile, so that scratch planes are read from the L1 cache.
// One that others read from stays ahead of them by its margin.
template <class Finish>
void FilterProgram::execute(const float* in, float* scratch, Finish finish) const {
  constexpr Index tile = 960;  // Whole unrolled steps for every vector width but the widest.
  const kernels::Table& kernel = kernels::active();
  const Index tile_pairs = round_up(tile / 2 / kernel.lanes, 12);
  const Index tiles =
      pairs_.empty() ? divide_up(layout_.span, tile) : divide_up(length(pairs_), tile_pairs);
  for (Index t = 0, first = 0; t < tiles; ++t) {
    kernels::Positions positions{first, first + tile};
    if (!pairs_.empty()) {
      positions.pairs = &pairs_[t * tile_pairs];
      positions.pair_count = std::min(tile_pairs, length(pairs_) - t * tile_pairs);
      positions.pitch = layout_.pitch;
      positions.end = round_up(positions.pairs[positions.pair_count - 1] + kernel.lanes, max_lanes);
    }
    first = positions.end = std::min(positions.end, layout_.span);
    bool fresh = true;
    for (const Sweep& sweep : sweeps_) {
      const Route& route = sweep.route;
      const float* source = route.from_scratch ? scratch : in;
      const kernels::Taps taps{sweep.offsets.data(), sweep.weights.data(),
                               sweep.serving[0],     static_cast<int>(sweep.targets.size()),
                               sweep.serving[1],     sweep.serving[2]};
      if (route.final) {
        finish(source, taps, positions, sweep.targets, std::exchange(fresh, false));
        continue;
      }
      std::array<float*, kernels::max_sweep_filters> planes{};
      for (int f = 0; f < taps.filters; ++f)
        planes[f] = scratch + sweep.targets[f] * layout_.stride;
      kernel.correlate(
          source, taps,
          {t == 0 ? -route.before : positions.begin + route.after, positions.end + route.after},
          nullptr, planes.data());
    }
  }
}

void FilterProgram::respond(const float* in, float* scratch, const std::int32_t* keep, float* out,
                            Index out_stride) const {
  execute(in, scratch,
          [&](const float* source, const kernels::Taps& taps, const kernels::Positions& positions,
              const std::vector<std::int32_t>& targets, bool /*fresh*/) {
            std::array<float*, kernels::max_sweep_filters> planes{};
            for (int f = 0; f < taps.filters; ++f) planes[f] = out + targets[f] * out_stride;
            kernels::active().correlate(source, taps, positions, keep, planes.data());
          });
}

void FilterProgram::hash(const float* in, float* scratch, std::int32_t* codes) const {
  execute(in, scratch,
          [&](const float* source, const kernels::Taps& taps, const kernels::Positions& positions,
              const std::vector<std::int32_t>& targets, bool fresh) {
            std::array<std::int32_t, kernels::max_sweep_filters> bits{};
            for (int f = 0; f < taps.filters; ++f) bits[f] = 1 << targets[f];
            kernels::active().correlate_signs(source, taps, positions, bits.data(), fresh, codes);
          });
}

}  // namespace subspacenet
