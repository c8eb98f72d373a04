// Histograms of small blocks as bytes, and their compression to sparse rows.
#pragma once

#include "kernels/simd.hpp"

namespace subspacenet::kernels {
namespace {

struct Lookup {
  alignas(64) std::uint8_t one_hot[64][64] = {};  ///< Row c is the histogram of the one code c.
  std::uint8_t set_bits[256][8] = {};             ///< Row m lists the positions of m's set bits.

  constexpr Lookup() {
    for (int code = 0; code < 64; ++code) one_hot[code][code] = 1;
    for (int mask = 0; mask < 256; ++mask) {
      for (int bit = 0, found = 0; bit < 8; ++bit) {
        if ((mask >> bit & 1) != 0) set_bits[mask][found++] = static_cast<std::uint8_t>(bit);
      }
    }
  }
};
constexpr Lookup lookup;

/// A histogram of up to N * Bytes bins fits in registers. Columns are counted once, and a block is
/// the difference of two running totals of them, which may wrap around.
template <int Bytes, int N>
void count_in_registers(const BlockRow row, std::uint8_t* carried, std::uint8_t* totals,
                        std::uint8_t* counts) {
  using Counts = Vector<std::uint8_t, Bytes>;
  constexpr int U = 8 / N;
  constexpr Index column = Index{N} * Bytes;
  const Index used = (row.blocks - 1) * row.stride + row.width;
  Counts total[N] = {};
  __builtin_memset(totals, 0, column);
  for (Index x = 0; x < used; x += U) {
    Counts sums[U][N] = {};
    const std::int32_t* codes = row.codes + x + row.height * row.pitch;
    const auto add_rows_upward = [&](Index rows) {
      for (; rows > 0; --rows) {
        codes -= row.pitch;
        UNROLL for (int u = 0; u < U; ++u) {
          UNROLL for (int n = 0; n < N; ++n) {
            sums[u][n] += load<Bytes>(lookup.one_hot[codes[u]] + n * Bytes);
          }
        }
      }
    };
    add_rows_upward(row.below);
    UNROLL for (int u = 0; u < U; ++u) {
      UNROLL for (int n = 0; n < N; ++n) {
        std::uint8_t* place = carried + (x + u) * column + n * Bytes;
        const Counts from_above = load<Bytes>(place);
        store(place, sums[u][n]);
        if (row.above > 0) sums[u][n] += from_above;
      }
    }
    add_rows_upward(row.height - row.above - row.below);
    UNROLL for (int u = 0; u < U; ++u) {
      UNROLL for (int n = 0; n < N; ++n) {
        store(totals + (x + u + 1) * column + n * Bytes, total[n] += sums[u][n]);
      }
    }
  }
  for (Index block = 0; block < row.blocks; ++block) {
    const std::uint8_t* left = totals + block * row.stride * column;
    UNROLL for (Index i = 0; i < column; i += Bytes) {
      store(counts + block * row.bins + i,
            load<Bytes>(left + row.width * column + i) - load<Bytes>(left + i));
    }
  }
}

/// Adds rows [top, bottom) of each block to its counts. Several blocks go side by side, so that
/// runs of one code do not wait on one counter.
inline void count_in_memory(const BlockRow row, Index top, Index bottom, std::uint8_t* counts) {
  for (Index block = 0; block < row.blocks; block += 4) {
    with_constant<4>(row.blocks - block, [&](auto blocks) {
      constexpr int U = decltype(blocks)::value;
      for (Index y = top; y < bottom; ++y) {
        const std::int32_t* codes = row.codes + y * row.pitch + block * row.stride;
        for (Index x = 0; x < row.width; ++x) {
          UNROLL for (int u = 0; u < U; ++u)
              counts[(block + u) * row.bins + codes[u * row.stride + x]] += 1;
        }
      }
    });
  }
}

inline void count_codes(const BlockRow& block_row, std::uint8_t* __restrict carried,
                        std::uint8_t* __restrict scratch, std::uint8_t* __restrict counts) {
  const BlockRow row = block_row;  // Byte stores could alias the caller's copy.
  constexpr int wide = vector_bytes > 32 ? 32 : vector_bytes;
  if (row.bins <= 16) return count_in_registers<16, 1>(row, carried, scratch, counts);
  if (row.bins <= 32) return count_in_registers<wide, 32 / wide>(row, carried, scratch, counts);
  if (row.bins <= 64) return count_in_registers<wide, 64 / wide>(row, carried, scratch, counts);
  const Index size = row.blocks * row.bins;
  __builtin_memset(counts, 0, size);
  count_in_memory(row, row.height - row.below, row.height, counts);
  for (Index i = 0; i < size; i += vector_bytes) {
    const auto lower = load(counts + i);
    if (row.above > 0) store(counts + i, lower + load(carried + i));
    store(carried + i, lower);
  }
  count_in_memory(row, row.above, row.height - row.below, counts);
}

inline Index compress(const std::uint8_t* counts, Index size, bool mostly_zero, std::uint32_t first,
                      std::uint32_t* columns, float* values) {
  Index found = 0;
  if (!mostly_zero) {
    for (Index start = 0; start < size; start += 64) {
      std::uint64_t bits = nonzero_bits(counts + start);
      UNROLL for (Index i = 0; i < 64; i += 8, bits >>= 8) {
        pick_eight(counts + start + i, lookup.set_bits[bits & 255],
                   first + static_cast<std::uint32_t>(start + i), columns + found, values + found);
        found += __builtin_popcount(bits & 255);
      }
    }
    return found;
  }
  for (Index start = 0; start < size; start += 64) {
    std::uint64_t bits = nonzero_bits(counts + start);
    std::uint32_t* next = columns + found;
    found += __builtin_popcountll(bits);
    do {  // Writing eight, needed or not, is cheaper than a mispredicted branch.
      UNROLL for (int i = 0; i < 8; ++i, bits &= bits - 1) {
        *next++ = first + static_cast<std::uint32_t>(start + __builtin_ctzll(bits | 1ULL << 63));
      }
    } while (bits != 0);
  }
  _Pragma("GCC unroll 4") for (Index i = 0; i < found; ++i) values[i] = counts[columns[i] - first];
  return found;
}

}  // namespace
}  // namespace subspacenet::kernels
