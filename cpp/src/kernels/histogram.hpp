// Histograms of blocks in 8-bit or 16-bit counts, and their compression to sparse rows.
#pragma once

#include "kernels/simd.hpp"

namespace subspacenet::kernels {
namespace {

/// The most bins that are counted in registers.
constexpr int register_bins = vector_bytes > 32 ? max_column_bins : 64;

struct Lookup {
  /// Row c is the histogram of the one code c.
  alignas(64) std::uint8_t one_hot[register_bins][register_bins] = {};
  std::uint8_t set_bits[256][8] = {};  ///< Row m lists the positions of m's set bits.

  constexpr Lookup() {
    for (int code = 0; code < register_bins; ++code) one_hot[code][code] = 1;
    for (int mask = 0; mask < 256; ++mask) {
      for (int bit = 0, found = 0; bit < 8; ++bit) {
        if ((mask >> bit & 1) != 0) set_bits[mask][found++] = static_cast<std::uint8_t>(bit);
      }
    }
  }
};
constexpr Lookup lookup;

/// Columns of under 256 codes are counted once, as bytes in registers. A block is the difference of
/// two running totals of them, which may wrap around.
template <int Bins, class Count>
void count_in_registers(const BlockRow row, std::uint8_t* carried, Count* totals, Count* counts) {
  constexpr int B = Bins < vector_bytes ? Bins : vector_bytes;
  constexpr int N = Bins / B;
  constexpr int U = 8 / N;
  using Bytes = Vector<std::uint8_t, B>;
  constexpr int parts = sizeof(Count);  // Vectors of counts for each one of bytes.
  const Index used = (row.blocks - 1) * row.stride + row.width;
  Vector<Count, B> total[N * parts] = {};
  __builtin_memset(totals, 0, sizeof(total));
  for (Index x = 0; x < used; x += U) {
    Bytes sums[U][N] = {};
    const std::int32_t* codes = row.codes + x + row.height * row.pitch;
    const auto add_rows_upward = [&](Index rows) {
      for (; rows > 0; --rows) {
        codes -= row.pitch;
        UNROLL for (int u = 0; u < U; ++u) {
          UNROLL for (int n = 0; n < N; ++n) sums[u][n] +=
              load<B>(lookup.one_hot[codes[u]] + n * B);
        }
      }
    };
    add_rows_upward(row.below);
    UNROLL for (int u = 0; u < U; ++u) {
      UNROLL for (int n = 0; n < N; ++n) {
        std::uint8_t* place = carried + (x + u) * Bins + n * B;
        const Bytes from_above = load<B>(place);
        store(place, sums[u][n]);
        if (row.above > 0) sums[u][n] += from_above;
      }
    }
    add_rows_upward(row.height - row.above - row.below);
    UNROLL for (int u = 0; u < U; ++u) {
      UNROLL for (int n = 0; n < N; ++n) {
        Vector<Count, B> column[parts];
        const auto wide = __builtin_convertvector(sums[u][n], Vector<Count, B * parts>);
        __builtin_memcpy(column, &wide, sizeof(wide));
        UNROLL for (int i = 0; i < parts; ++i) {
          store(totals + (x + u + 1) * Bins + n * B + i * B / parts,
                total[n * parts + i] += column[i]);
        }
      }
    }
  }
  for (Index block = 0; block < row.blocks; ++block) {
    const Count* left = totals + block * row.stride * Bins;
    UNROLL for (Index i = 0; i < Bins; i += B / parts) {
      store(counts + block * row.bins + i,
            load<B>(left + row.width * Bins + i) - load<B>(left + i));
    }
  }
}

/// Adds rows [top, bottom) of each block to its counts. Several blocks go side by side, so that
/// runs of one code do not wait on one counter.
template <class Count>
void count_in_memory(const BlockRow row, Index top, Index bottom, Count* counts) {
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

template <class Count>
void count_codes(const BlockRow& block_row, Count* __restrict carried, Count* __restrict scratch,
                 Count* __restrict counts) {
  const BlockRow row = block_row;  // Byte stores could alias the caller's copy.
  if (row.by_columns && row.bins <= register_bins) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(carried);
    if (row.bins <= 16) return count_in_registers<16>(row, bytes, scratch, counts);
    if (row.bins <= 32) return count_in_registers<32>(row, bytes, scratch, counts);
    if (row.bins <= 64) return count_in_registers<64>(row, bytes, scratch, counts);
    return count_in_registers<register_bins>(row, bytes, scratch, counts);
  }
  const Index size = row.blocks * row.bins;
  __builtin_memset(counts, 0, size * sizeof(Count));
  count_in_memory(row, row.height - row.below, row.height, counts);
  for (Index i = 0; i < size; i += lanes_of<Count>) {
    const auto lower = load(counts + i);
    if (row.above > 0) store(counts + i, lower + load(carried + i));
    store(carried + i, lower);
  }
  count_in_memory(row, row.above, row.height - row.below, counts);
}

template <class Count>
Index compress(const Count* counts, Index size, bool mostly_zero, std::uint32_t first,
               std::uint32_t* columns, float* values) {
  Index found = 0;
  if (!mostly_zero) {
#ifdef __AVX512F__
    auto places =
        Vector<std::uint32_t>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + first;
    _Pragma("GCC unroll 4") for (Index start = 0; start < size; start += lanes, places += lanes) {
      found += pick_positive(counts + start, places, columns + found, values + found);
    }
#else
    for (Index start = 0; start < size; start += 64) {
      std::uint64_t bits = nonzero_bits(counts + start);
      UNROLL for (Index i = 0; i < 64; i += 8, bits >>= 8) {
        pick_eight(counts + start + i, lookup.set_bits[bits & 255],
                   first + static_cast<std::uint32_t>(start + i), columns + found, values + found);
        found += __builtin_popcount(bits & 255);
      }
    }
#endif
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
