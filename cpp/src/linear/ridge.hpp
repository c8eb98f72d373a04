// Ridge regression on a Gram matrix, whose leave-one-out scores come in closed form.
#pragma once

#include <cstdint>
#include <vector>

#include "subspace/matrix.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

/// Rows whose class is known, and their weights.
struct Targets {
  std::vector<std::int32_t> labels;
  Index classes;
  Vector weights;

  [[nodiscard]] Targets select(const std::vector<Index>& rows) const;
  [[nodiscard]] Vector class_sizes() const;
};

struct RidgeFit {
  Matrix coefficients;  ///< (classes, rows)
  Vector bias;
  Matrix held_out;  ///< (probes, classes): each probe's scores from a fit without it.
};

/// The rows' mean squared distance from their mean.
double spread_of(const Matrix& gram);

/// Fits +1 for each row's class and -1 for the others. `gram` has a spread of 1.
RidgeFit fit_ridge(Matrix gram, const Targets& targets, const std::vector<Index>& probes,
                   const Execution& run);

}  // namespace subspacenet
