// Matrix products. Eigen is compiled for the oldest CPU, so the large ones come here.
#pragma once

#include "kernels/simd.hpp"

namespace subspacenet::kernels {
namespace {

template <int M, int N, class T>
void dot_tile(const T* a, Index a_pitch, const T* b, Index b_pitch, Index depth, double* out,
              Index out_pitch) {
  Vector<T> sums[M][N] = {};
  Index k = 0;
  for (; k + lanes_of<T> <= depth; k += lanes_of<T>) {
    Vector<T> right[N];
    UNROLL for (int j = 0; j < N; ++j) right[j] = load(b + j * b_pitch + k);
    UNROLL for (int i = 0; i < M; ++i) {
      const Vector<T> left = load(a + i * a_pitch + k);
      UNROLL for (int j = 0; j < N; ++j) sums[i][j] += left * right[j];
    }
  }
  UNROLL for (int i = 0; i < M; ++i) {
    UNROLL for (int j = 0; j < N; ++j) {
      out[i * out_pitch + j] += sum_lanes<double>(fold_to_doubles(sums[i][j]));
    }
  }
  for (; k < depth; ++k) {
    for (int i = 0; i < M; ++i) {
      for (int j = 0; j < N; ++j) out[i * out_pitch + j] += a[i * a_pitch + k] * b[j * b_pitch + k];
    }
  }
}

template <class T>
void dots(Rows<T> a, Rows<T> b, Index depth, double* out, Index out_pitch) {
  // A tile fills the registers, of which AVX-512 has twice as many.
  constexpr int height = vector_bytes == 64 ? 6 : 4;
  constexpr int width = vector_bytes == 64 ? 4 : 3;
  for (Index i = 0; i < a.count; i += height) {
    with_constant<height>(a.count - i, [&](auto m) {
      for (Index j = 0; j < b.count; j += width) {
        with_constant<width>(b.count - j, [&](auto n) {
          dot_tile<decltype(m)::value, decltype(n)::value>(a.data + i * a.pitch, a.pitch,
                                                           b.data + j * b.pitch, b.pitch, depth,
                                                           out + i * out_pitch + j, out_pitch);
        });
      }
    });
  }
}

constexpr int class_bytes = vector_bytes > 32 ? 32 : vector_bytes;
constexpr Index class_step = class_bytes / sizeof(float);
using Classes = Vector<float, class_bytes>;

/// Calls `use(first class, Constant<vectors>{})` for runs of classes that fit in registers.
template <class Use>
INLINE void for_class_runs(Index width, Use use) {
  constexpr int most = 13;
  for (Index first = 0; first < width; first += most * class_step) {
    with_constant<most>((width - first) / class_step, [&](auto vectors) { use(first, vectors); });
  }
}

template <bool Harmonic>
void gather_rows(const std::int32_t* columns, const float* values, Index count,
                 const float* weights, Index width, double* scores) {
  for_class_runs(width, [=](Index first, auto vectors) {
    constexpr int N = decltype(vectors)::value;
    constexpr int chains = N <= 2 ? 4 : N <= 6 ? 2 : 1;
    Classes sums[chains][N] = {};
    const auto add = [&](Index i, Classes* to) {
      const float* row = weights + columns[i] * width + first;
      UNROLL for (int n = 0; n < N; ++n) {
        const Classes weight = load<class_bytes>(row + n * class_step);
        to[n] += (Harmonic ? weight / (weight + (values[i] + 1e-37F)) : weight) * values[i];
      }
    };
    Index i = 0;
    for (; i + chains <= count; i += chains) {
      UNROLL for (int c = 0; c < chains; ++c) add(i + c, sums[c]);
    }
    for (; i < count; ++i) add(i, sums[0]);
    UNROLL for (int n = 0; n < N; ++n) {
      UNROLL for (int c = 1; c < chains; ++c) sums[0][n] += sums[c][n];
      add_widened<class_bytes>(sums[0][n], scores + first + n * class_step);
    }
  });
}

inline void scatter_rows(const std::int32_t* columns, const float* values, Index count,
                         const float* row, Index width, float* weights) {
  for_class_runs(width, [=](Index first, auto vectors) {
    constexpr int N = decltype(vectors)::value;
    Classes added[N];
    UNROLL for (int n = 0; n < N; ++n) added[n] = load<class_bytes>(row + first + n * class_step);
    for (Index i = 0; i < count; ++i) {
      float* to = weights + columns[i] * width + first;
      const float value = values[i];
      UNROLL for (int n = 0; n < N; ++n) {
        store(to + n * class_step, load<class_bytes>(to + n * class_step) + added[n] * value);
      }
    }
  });
}

inline double sparse_dot(const std::int32_t* columns, const float* values, Index count,
                         const float* dense) {
  constexpr Index run = 512;  // Longer sums go on in double.
  double total = 0;
  Index i = 0;
  while (i + 8 <= count) {
    Vector<float, 16> sums[2] = {};
    for (const Index end = smaller(count, i + run); i + 8 <= end; i += 8) {
      UNROLL for (Index half = 0; half < 2; ++half) {
        const std::int32_t* at = columns + i + 4 * half;
        sums[half] += Vector<float, 16>{dense[at[0]], dense[at[1]], dense[at[2]], dense[at[3]]} *
                      load<16>(values + i + 4 * half);
      }
    }
    total += sum_lanes<float, 16>(sums[0] + sums[1]);
  }
  for (; i < count; ++i) total += dense[columns[i]] * values[i];
  return total;
}

inline void sparse_add(const std::int32_t* columns, const float* values, Index count, float factor,
                       float* dense, Index first_column) {
  _Pragma("GCC unroll 4") for (Index i = 0; i < count; ++i) dense[columns[i] - first_column] +=
      factor * values[i];
}

inline void add_scaled(const double* __restrict x, double factor, Index count,
                       double* __restrict y) {
  for (Index i = 0; i < count; ++i) y[i] += factor * x[i];
}

inline double multiply_add_peak(Index rounds) {
  constexpr int chains = 12;
  volatile float opaque = 0.5F;  // Keeps the compiler from working the loop out.
  const Floats factor = Floats{} + opaque;
  Floats sums[chains];
  UNROLL for (Floats& sum : sums) sum = Floats{} + opaque;
  for (Index round = 0; round < rounds; ++round) {
    UNROLL for (Floats& sum : sums) sum = sum * factor + factor;
  }
  UNROLL for (const Floats& sum : sums) opaque = sum_lanes<float>(sum);
  return static_cast<double>(rounds) * chains * lanes;
}

}  // namespace
}  // namespace subspacenet::kernels
