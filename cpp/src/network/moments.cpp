#include "network/moments.hpp"

#include <algorithm>
#include <numeric>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {

using kernels::max_left_lags;
using kernels::max_right_lags;

PatchMoments::PatchMoments(const Layout& layout, Shape patch, Index capacity)
    : layout_(layout), patch_(patch), capacity_(capacity), lanes_(kernels::active().lanes) {
  const Size size = layout.size;
  for (Index y = 0; y <= size.height; ++y) {
    if (y < patch.height || y > size.height - patch.height) edges_.push_back(y);
  }
  // Vectors that lie inside every window share one strip.
  const Index vectors = divide_up(size.width, lanes_);
  const Index first_inner = divide_up(patch.width - 1, lanes_);
  const Index merged =
      std::max<Index>(0, (size.width - patch.width + 1) / lanes_ - first_inner - 1);
  strips_ = vectors - merged;
  positions_.resize((length(edges_) - 1) * strips_);
  for (Index sample = 0; sample < capacity; ++sample) {
    for (Index band = 0; band + 1 < length(edges_); ++band) {
      for (Index y = edges_[band]; y < edges_[band + 1]; ++y) {
        for (Index v = 0; v < vectors; ++v) {
          const Index strip = v <= first_inner ? v : std::max(first_inner, v - merged);
          positions_[band * strips_ + strip].push_back(sample * patch.channels * layout.stride +
                                                       y * layout.pitch + v * lanes_);
        }
      }
    }
  }
  const auto list = [&](Lags& lags, Index from, Index to, Index unit) {
    for (Index channel = 0; channel < patch.channels; ++channel) {
      for (Index step = from; step < to; ++step) {
        lags.offsets.push_back(channel * layout.stride + step * unit);
        lags.steps.push_back(step);
        lags.channels.push_back(channel);
      }
    }
  };
  list(left_, 0, patch.height, -layout.pitch);
  list(right_, patch.height == 1 ? 0 : 1 - patch.width, patch.width, 1);
}

Index PatchMoments::cell_storage() const {
  return Index{max_left_lags} * max_right_lags * length(edges_) * strips_ * lanes_;
}

// Tiles of lags add to separate entries, so the threads can share them when there is only one
// batch.
void PatchMoments::add(const float* samples, Index count, double* result,
                       const Execution& run) const {
  const Index tiles = divide_up(length(left_.offsets), max_left_lags) *
                      divide_up(length(right_.offsets), max_right_lags);
  PerThread<AlignedVector<double>> storage(run);
  parallel_for(tiles + 1, run, [&](const Task& task) {
    double* cells = storage.get(task, cell_storage()).data();
    task.index < tiles ? add_second(task.index, samples, count, cells, result)
                       : add_first(samples, count, cells, result);
  });
}

// Each lag has a table with a row for each edge. Row 0 stays zero, and row b + 1 gets band b.
void PatchMoments::sum_cells(const float* samples, Index count, const Index* left, Index lefts,
                             const Index* right, Index rights, double* cells) const {
  for (Index cell = 0; cell < length(positions_); ++cell) {
    const std::vector<Index>& positions = positions_[cell];
    kernels::active().lag_sums(samples, positions.data(), length(positions) / capacity_ * count,
                               left, static_cast<int>(lefts), right, static_cast<int>(rights),
                               cells + (strips_ + cell) * lanes_,
                               length(edges_) * strips_ * lanes_);
  }
}

/// Calls `use(y, x, sum)` with one lag's sum over the window of each patch position (y, x).
template <class Use>
void PatchMoments::for_each_window(double* cells, Index first_row, Use use) const {
  const Index row = strips_ * lanes_;
  const Index bands = length(edges_) - 1;
  for (Index band = 2; band <= bands; ++band) {
    kernels::active().add_scaled(cells + (band - 1) * row, 1, row, cells + band * row);
  }
  const Index padding = round_up(layout_.size.width, lanes_) - layout_.size.width;
  const Index columns = row - padding - patch_.width + 1;
  for (Index y = first_row; y < patch_.height; ++y) {
    const double* above = cells + y * row;
    const double* below = cells + (bands - (patch_.height - 1 - y)) * row;
    double sum =
        std::transform_reduce(below, below + columns, above, 0.0, std::plus<>(), std::minus<>());
    use(y, 0, sum);
    for (Index x = 1; x < patch_.width; ++x) {
      sum += (below[columns + x - 1] - above[columns + x - 1]) - (below[x - 1] - above[x - 1]);
      use(y, x, sum);
    }
  }
}

void PatchMoments::add_first(const float* samples, Index count, double* cells,
                             double* result) const {
  const Size windows{layout_.size.height - patch_.height + 1,
                     layout_.size.width - patch_.width + 1};
  result[0] += static_cast<double>(count * windows.area());
  for (Index channel = 0; channel < patch_.channels; ++channel) {
    const Index offset = channel * layout_.stride;
    sum_cells(samples, count, nullptr, 0, &offset, 1, cells);
    for_each_window(cells, 0, [&](Index y, Index x, double sum) {
      result[1 + (y * patch_.width + x) * patch_.channels + channel] += sum;
    });
  }
}

void PatchMoments::add_second(Index tile, const float* samples, Index count, double* cells,
                              double* result) const {
  // Tiles are evenly filled, as one with a single lag on a side would wait on its loads.
  const auto cut = [](const Lags& lags, Index most, Index part) {
    const Index size = length(lags.offsets);
    const Index parts = divide_up(size, most);
    return std::pair(part * size / parts, (part + 1) * size / parts);
  };
  const Index across = divide_up(length(right_.offsets), max_right_lags);
  const auto [i0, i1] = cut(left_, max_left_lags, tile / across);
  const auto [j0, j1] = cut(right_, max_right_lags, tile % across);
  sum_cells(samples, count, &left_.offsets[i0], i1 - i0, &right_.offsets[j0], j1 - j0, cells);

  const Index entries = patch_.values();
  double* products = result + 1 + entries;
  for (Index i = i0; i < i1; ++i) {
    for (Index j = j0; j < j1; ++j) {
      const Index up = left_.steps[i];
      const Index side = right_.steps[j];
      const Index from = left_.channels[i];
      const Index to = right_.channels[j];
      double* table =
          cells + ((i - i0) * max_right_lags + j - j0) * length(edges_) * strips_ * lanes_;
      for_each_window(table, up, [&](Index y, Index x, double sum) {
        const Index a = ((y - up) * patch_.width + x) * patch_.channels + from;
        const Index b = (y * patch_.width + x + side) * patch_.channels + to;
        if (x + side >= 0 && x + side < patch_.width && a <= b) products[a * entries + b] += sum;
      });
    }
  }
}

}  // namespace subspacenet
