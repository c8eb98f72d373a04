// Vector types for the instruction set being compiled, and the only intrinsics in the engine.
#pragma once

#include "kernels/kernels.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

// Accumulators stay in registers only if the loops over them are unrolled.
#define UNROLL _Pragma("GCC unroll 16")
#define INLINE inline __attribute__((always_inline))

namespace subspacenet::kernels {
namespace {

#ifdef __AVX512F__
constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

template <class T, int Bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Bytes)));  // NOLINT: `using` drops the attribute.
};
template <class T, int Bytes = vector_bytes>
using Vector = typename VectorOf<T, Bytes>::type;

using Floats = Vector<float>;
using Doubles = Vector<double>;
using Ints = Vector<std::int32_t>;

template <class T>
constexpr Index lanes_of = vector_bytes / sizeof(T);
constexpr Index lanes = lanes_of<float>;

template <int Bytes = vector_bytes, class T>
INLINE Vector<T, Bytes> load(const T* from) {
  Vector<T, Bytes> vector;
  __builtin_memcpy(&vector, from, Bytes);
  return vector;
}

template <class T, class V>
INLINE void store(T* to, V vector) {
  __builtin_memcpy(to, &vector, sizeof(V));
}

INLINE Doubles load_doubles(const double* from) { return load(from); }
INLINE Doubles load_doubles(const float* from) {
#ifdef __AVX512F__  // GCC would convert each half on its own.
  return _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(from));
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
  return __builtin_convertvector(load<vector_bytes / 2>(from), Doubles);
#endif
}

INLINE Floats masked(Floats values, Ints keep) { return (Floats)((Ints)values & keep); }

INLINE Index smaller(Index a, Index b) { return a < b ? a : b; }

/// Adds the lanes by halves.
template <class T, int Bytes = vector_bytes>
INLINE T sum_lanes(Vector<T, Bytes> vector) {
  if constexpr (Bytes == 2 * sizeof(T)) {
    return vector[0] + vector[1];
  } else {
    Vector<T, Bytes / 2> halves[2];
    __builtin_memcpy(halves, &vector, Bytes);
    return sum_lanes<T, Bytes / 2>(halves[0] + halves[1]);
  }
}

/// Doubles with the same sum over their lanes.
INLINE Doubles fold_to_doubles(Doubles doubles) { return doubles; }
INLINE Doubles fold_to_doubles(Floats floats) {
  float values[lanes];
  store(values, floats);
  return load_doubles(values) + load_doubles(values + lanes / 2);
}

/// Adds each lane of `floats` to a double in memory.
template <int Bytes = vector_bytes>
INLINE void add_widened(Vector<float, Bytes> floats, double* to) {
  Vector<float, Bytes / 2> halves[2];
  __builtin_memcpy(halves, &floats, Bytes);
  UNROLL for (const auto& half : halves) {
    store(to, load<Bytes>(to) + __builtin_convertvector(half, Vector<double, Bytes>));
    to += Bytes / 8;
  }
}

/// Multiplies lane by lane, and adds each pair of neighbouring products.
INLINE Ints multiply_pairs(Vector<std::int16_t> a, Vector<std::int16_t> b) {
#ifdef __AVX512F__
  return (Ints)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
  return (Ints)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
  return (Ints)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
  const auto lower = [](auto pairs) { return (Ints)((Vector<std::uint32_t>)pairs << 16) >> 16; };
  return lower(a) * lower(b) + ((Ints)a >> 16) * ((Ints)b >> 16);
#endif
}

template <int N>
struct Constant {
  static constexpr int value = N;
};

/// Calls `use(Constant<n>{})`, for an n from 1 to Most that is known only at run time.
template <int Most, class Use>
INLINE void with_constant(Index n, Use use) {
  if constexpr (Most > 1) {
    if (n < Most) return with_constant<Most - 1>(n, use);
  }
  use(Constant<Most>{});
}

/// Bit i is set where bytes[i] is not zero, for 64 bytes.
INLINE std::uint64_t nonzero_bits(const std::uint8_t* bytes) {
  std::uint64_t zeros = 0;
#ifdef __AVX2__
  UNROLL for (int i = 0; i < 64; i += 32) {
    const std::uint32_t part = _mm256_movemask_epi8((__m256i)(load<32>(bytes + i) == 0));
    zeros |= std::uint64_t{part} << i;
  }
#elif defined(__SSE2__)
  UNROLL for (int i = 0; i < 64; i += 16) {
    const std::uint32_t part = _mm_movemask_epi8((__m128i)(load<16>(bytes + i) == 0));
    zeros |= std::uint64_t{part} << i;
  }
#else
  UNROLL for (int i = 0; i < 64; i += 8) {
    // The product gathers the low bit of each byte into the top byte.
    const auto flags = (std::uint64_t)((load<8>(bytes + i) == 0) & 1);
    zeros |= (flags * 0x0102040810204080U >> 56) << i;
  }
#endif
  return ~zeros;
}

INLINE std::uint64_t nonzero_bits(const std::uint16_t* counts) {
  std::uint8_t bytes[64];
  for (int i = 0; i < 64; ++i) bytes[i] = static_cast<std::uint8_t>(counts[i] | counts[i] >> 8);
  return nonzero_bits(bytes);
}

/// For i below 8: columns[i] = first + picks[i], and values[i] = counts[picks[i]], with picks < 8.
template <class Count>
INLINE void pick_eight(const Count* counts, const std::uint8_t* picks, std::uint32_t first,
                       std::uint32_t* columns, float* values) {
#ifdef __AVX2__
  const auto widen = [](const auto* eight) {
    const auto* from = reinterpret_cast<const __m128i*>(eight);
    return sizeof(*eight) == 1 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64(from))
                               : _mm256_cvtepu16_epi32(_mm_loadu_si128(from));
  };
  const __m256i order = widen(picks);
  store(values, _mm256_permutevar8x32_ps(_mm256_cvtepi32_ps(widen(counts)), order));
  store(columns, (Vector<std::uint32_t, 32>)order + first);
#else
  UNROLL for (int i = 0; i < 8; ++i) {
    columns[i] = first + picks[i];
    values[i] = counts[picks[i]];
  }
#endif
}

#ifdef __AVX512F__
/// Packs the positive ones of 16 counts, and their `places`, and returns how many there were.
template <class Count>
INLINE Index pick_positive(const Count* counts, Vector<std::uint32_t> places,
                           std::uint32_t* columns, float* values) {
  __m512i wide;
  // The masked forms, since GCC 12 warns of the undefined source in the others.
  if constexpr (sizeof(Count) == 1) {
    wide = _mm512_maskz_cvtepu8_epi32(0xFFFF, (__m128i)load<16>(counts));
  } else {
    wide = _mm512_maskz_cvtepu16_epi32(0xFFFF, (__m256i)load<32>(counts));
  }
  const __mmask16 positive = _mm512_test_epi32_mask(wide, wide);
  store(values,
        __builtin_convertvector((Ints)_mm512_mask_compress_epi32(wide, positive, wide), Floats));
  store(columns, _mm512_mask_compress_epi32((__m512i)places, positive, (__m512i)places));
  return __builtin_popcount(positive);
}
#endif

}  // namespace
}  // namespace subspacenet::kernels
