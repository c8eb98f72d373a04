// Products of 16-bit numbers, of which a vector holds four times as many as of doubles.
#pragma once

#include "kernels/solver.hpp"

namespace subspacenet::kernels {
namespace {

inline double round_to_shorts(const double* __restrict values, Index size,
                              std::int16_t* __restrict out) {
  constexpr double top = 23000;  // Four products of such numbers fit in 32 bits.
  const double largest = largest_magnitude(values, size);
  const double scale = top / (largest > 1e-300 ? largest : 1e-300);
  for (Index i = 0; i < size; ++i) {
    // Truncation rounds down on the positive side of the offset.
    out[i] = static_cast<std::int16_t>(static_cast<int>(values[i] * scale + 32768.5) - 32768);
  }
  return largest / top;
}

inline void project_shorts(Rows<std::int16_t> rows, const std::int16_t* x, double* out) {
  constexpr Index step = lanes_of<std::int16_t>;
  constexpr Index run = 256 * step;  // Longer sums go on in double.
  for (Index first = 0; first < rows.count; first += 4) {
    with_constant<4>(rows.count - first, [&](auto count) {
      constexpr int N = decltype(count)::value;
      double totals[N] = {};
      for (Index k = 0; k < rows.pitch;) {
        Floats sums[N] = {};
        for (const Index end = smaller(k + run, rows.pitch); k < end; k += 2 * step) {
          UNROLL for (int n = 0; n < N; ++n) {
            const std::int16_t* row = rows.data + (first + n) * rows.pitch + k;
            const Ints products = multiply_pairs(load(row), load(x + k)) +
                                  multiply_pairs(load(row + step), load(x + k + step));
            sums[n] += __builtin_convertvector(products, Floats);
          }
        }
        UNROLL for (int n = 0; n < N; ++n) totals[n] += sum_lanes<float>(sums[n]);
      }
      UNROLL for (int n = 0; n < N; ++n) out[first + n] = totals[n];
    });
  }
}

}  // namespace
}  // namespace subspacenet::kernels
