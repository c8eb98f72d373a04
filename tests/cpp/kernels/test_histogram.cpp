// Twins of kernels/histogram.hpp.
#include <algorithm>
#include <limits>

#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

/// Counts three rows of blocks, each of which shares `row.below` rows of codes with the next.
/// Codes are `lowest` or more.
template <class Count>
void check_blocks(decltype(Counting<Count>::count) kernel, BlockRow row, Index lowest = 0) {
  in_case({{"height", row.height},
           {"width", row.width},
           {"stride", row.stride},
           {"blocks", row.blocks},
           {"bins", row.bins},
           {"shared rows", row.below},
           {"by columns", row.by_columns}});
  constexpr Index block_rows = 3;
  const Index columns = (row.blocks - 1) * row.stride + row.width;
  const Index step = row.height - row.below;
  row.pitch = columns + pick(0, 2);
  const Index last = ((block_rows - 1) * step + row.height - 1) * row.pitch + columns;
  const auto codes = integers<std::int32_t>(last + (row.by_columns ? 7 : 0), lowest, row.bins - 1);

  const Index size = row.blocks * row.bins;
  const Index column_bins = row.by_columns ? (columns + 9) * std::max<Index>(row.bins, 16) : 0;
  auto carried = integers<Count>(std::max(size + 64, column_bins), 1, 9);
  auto scratch = carried;
  for (Index y = 0; y < block_rows; ++y) {
    row.codes = &codes[y * step * row.pitch];
    row.above = y > 0 ? row.below : 0;
    std::vector<Count> expected(size);
    for (Index block = 0; block < row.blocks; ++block) {
      for (Index i = 0; i < row.height; ++i) {
        for (Index j = 0; j < row.width; ++j) {
          ++expected[block * row.bins + row.codes[i * row.pitch + block * row.stride + j]];
        }
      }
    }
    std::vector<Count> counts(size + 64, 77);
    kernel(row, carried.data(), scratch.data(), counts.data());
    counts.resize(size);
    EXPECT_EQUAL(counts, expected);
  }
}

template <class Count>
void test_count(decltype(Counting<Count>::count) kernel) {
  struct Grid {
    Index height, width, stride, shared_rows;
  };
  const Grid grids[] = {{1, 1, 1, 0}, {1, 9, 4, 0}, {2, 1, 1, 1}, {3, 2, 5, 0},
                        {4, 4, 2, 2}, {7, 7, 4, 3}, {8, 3, 1, 1}, {15, 17, 17, 0}};
  for (const bool by_columns : {false, true}) {
    for (const Index bins : {1, 2, 8, 16, 32, 64, 128, 256}) {
      const auto row_of = [&](Grid grid, Index blocks) {
        return BlockRow{nullptr, 0,    grid.height, grid.width,       grid.stride,
                        blocks,  bins, 0,           grid.shared_rows, by_columns};
      };
      for (const Grid& grid : grids) {
        for (const Index blocks : {1, 2, 3, 4, 5, 9})
          check_blocks<Count>(kernel, row_of(grid, blocks));
      }
      // With only one code, a count is the largest that fits, and running totals wrap around.
      const Index widest = std::numeric_limits<Count>::max() / 255;
      check_blocks<Count>(kernel, row_of({255, widest, widest / 8 + 1, 100}, 2), bins - 1);
    }
  }
}
TWIN(count_8.count, test_count<std::uint8_t>);
TWIN(count_16.count, test_count<std::uint16_t>);

template <class Count>
void test_compress(decltype(Counting<Count>::compress) kernel) {
  for (const Index size : sizes) {
    for (const Index percent : {0, 5, 50, 100}) {
      for (const bool mostly_zero : {false, true}) {  // Only a hint, so it may be wrong.
        in_case({{"size", size}, {"percent positive", percent}, {"mostly zero", mostly_zero}});
        const auto first = static_cast<std::uint32_t>(pick(0, 4'000'000'000));
        std::vector<Count> counts(size + 64);
        std::vector<std::uint32_t> expected_columns;
        std::vector<float> expected_values;
        for (Index i = 0; i < size; ++i) {
          if (pick(0, 99) >= percent) continue;
          // The shift gives 16-bit counts whose low byte is zero.
          counts[i] = static_cast<Count>(pick(1, 255) << pick(0, 8 * sizeof(Count) - 8));
          expected_columns.push_back(static_cast<std::uint32_t>(first + i));
          expected_values.push_back(counts[i]);
        }
        std::vector<std::uint32_t> columns(expected_columns.size() + 16);
        std::vector<float> values(columns.size());
        const Index found =
            kernel(counts.data(), size, mostly_zero, first, columns.data(), values.data());
        EXPECT_EQUAL(found, expected_columns.size());
        columns.resize(found);
        values.resize(found);
        EXPECT_EQUAL(columns, expected_columns);
        EXPECT_EQUAL(values, expected_values);
      }
    }
  }
}
TWIN(count_8.compress, test_compress<std::uint8_t>);
TWIN(count_16.compress, test_compress<std::uint16_t>);

}  // namespace
}  // namespace subspacenet::kernels
