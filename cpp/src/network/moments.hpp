// The first and second moments of all patches, from products of pixels at each lag.
//
// Entry (a, b) of the second moment is the sum of x[p] * x[p + b - a] over a window of the map
// that only shifts with a. So each of the 2k^2 lags is summed once, over the cells into which the
// windows' edges cut the map, and the k^4 / 2 entries are sums of cells.
#pragma once

#include <vector>

#include "network/planes.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

class PatchMoments {
 public:
  /// `patch` has the samples' channels. Up to `capacity` samples follow each other in memory.
  PatchMoments(const Layout& layout, Shape patch, Index capacity);

  /// The result is the count, the (p) sums, and the upper triangle of the (p, p) sums of
  /// products, with the p entries of a patch in the order row, column, channel.
  static Index result_size(Shape patch) { return 1 + patch.values() * (1 + patch.values()); }

  /// Adds the moments of `count` samples to `result`.
  void add(const float* samples, Index count, double* result, const Execution& run) const;

 private:
  /// Offsets from a cell's pixel: upward for the left factor, sideways for the right one.
  struct Lags {
    std::vector<Index> offsets, steps, channels;
  };

  [[nodiscard]] Index cell_storage() const;
  void add_first(const float* samples, Index count, double* cells, double* result) const;
  void add_second(Index tile, const float* samples, Index count, double* cells,
                  double* result) const;
  void sum_cells(const float* samples, Index count, const Index* left, Index lefts,
                 const Index* right, Index rights, double* cells) const;
  template <class Use>
  void for_each_window(double* cells, Index first_row, Use use) const;

  Layout layout_;
  Shape patch_;
  Index capacity_;
  Index lanes_;
  Index strips_;                               ///< Cells in a band, each one vector wide.
  std::vector<Index> edges_;                   ///< The rows at which bands start and end.
  std::vector<std::vector<Index>> positions_;  ///< (bands, strips): each cell's vectors.
  Lags left_, right_;
};

}  // namespace subspacenet
