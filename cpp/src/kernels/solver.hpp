// The loops of RSSPCA, all in double precision: one flipped sign changes a component.
#pragma once

#include "kernels/simd.hpp"

namespace subspacenet::kernels {
namespace {

constexpr Index double_lanes = lanes_of<double>;

inline double largest_magnitude(const double* x, Index size) {
  const auto larger = [](auto a, auto b) { return a > b ? a : b; };
  Doubles tops[4] = {};
  Index i = 0;
  while (i + 4 * double_lanes <= size) {
    UNROLL for (Doubles& top : tops) {
      top = larger(top, larger(load(x + i), -load(x + i)));
      i += double_lanes;
    }
  }
  const Doubles top = larger(larger(tops[0], tops[1]), larger(tops[2], tops[3]));
  double largest = 0;
  UNROLL for (Index lane = 0; lane < double_lanes; ++lane) largest = larger(largest, top[lane]);
  for (; i < size; ++i) largest = larger(largest, __builtin_fabs(x[i]));
  return largest;
}

template <int Count, bool HasBase>
double spread_over(const double* in, const Index* offsets, Index count, const double* gain,
                   const double* base, Index size, double* out) {
  const double* sources[Count + 1];
  UNROLL for (int j = 0; j < Count; ++j) sources[j] = in + offsets[j];
  Doubles dots[2] = {};
  for (Index first = 0; first < size; first += 2 * double_lanes) {
    UNROLL for (Index u = 0; u < 2; ++u) {
      const Index i = first + u * double_lanes;
      Doubles sum = Count > 0 ? load(sources[0] + i) : Doubles{};
      UNROLL for (int j = 1; j < Count; ++j) sum += load(sources[j] + i);
      for (Index j = 0; Count == 0 && j < count; ++j) sum += load(in + offsets[j] + i);
      sum *= load(gain + i);
      if constexpr (HasBase) {
        sum += load(base + i);
        dots[u] += sum * load(base + i);
      }
      store(out + i, sum);
    }
  }
  return sum_lanes<double>(dots[0] + dots[1]);
}

inline double spread(const double* in, const Index* offsets, Index count, const double* gain,
                     const double* base, Index size, double* out) {
  double dot = 0;
  with_constant<4>(count == 0 ? 4 : count / 2, [&](auto axes) {
    constexpr int unrolled = 2 * decltype(axes)::value % 8;  // Four axes or more take the loop.
    dot =
        (base != nullptr ? spread_over<unrolled, true>
                         : spread_over<unrolled, false>)(in, offsets, count, gain, base, size, out);
  });
  return dot;
}

template <class T>
void scale_by(const T* x, const T* factors, Index size, T* __restrict out) {
  for (Index i = 0; i < size; ++i) out[i] = x[i] * factors[i];
}

inline double descend(double step, double inverse_before, const double* __restrict product,
                      Index size, double* __restrict x, double* __restrict residual,
                      double* __restrict direction) {
  Doubles sums[4] = {};
  Index i = 0;
  while (i + 4 * double_lanes <= size) {
    UNROLL for (Doubles& sum : sums) {
      const Doubles r = load(residual + i) - step * load(product + i);
      store(residual + i, r);
      sum += r * r;
      i += double_lanes;
    }
  }
  double left = sum_lanes<double>(sums[0] + sums[1] + sums[2] + sums[3]);
  for (; i < size; ++i) {
    residual[i] -= step * product[i];
    left += residual[i] * residual[i];
  }
  const double carried = left * inverse_before;
  for (i = 0; i < size; ++i) {
    x[i] += step * direction[i];
    direction[i] = residual[i] + carried * direction[i];
  }
  return left;
}

template <class T>
void project(Rows<T> rows, const double* x, Index depth, double* out) {
  for (Index first = 0; first < rows.count; first += 8) {
    with_constant<8>(rows.count - first, [&](auto count) {
      constexpr int N = decltype(count)::value;
      const T* row = rows.data + first * rows.pitch;
      Doubles sums[N] = {};
      Index k = 0;
      for (; k + double_lanes <= depth; k += double_lanes) {
        const Doubles factor = load(x + k);
        UNROLL for (int n = 0; n < N; ++n) sums[n] +=
            load_doubles(row + n * rows.pitch + k) * factor;
      }
      UNROLL for (int n = 0; n < N; ++n) {
        double sum = sum_lanes<double>(sums[n]);
        for (Index rest = k; rest < depth; ++rest) sum += row[n * rows.pitch + rest] * x[rest];
        out[first + n] = sum;
      }
    });
  }
}

inline bool to_unit_length(double* x, Index size) {
  const double largest = largest_magnitude(x, size);
  if (!(largest > 1e-300)) return false;
  const double shrink = 1 / largest;
  for (Index i = 0; i < size; ++i) {
    // What has decayed this far will not return, and would soon be slow subnormal numbers.
    x[i] = (__builtin_fabs(x[i]) < 1e-60 * largest ? 0 : x[i]) * shrink;
  }
  double squares = 0;
  project<double>({x, 1, size}, x, size, &squares);
  const double scale = 1 / __builtin_sqrt(squares);
  for (Index i = 0; i < size; ++i) x[i] *= scale;
  return true;
}

template <class T>
void accumulate(Rows<T> rows, const double* weights, Index depth, double* sum) {
  constexpr int most = 6;
  for (Index next = 0; next < rows.count;) {
    const T* picked[most];
    double factors[most];
    int found = 0;
    for (; next < rows.count && found < most; ++next) {
      picked[found] = rows.data + next * rows.pitch;
      factors[found] = weights[next];
      found += static_cast<int>(weights[next] != 0);
    }
    if (found == 0) return;
    with_constant<most>(found, [&](auto count) {
      constexpr int N = decltype(count)::value;
      Index k = 0;
      for (; k + double_lanes <= depth; k += double_lanes) {
        Doubles total = load(sum + k);
        UNROLL for (int n = 0; n < N; ++n) total += load_doubles(picked[n] + k) * factors[n];
        store(sum + k, total);
      }
      for (; k < depth; ++k) {
        UNROLL for (int n = 0; n < N; ++n) sum[k] += picked[n][k] * factors[n];
      }
    });
  }
}

}  // namespace
}  // namespace subspacenet::kernels
