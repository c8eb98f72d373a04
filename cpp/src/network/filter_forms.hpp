// Ways to write one filter as weighted sums of pixels, some of which take fewer multiplications.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "subspace/matrix.hpp"

namespace subspacenet {

/// Which of two responses, one above the other, a tap adds to. Most forms have only one.
enum class Serves : std::uint8_t { both, upper, lower };

struct Tap {
  Index plane, offset;
  double weight;
  Serves serves = Serves::both;
};

/// The non-zero taps of a (height, width, channels) filter, through one channel after another in
/// reading order. Its channels are the planes from `first_plane` on.
std::vector<Tap> taps_of(const double* weights, Shape shape, Index pitch, Index first_plane = 0);

/// The largest sum of these taps' weights that is no more than float32 rounding.
double negligible_sum(const std::vector<Tap>& taps);
bool sums_to_zero(const std::vector<Tap>& taps);

struct Factors {
  Vector vertical;    ///< (height, channels)
  Vector horizontal;  ///< (width)
};

/// Splits a filter in two, if it is an outer product and two sweeps are cheaper than one.
std::optional<Factors> separate(const double* weights, Shape shape);

/// Whether a filter is dense and sums to zero, but has no row that does on its own.
bool suits_row_pairs(const double* weights, Shape shape);

/// Taps for two responses, one above the other, by Karatsuba's method: a x0 + b x1 and a x1 + b x2
/// are (a + b) x1, plus a (x0 - x1) or b (x2 - x1). By parts, that is three products for four.
/// Each response still reads only its own window.
///
/// For example, weights 2 and 3 on a column of pixels 5, 7, 4 share the product (2 + 3) * 7 = 35.
/// The upper response is 35 + 2 * (5 - 7) = 31, and the lower one 35 + 3 * (4 - 7) = 26. The taps
/// returned are still on pixels: 5 on x1 for both, 2 and -2 on x0 and x1 for the upper, and -3 and
/// 3 on x1 and x2 for the lower. `FilterProgram` turns each such pair into one tap on a plane of
/// differences, which all filters of the bank share.
std::vector<Tap> row_pair_taps(const double* weights, Shape shape, Index pitch);

}  // namespace subspacenet
