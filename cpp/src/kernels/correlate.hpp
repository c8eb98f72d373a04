// Correlation over flat planes, where a filter is only a list of offsets and weights.
#pragma once

#include "kernels/simd.hpp"

namespace subspacenet::kernels {
namespace {

/// Adds the next `count` taps to the sums of F filters at U vectors, which start at `at(u)`.
template <int F, int U, class At>
INLINE void add_taps(Taps& taps, Index count, At at, Floats (&sums)[U][F]) {
  const Index* const last = taps.offsets + count;
  do {
    Floats pixels[U];
    UNROLL for (int u = 0; u < U; ++u) pixels[u] = load(at(u) + *taps.offsets);
    UNROLL for (int f = 0; f < F; ++f) {
      UNROLL for (int u = 0; u < U; ++u) sums[u][f] += pixels[u] * taps.weights[f];
    }
    taps.weights += F;
  } while (++taps.offsets != last);
}

/// Gives `sink` the responses of F filters at U vectors of positions from p on.
template <int F, int U, class Sink>
INLINE void respond(const float* in, Taps taps, Index p, const Sink& sink) {
  Floats sums[U][F] = {};
  add_taps(taps, taps.count, [=](int u) { return in + p + u * lanes; }, sums);
  UNROLL for (int u = 0; u < U; ++u) sink(p + u * lanes, sums[u]);
}

/// The same at U pairs of vectors.
template <int F, int U, class Sink>
INLINE void respond_in_pairs(const float* in, Taps taps, const Index* pairs, Index pitch,
                             const Sink& sink) {
  const float* starts[U];
  UNROLL for (int u = 0; u < U; ++u) starts[u] = in + pairs[u];
  const auto at = [&](int u) { return starts[u]; };
  Floats shared[U][F] = {};
  add_taps(taps, taps.count, at, shared);
  UNROLL for (int row = 0; row < 2; ++row) {
    Floats sums[U][F];
    UNROLL for (int u = 0; u < U; ++u) {
      UNROLL for (int f = 0; f < F; ++f) sums[u][f] = shared[u][f];
    }
    add_taps(taps, row == 0 ? taps.upper : taps.lower, at, sums);
    UNROLL for (int u = 0; u < U; ++u) sink(starts[u] - in + row * pitch, sums[u]);
  }
}

/// One filter of T taps, which stay in registers.
template <int T, class Sink>
INLINE void sweep_short(const float* in, const Taps& taps, Index p, Index end, const Sink sink) {
  const float* sources[T];
  float weights[T];
  UNROLL for (int t = 0; t < T; ++t) {
    sources[t] = in + taps.offsets[t];
    weights[t] = taps.weights[t];
  }
  _Pragma("GCC unroll 2") for (; p < end; p += lanes) {
    Floats sum = load(sources[0] + p) * weights[0];
    UNROLL for (int t = 1; t < T; ++t) sum += load(sources[t] + p) * weights[t];
    sink(p, &sum);
  }
}

template <int F, class Sink>
INLINE void sweep(const float* in, const Taps taps, const Positions positions, const Sink& sink) {
  if constexpr (F == 1) {
    constexpr int few = 7;
    if (taps.count <= few && positions.pairs == nullptr) {
      return with_constant<few>(taps.count, [&](auto count) {
        sweep_short<decltype(count)::value>(in, taps, positions.begin, positions.end, sink);
      });
    }
  }
  // Eight sums or more hide the latency of two multiply-add units; twelve fill 16 registers.
  constexpr int unroll = F <= 2 ? 8 / F : 3;
  const auto in_steps = [](Index count, auto step) {
    Index i = 0;
    for (; i + unroll <= count; i += unroll) step(i, Constant<unroll>{});
    for (; i + 2 <= count; i += 2) step(i, Constant<2>{});
    if (i < count) step(i, Constant<1>{});
  };
  if (positions.pairs != nullptr) {
    return in_steps(positions.pair_count, [&](Index i, auto vectors) {
      respond_in_pairs<F, decltype(vectors)::value>(in, taps, positions.pairs + i, positions.pitch,
                                                    sink);
    });
  }
  in_steps((positions.end - positions.begin) / lanes, [&](Index i, auto vectors) {
    respond<F, decltype(vectors)::value>(in, taps, positions.begin + i * lanes, sink);
  });
}

inline void correlate(const float* in, const Taps& taps, const Positions& positions,
                      const std::int32_t* keep, float* const* out) {
  with_constant<max_sweep_filters>(taps.filters, [=](auto filters) {
    constexpr int F = decltype(filters)::value;
    float* planes[F];
    UNROLL for (int f = 0; f < F; ++f) planes[f] = out[f];
    sweep<F>(in, taps, positions, [=](Index p, const Floats* sums) {
      const Ints mask = keep != nullptr ? load(keep + p) : ~Ints{};
      UNROLL for (int f = 0; f < F; ++f) store(planes[f] + p, masked(sums[f], mask));
    });
  });
}

inline void correlate_signs(const float* in, const Taps& taps, const Positions& positions,
                            const std::int32_t* bits, bool fresh, std::int32_t* codes) {
  with_constant<max_sweep_filters>(taps.filters, [=](auto filters) {
    constexpr int F = decltype(filters)::value;
    Ints flags[F];  // Stores of codes could alias the caller's.
    UNROLL for (int f = 0; f < F; ++f) flags[f] = Ints{} + bits[f];
    sweep<F>(in, taps, positions, [=](Index p, const Floats* sums) {
      Ints code = fresh ? Ints{} : load(codes + p);
      UNROLL for (int f = 0; f < F; ++f) code |= (sums[f] > 0) & flags[f];
      store(codes + p, code);
    });
  });
}

}  // namespace
}  // namespace subspacenet::kernels
