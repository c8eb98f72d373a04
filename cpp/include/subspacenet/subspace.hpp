// The subspace solvers, which know nothing of images, and the settings that they share.
#pragma once

#include <cstdint>
#include <vector>

#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"

namespace subspacenet {

/// Which of a sample's d values are neighbours, for the smoothness penalty.
struct Neighbours {
  /// A row-major grid of any dimension, whose sides multiply to d. If it is empty and there is no
  /// graph, the grid is the images' own.
  std::vector<Index> grid;
  int channel_axis = -1;  ///< An axis of `grid` along which nothing is linked, or -1.

  /// Instead of a grid: a symmetric (d, d) matrix of non-negative weights, as sorted CSR.
  std::vector<std::int64_t> graph_offsets;
  std::vector<std::int32_t> graph_columns;
  std::vector<double> graph_weights;

  /// Empty, or (d). Values where it is zero are ignored, even NaN, and get zero loadings.
  std::vector<std::uint8_t> mask;
};

/// How each component is removed before the next is sought.
enum class Deflation : std::uint8_t {
  orthogonal,  ///< Project out the span of the components so far.
  paper        ///< X -= X W^T W, as published. It is no projection, and can repeat a component.
};

struct Etas {
  double sparsity = 0;    ///< eta1
  double smoothness = 0;  ///< eta2
};

struct Spectrum {
  std::vector<double> values;   ///< (count), descending.
  std::vector<double> vectors;  ///< (count, size), of unit length.
};

/// The largest eigenpairs of a symmetric positive semi-definite (size, size) matrix.
Spectrum leading_spectrum(const double* matrix, Index size, Index count, const Execution& run = {});

}  // namespace subspacenet
