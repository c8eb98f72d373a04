// Sums over all the patches of a plane, without forming a patch.
#pragma once

#include "kernels/correlate.hpp"

namespace subspacenet::kernels {
namespace {

inline void subtract(float* plane, const std::int32_t* keep, Index span, float level) {
  for (Index p = 0; p < span; p += lanes) {
    store(plane + p, masked(load(plane + p) - level, load(keep + p)));
  }
}

template <int L, int R, bool Products>
void lag_tile(const float* in, const Index* positions, Index count, const Index* left,
              const Index* right, double* out, Index out_pitch) {
  constexpr Index run = 256;  // Float sums stay this short, and go on in double.
  const float* lefts[L];
  const float* rights[R];
  UNROLL for (int i = 0; i < L; ++i) lefts[i] = Products ? in + left[i] : in;
  UNROLL for (int j = 0; j < R; ++j) rights[j] = in + right[j];
  for (Index first = 0; first < count; first += run) {
    Floats sums[L][R] = {};
    const Index* const last = positions + smaller(count, first + run);
    const Index* p = positions + first;
    do {
      Floats factors[L];
      UNROLL for (int i = 0; i < L; ++i) factors[i] = Products ? load(lefts[i] + *p) : Floats{} + 1;
      UNROLL for (int j = 0; j < R; ++j) {
        const Floats other = load(rights[j] + *p);
        UNROLL for (int i = 0; i < L; ++i) sums[i][j] += factors[i] * other;
      }
    } while (++p != last);
    UNROLL for (int i = 0; i < L; ++i) {
      UNROLL for (int j = 0; j < R; ++j) {
        double* total = out + (i * max_right_lags + j) * out_pitch;
        if (first == 0) __builtin_memset(total, 0, lanes * sizeof(double));
        add_widened(sums[i][j], total);
      }
    }
  }
}

inline void lag_sums(const float* in, const Index* positions, Index count, const Index* left,
                     int lefts, const Index* right, int rights, double* out, Index out_pitch) {
  with_constant<max_right_lags>(rights, [&](auto r) {
    constexpr int R = decltype(r)::value;
    if (lefts == 0) return lag_tile<1, R, false>(in, positions, count, left, right, out, out_pitch);
    with_constant<max_left_lags>(lefts, [&](auto l) {
      lag_tile<decltype(l)::value, R, true>(in, positions, count, left, right, out, out_pitch);
    });
  });
}

inline void sign_sums(const float* in, const Taps& taps, const float* means,
                      const std::int32_t* keep, const Index* shifts, Index shift_count, Index span,
                      double* out) {
  constexpr Index tile = 1024;
  constexpr int U = max_lanes / lanes;
  float weight_sum = 0;
  for (Index t = 0; t < taps.count; ++t) weight_sum += taps.weights[t];
  for (Index first = 0; first < span; first += tile) {
    const Index size = smaller(tile, span - first);
    // First each position's raw score, then the net sign of the samples that start there.
    alignas(64) float votes[tile];
    sweep<1>(in + first, taps, {0, size},
             [&](Index p, const Floats* score) { store(votes + p, *score); });
    Floats signed_means[U] = {};
    for (Index p = 0; p < size; p += max_lanes) {
      Floats net[U] = {};
      Floats net_means[U] = {};
      for (Index s = 0; s < shift_count; ++s) {
        UNROLL for (int u = 0; u < U; ++u) {
          const Index patch = first + p + u * lanes - shifts[s];
          const Floats mean = load(means + patch);
          const Floats score = load(votes + p + u * lanes) - weight_sum * mean;
          const Ints unit = ((Ints)score & INT32_MIN) | (Ints)(Floats{} + 1);
          const Floats sign = masked((Floats)unit, load(keep + patch));
          net[u] += sign;
          net_means[u] += sign * mean;
        }
      }
      UNROLL for (int u = 0; u < U; ++u) {
        store(votes + p + u * lanes, net[u]);
        signed_means[u] += net_means[u];
      }
    }
    for (Index t = 0; t < taps.count; ++t) {
      Floats sums[U] = {};
      const float* pixels = in + first + taps.offsets[t];
      for (Index p = 0; p < size; p += max_lanes) {
        UNROLL for (int u = 0; u < U; ++u) {
          sums[u] += load(votes + p + u * lanes) * load(pixels + p + u * lanes);
        }
      }
      UNROLL for (int u = 0; u < U; ++u) out[t] += sum_lanes<float>(sums[u] - signed_means[u]);
    }
  }
}

}  // namespace
}  // namespace subspacenet::kernels
