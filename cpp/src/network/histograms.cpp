#include "network/histograms.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "network/normalize.hpp"

namespace subspacenet {
namespace {

constexpr Index slack = 64;  // What the kernels may write past the end.

Index stride_of(Index block, double overlap) {
  // Halves round up, also where 1 - overlap falls a hair short in binary.
  return std::max<Index>(1, std::lround((1 - overlap) * static_cast<double>(block) + 1e-9));
}

constexpr Index most_columns = 2048;  // Whose bins are kept at once.

/// Columns of one code, as in a signal, would save nothing.
bool suits_columns(const BlockGrid& grid) {
  return grid.bins <= kernels::max_column_bins && grid.block.height < 256 &&
         grid.block.height > 1 && grid.block.width <= most_columns;
}

Index blocks_in_a_run(const BlockGrid& grid) {
  Index blocks = 8192 / std::max<Index>(grid.bins, 64);
  if (suits_columns(grid))
    blocks = std::min(blocks, (most_columns - grid.block.width) / grid.stride.width + 1);
  return std::clamp<Index>(blocks, 1, grid.count.width);
}

Index rows_worth_sharing(const BlockGrid& grid) {
  const Index rows = grid.block.height - grid.stride.height;
  const bool repays_copy = 32 * rows * grid.block.width >= grid.bins;
  return rows <= grid.stride.height && repays_copy && grid.count.height > 1 ? rows : 0;
}

}  // namespace

BlockGrid::BlockGrid(const Network& network, Size map)
    : bins(Index{1} << network.stages.back().count() / network.views),
      normalization(network.encoder.normalization),
      scale(static_cast<float>(static_cast<double>(network.input.size().area()) /
                               static_cast<double>(map.area()))) {
  const Encoder& encoder = network.encoder;
  if (encoder.pyramid.empty()) {
    block = encoder.block;
    stride = {stride_of(block.height, encoder.overlap), stride_of(block.width, encoder.overlap)};
    count = {(map.height - block.height) / stride.height + 1,
             (map.width - block.width) / stride.width + 1};
  }
  for (const Index across : encoder.pyramid) {
    const Index down = map.height == 1 ? 1 : across;
    for (Index i = 0; i < down * across; ++i) {
      const auto edges = [](Index part, Index parts, Index side) {
        return std::pair(part * side / parts, (part + 1) * side / parts);
      };
      const auto [top, bottom] = edges(i / across, down, map.height);
      const auto [left, right] = edges(i % across, across, map.width);
      cells.push_back({top, left, {bottom - top, right - left}});
    }
  }
}

// A block has no more distinct codes than pixels.
Index BlockGrid::most_entries() const {
  Index entries = count.area() * std::min(bins, block.area());
  for (const Cell& cell : cells) entries += std::min(bins, cell.size.area());
  return entries;
}

void Entries::make_room(Index more) {
  const Index needed = size + more + slack;
  if (needed <= length(values)) return;
  columns.resize(needed + size / 2);
  values.resize(columns.size());
}

template <class Count>
GridCounter<Count>::GridCounter(const BlockGrid& grid, Index pitch, kernels::Counting<Count> kernel)
    : grid_(grid),
      pitch_(pitch),
      kernel_(kernel),
      by_columns_(suits_columns(grid)),
      blocks_at_once_(blocks_in_a_run(grid)),
      shared_rows_(rows_worth_sharing(grid)),
      counts_(blocks_at_once_ * grid.bins + slack) {
  const Index columns = (blocks_at_once_ - 1) * grid.stride.width + grid.block.width;
  const Index column_bins = by_columns_ ? std::max<Index>(grid.bins, 16) : 0;
  scratch_.resize(round_up(std::max((columns + 9) * column_bins, length(counts_)), 64));
  carried_.resize(length(scratch_) *
                  (shared_rows_ > 0 ? divide_up(grid.count.width, blocks_at_once_) : 1));
}

template <class Count>
void GridCounter<Count>::append(const std::int32_t* corner, Index y, Index x, Index first,
                                Entries& out) {
  const Index blocks = std::min(blocks_at_once_, grid_.count.width - x);
  const Index size = blocks * grid_.bins;
  kernel_.count({corner, pitch_, grid_.block.height, grid_.block.width, grid_.stride.width, blocks,
                 grid_.bins, y > 0 ? shared_rows_ : 0, shared_rows_, by_columns_},
                &carried_[shared_rows_ > 0 ? x / blocks_at_once_ * length(scratch_) : 0],
                scratch_.data(), counts_.data());
  std::fill_n(counts_.data() + size, slack, 0);
  out.size += kernel_.compress(counts_.data(), size, grid_.bins > 8 * grid_.block.area(),
                               static_cast<std::uint32_t>(first), &out.columns[out.size],
                               &out.values[out.size]);
}

Histograms::Histograms(const BlockGrid& grid, Index pitch) : grid_(grid), pitch_(pitch) {
  const Index area = grid.block.area();
  // The kernels scan many counts at a time, so they beat sorting up to far more bins than words do.
  if (grid.count.area() == 0 || grid.bins > 128 * area) return;
  if (area < 1 << 8) {
    small_.emplace(grid, pitch, kernels::active().count_8);
  } else if (area < 1 << 16) {
    large_.emplace(grid, pitch, kernels::active().count_16);
  }
}

bool Histograms::sorts(Size block) const { return grid_.bins > 16 * block.area(); }

void Histograms::append(const std::int32_t* codes, Index first, const Execution& run,
                        Entries& out) {
  out.make_room(grid_.most_entries());
  const Index start = out.size;
  const auto spend = [&](Index work) {
    work_ += work;
    if (work_ < 1 << 18) return;
    work_ = 0;
    checkpoint(run);
  };
  const auto append_block = [&](const std::int32_t* corner, Size size, Index column) {
    sorts(size) ? append_sorted(corner, size, column, out)
                : append_words(corner, size, column, out);
    spend(size.area());
  };
  const Index step = small_ ? small_->blocks_at_once() : large_ ? large_->blocks_at_once() : 1;
  for (Index y = 0; y < grid_.count.height; ++y) {
    for (Index x = 0; x < grid_.count.width; x += step) {
      const std::int32_t* corner =
          codes + y * grid_.stride.height * pitch_ + x * grid_.stride.width;
      const Index column = first + (y * grid_.count.width + x) * grid_.bins;
      if (small_ || large_) {
        small_ ? small_->append(corner, y, x, column, out)
               : large_->append(corner, y, x, column, out);
        spend(step * grid_.block.area());
      } else {
        append_block(corner, grid_.block, column);
      }
    }
  }
  for (Index i = 0; i < length(grid_.cells); ++i) {
    const BlockGrid::Cell& cell = grid_.cells[i];
    append_block(codes + cell.top * pitch_ + cell.left, cell.size, first + i * grid_.bins);
  }
  normalize(grid_.normalization, grid_.scale, grid_.bins, &out.columns[start], &out.values[start],
            out.size - start);
}

void Histograms::append_words(const std::int32_t* block, Size size, Index first, Entries& out) {
  // Neighbours often share a code, and two sets of counters halve the wait for the last update.
  words_.resize(2 * grid_.bins);
  std::int32_t* even = words_.data();
  std::int32_t* odd = even + grid_.bins;
  for (Index y = 0; y < size.height; ++y, block += pitch_) {
    for (Index x = 1; x < size.width; x += 2) {
      ++even[block[x - 1]];
      ++odd[block[x]];
    }
    if (size.width % 2 != 0) ++even[block[size.width - 1]];
  }
  Index next = out.size;
  for (Index bin = 0, bins = grid_.bins; bin < bins; ++bin) {
    const std::int32_t count = even[bin] + odd[bin];
    out.columns[next] = static_cast<std::uint32_t>(first + bin);
    out.values[next] = static_cast<float>(count);
    next += static_cast<Index>(count != 0);
  }
  out.size = next;
  std::fill(words_.begin(), words_.end(), 0);
}

void Histograms::append_sorted(const std::int32_t* block, Size size, Index first, Entries& out) {
  sorted_.clear();
  for (Index y = 0; y < size.height; ++y, block += pitch_)
    sorted_.insert(sorted_.end(), block, block + size.width);
  std::sort(sorted_.begin(), sorted_.end());
  std::int32_t previous = -1;
  for (const std::int32_t code : sorted_) {
    if (code != previous) {
      out.columns[out.size] = static_cast<std::uint32_t>(first + code);
      out.values[out.size++] = 0;
    }
    ++out.values[out.size - 1];
    previous = code;
  }
}

}  // namespace subspacenet
