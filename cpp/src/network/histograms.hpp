// From a map of codes to the sparse histograms of its blocks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/kernels.hpp"
#include "network/planes.hpp"
#include "subspacenet/network.hpp"

namespace subspacenet {

/// Where an encoder's blocks lie in a map.
struct BlockGrid {
  struct Cell {
    Index top, left;
    Size size;
  };
  Size block, stride, count;  ///< The regular grid, which a pyramid leaves empty.
  std::vector<Cell> cells;    ///< The pyramid's.
  Index bins;
  Normalization normalization;
  float scale;  ///< Of each count.

  /// For maps of this size, which under a pyramid need not be the network's own.
  BlockGrid(const Network& network, Size map);
  [[nodiscard]] Index blocks() const { return count.area() + static_cast<Index>(cells.size()); }
  [[nodiscard]] Index features() const { return blocks() * bins; }
  [[nodiscard]] Index most_entries() const;
};

/// A growing list of sparse entries. Columns wrap around at 2^32.
struct Entries {
  AlignedVector<std::uint32_t> columns;
  AlignedVector<float> values;
  Index size = 0;

  void make_room(Index more);
};

/// Counts a grid a run of blocks at a time, in the vector kernels.
template <class Count>
class GridCounter {
 public:
  GridCounter(const BlockGrid& grid, Index pitch, kernels::Counting<Count> kernel);

  [[nodiscard]] Index blocks_at_once() const { return blocks_at_once_; }
  /// Appends the run that starts with block (y, x), at `corner`. Rows must come in order.
  void append(const std::int32_t* corner, Index y, Index x, Index first, Entries& out);

 private:
  const BlockGrid& grid_;
  Index pitch_;
  kernels::Counting<Count> kernel_;
  bool by_columns_;
  Index blocks_at_once_;
  Index shared_rows_;  ///< Of a row of blocks with the next, if counting them once is worth it.
  AlignedVector<Count> counts_, scratch_;
  AlignedVector<Count> carried_;  ///< The shared rows' counts, for each run in a row.
};

/// One thread's counters.
class Histograms {
 public:
  Histograms(const BlockGrid& grid, Index pitch);

  /// Appends the map's non-zero counts, with columns from `first` on.
  void append(const std::int32_t* codes, Index first, const Execution& run, Entries& out);

 private:
  [[nodiscard]] bool sorts(Size block) const;
  void append_words(const std::int32_t* block, Size size, Index first, Entries& out);
  void append_sorted(const std::int32_t* block, Size size, Index first, Entries& out);

  const BlockGrid& grid_;
  Index pitch_;
  Index work_ = 0;  ///< Codes counted since the last checkpoint.
  std::optional<GridCounter<std::uint8_t>> small_;
  std::optional<GridCounter<std::uint16_t>> large_;
  std::vector<std::int32_t> words_, sorted_;
};

}  // namespace subspacenet
