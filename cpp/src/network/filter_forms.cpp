#include "network/filter_forms.hpp"

#include <array>
#include <cmath>

#include "core/index.hpp"

namespace subspacenet {
namespace {

/// Below this share of a filter's weight, a difference is no more than float32 rounding.
constexpr double rounding = 1.2e-7;

/// From a filter's anchor to its entry (y, x).
Index offset_of(Index y, Index x, Shape shape, Index pitch) {
  return (y - (shape.height - 1) / 2) * pitch + x - (shape.width - 1) / 2;
}

}  // namespace

std::vector<Tap> taps_of(const double* weights, Shape shape, Index pitch, Index first_plane) {
  std::vector<Tap> taps;
  for (Index c = 0; c < shape.channels; ++c) {
    for (Index i = 0; i < shape.size().area(); ++i) {
      const double weight = weights[i * shape.channels + c];
      if (weight == 0) continue;
      taps.push_back(
          {first_plane + c, offset_of(i / shape.width, i % shape.width, shape, pitch), weight});
    }
  }
  if (taps.empty()) taps.push_back({first_plane, 0, 0});
  return taps;
}

double negligible_sum(const std::vector<Tap>& taps) {
  double size = 0;
  for (const Tap& tap : taps) size += std::abs(tap.weight);
  return rounding * size;
}

bool sums_to_zero(const std::vector<Tap>& taps) {
  double total = 0;
  for (const Tap& tap : taps) total += tap.weight;
  return std::abs(total) < negligible_sum(taps);
}

std::optional<Factors> separate(const double* weights, Shape shape) {
  Matrix filter(shape.height * shape.channels, shape.width);
  for (Index i = 0; i < filter.rows(); ++i) {
    for (Index x = 0; x < shape.width; ++x) {
      const Index y = i / shape.channels;
      filter(i, x) = weights[(y * shape.width + x) * shape.channels + i % shape.channels];
    }
  }
  Index row = 0;
  Index column = 0;
  const double peak = filter.cwiseAbs().maxCoeff(&row, &column);
  if (peak == 0) return {};
  Factors factors{filter.col(column), filter.row(row) / filter(row, column)};
  const double error =
      (filter - factors.vertical * factors.horizontal.transpose()).cwiseAbs().maxCoeff();
  const Index vertical = (factors.vertical.array() != 0).count();
  const Index horizontal = (factors.horizontal.array() != 0).count();
  constexpr Index second_sweep = 4;  // Storing and loading a plane costs about this many taps.
  if (error > 2 * rounding * peak || vertical + horizontal + second_sweep > vertical * horizontal) {
    return {};
  }
  return factors;
}

// Such a row is exact on horizontal stripes, but only while it is kept whole.
bool suits_row_pairs(const double* weights, Shape shape) {
  const std::vector<Tap> taps = taps_of(weights, shape, shape.width);
  if (length(taps) < shape.values() || !sums_to_zero(taps)) return false;
  const double negligible = negligible_sum(taps);
  double running = 0;
  for (Index i = 1; i < length(taps); ++i) {
    running += taps[i - 1].weight;
    if (i % shape.width == 0 && std::abs(running) < negligible) return false;
  }
  return !separate(weights, shape);
}

std::vector<Tap> row_pair_taps(const double* weights, Shape shape, Index pitch) {
  // Rows go in groups of two, or three at the end. Both responses read a group's second row.
  const Index groups = shape.height / 2;
  const auto end_of = [&](Index group) {
    return group + 1 == groups ? shape.height : 2 * group + 2;
  };
  const auto weight = [&](Index y, Index x, Index c) {
    return weights[(y * shape.width + x) * shape.channels + c];
  };
  std::array<std::vector<Tap>, 3> parts;
  const auto add = [&](Serves serves, Index y, Index x, Index c, double value) {
    parts[static_cast<int>(serves)].push_back({c, offset_of(y, x, shape, pitch), value, serves});
  };
  for (Index c = 0; c < shape.channels; ++c) {
    for (Index group = 0; group < groups; ++group) {
      const Index top = 2 * group;
      for (Index i = 0; i < shape.width; ++i) {
        // The shared taps snake from neighbour to neighbour, and so need only two differences.
        const Index x = group % 2 == 0 ? i : shape.width - 1 - i;
        if (group > 0 && i == 0) add(Serves::both, top, x, c, 0);
        double shared = 0;
        for (Index y = top; y < end_of(group); ++y) shared += weight(y, x, c);
        add(Serves::both, top + 1, x, c, shared);
        for (Index y = top; y < end_of(group); ++y) {
          add(Serves::upper, y, x, c, weight(y, x, c) - (y == top + 1 ? shared : 0));
          add(Serves::lower, y + 1, x, c, weight(y, x, c) - (y == top ? shared : 0));
        }
      }
    }
  }
  for (const int part : {1, 2})
    parts[0].insert(parts[0].end(), parts[part].begin(), parts[part].end());
  return parts[0];
}

}  // namespace subspacenet
