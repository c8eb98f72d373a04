// Band energies and spots, summed over cells, and the small matrix products that pool them.
#pragma once

#include "kernels/simd.hpp"

namespace subspacenet::kernels {
namespace {

/// Writes the means over cells of a row that already holds the sums of `cell` rows, which it ruins.
INLINE void finish_cells(float* sums, Index width, Index cell, float* __restrict spare,
                         float* __restrict out) {
  for (Index side = cell; side > 1; side /= 2) {
    width /= 2;
    for (Index x = 0; x < width; ++x) spare[x] = sums[2 * x] + sums[2 * x + 1];
    if (side > 2) __builtin_memcpy(sums, spare, width * sizeof(float));
  }
  const float* cells = cell > 1 ? spare : sums;
  const float share = 1.0F / static_cast<float>(cell * cell);
  for (Index x = 0; x < width; ++x) out[x] = cells[x] * share;
}

/// For each row of cells, calls `add_row(y, add)` on its rows of pixels, where `add(map, x, value)`
/// counts a vector toward one of the maps.
template <int Maps, class AddRow>
INLINE void pool_rows(const Plane in, const CellMeans out, float* scratch, AddRow add_row) {
  for (Index top = 0; top < in.height; top += out.side) {
    for (Index y = top; y < top + out.side; ++y) {
      const Ints keep = Ints{} - static_cast<std::int32_t>(y > top);
      add_row(y, [=](Index map, Index x, Floats value) {
        float* sum = scratch + map * in.pitch + x;
        store(sum, masked(load(sum), keep) + value);
      });
    }
    for (Index map = 0; map < Maps; ++map) {
      finish_cells(scratch + map * in.pitch, in.width, out.side, scratch + Maps * in.pitch,
                   out.data + map * out.stride + top / out.side * out.pitch);
    }
  }
}

inline void cell_means(const Plane& plane, float* scratch, const CellMeans& out) {
  const Plane in = plane;
  pool_rows<1>(in, out, scratch, [=](Index y, auto add) {
    for (Index x = 0; x < in.width; x += lanes) add(0, x, load(in.data + y * in.pitch + x));
  });
}

inline void spot_energies(const Plane& plane, const float* blurred, float* scratch,
                          const CellMeans& out) {
  const Plane in = plane;
  pool_rows<2>(in, out, scratch, [=](Index y, auto add) {
    for (Index x = 0; x < in.width; x += lanes) {
      const Floats spot = load(in.data + y * in.pitch + x) - load(blurred + y * in.pitch + x);
      add(0, x, masked(spot * spot, spot > 0));
      add(1, x, masked(spot * spot, spot < 0));
    }
  });
}

/// The seven pixels around one, as the sums and differences that even and odd filters need.
struct Folded {
  Floats sums[band_reach + 1], differences[band_reach + 1];

  INLINE Folded(const float* centre, Index step) {
    sums[0] = load(centre);
    UNROLL for (int t = 1; t <= band_reach; ++t) {
      const Floats after = load(centre + t * step);
      const Floats before = load(centre - t * step);
      sums[t] = after + before;
      differences[t] = after - before;
    }
  }
  [[nodiscard]] INLINE Floats even(const float* taps) const {
    Floats total = sums[0] * taps[0];
    UNROLL for (int t = 1; t <= band_reach; ++t) total += sums[t] * taps[t];
    return total;
  }
  [[nodiscard]] INLINE Floats odd(const float* taps) const {
    Floats total = differences[1] * taps[1];
    UNROLL for (int t = 2; t <= band_reach; ++t) total += differences[t] * taps[t];
    return total;
  }
};

// A wave under a round Gaussian is separable, and two mirrored angles share their four products:
//   cos(ax + by) = cos ax cos by - sin ax sin by      sin(ax + by) = sin ax cos by + cos ax sin by
// and changing the sign of a gives the other angle. So 16 filters of 49 taps cost under 200
// operations a pixel.
inline void band_energies(const Plane& plane, Index step, const BandTaps& band_taps, float* scratch,
                          const CellMeans& out) {
  constexpr int last = band_angles / 2;
  const Plane in = plane;
  const BandTaps taps = band_taps;  // Stores of floats could alias the caller's.
  float* const columns = scratch + (band_angles + 1) * in.pitch + plane_margin;
  const auto cosines = [=](Index k) { return columns + 2 * k * in.pitch; };
  const auto sines = [=](Index k) { return columns + (2 * k + 1) * in.pitch; };
  pool_rows<band_angles>(in, out, scratch, [&](Index y, auto add) {
    for (Index x = -plane_margin; x < in.pitch - plane_margin; x += lanes) {
      const Folded column(in.data + y * in.pitch + x, step * in.pitch);
      UNROLL for (int k = 0; k <= last; ++k) {
        store(cosines(k) + x, column.even(taps.cosine[last - k]));
        if (k > 0) store(sines(k) + x, column.odd(taps.sine[last - k]));
      }
    }
    for (Index x = 0; x < in.width; x += lanes) {
      const Folded plain(cosines(0) + x, step);
      const Floats level = plain.even(taps.cosine[last]);
      const auto add_energy = [&](int angle, int k, Floats real, Floats imaginary) {
        real -= taps.leak[k] * level;
        add(angle, x, real * real + imaginary * imaginary);
      };
      add_energy(0, 0, plain.even(taps.cosine[0]), plain.odd(taps.sine[0]));
      UNROLL for (int k = 1; k <= last; ++k) {
        const Folded cosine(cosines(k) + x, step);
        const Folded sine(sines(k) + x, step);
        const Floats cos_cos = cosine.even(taps.cosine[k]);
        const Floats cos_sin = sine.even(taps.cosine[k]);
        const Floats sin_cos = k < last ? cosine.odd(taps.sine[k]) : Floats{};
        const Floats sin_sin = k < last ? sine.odd(taps.sine[k]) : Floats{};
        add_energy(k, k, cos_cos - sin_sin, cos_sin + sin_cos);
        if (k < last) add_energy(band_angles - k, k, cos_cos + sin_sin, cos_sin - sin_cos);
      }
    }
  });
}

inline void log_roots(float* values, Index size, float floor) {
  for (Index i = 0; i < size; ++i) {
    const float x = floor + __builtin_sqrtf(values[i]);
    // x = m 2^exponent, with m within a factor of sqrt(2) of 1. Then log m = 2 atanh s.
    std::int32_t bits = 0;
    __builtin_memcpy(&bits, &x, sizeof(x));
    const std::int32_t exponent = (bits - 0x3f3504f3) >> 23;
    bits -= exponent * (1 << 23);
    float m = 0;
    __builtin_memcpy(&m, &bits, sizeof(m));
    const float s = (m - 1) / (m + 1);
    const float z = s * s;
    values[i] = static_cast<float>(exponent) * 0.69314718F +
                s * (2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7))));
  }
}

template <int M, int N>
INLINE void product_tile(Strided a, Index depth, const float* b, Index width, float* out) {
  Floats sums[M][N] = {};
  for (Index k = 0; k < depth; ++k, a.data += a.column_step, b += width) {
    Floats right[N];
    UNROLL for (int j = 0; j < N; ++j) right[j] = load(b + j * lanes);
    UNROLL for (int i = 0; i < M; ++i) {
      const float left = a.data[i * a.row_step];
      UNROLL for (int j = 0; j < N; ++j) sums[i][j] += left * right[j];
    }
  }
  UNROLL for (int i = 0; i < M; ++i) {
    UNROLL for (int j = 0; j < N; ++j) store(out + i * width + j * lanes, sums[i][j]);
  }
}

inline void small_product(Strided a, Index rows, Index depth, const float* b, Index width,
                          float* out) {
  constexpr int height = vector_bytes == 64 ? 8 : 6;
  for (Index i = 0; i < rows; i += height) {
    const Strided some{a.data + i * a.row_step, a.row_step, a.column_step};
    with_constant<height>(rows - i, [&](auto m) {
      for (Index j = 0; j < width; j += 2 * lanes) {
        with_constant<2>((width - j) / lanes, [&](auto n) {
          product_tile<decltype(m)::value, decltype(n)::value>(some, depth, b + j, width,
                                                               out + i * width + j);
        });
      }
    });
  }
}

}  // namespace
}  // namespace subspacenet::kernels
