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

/// The same regression, with weights that are a sum of some other rows, the basis. It takes the
/// targets' rows in batches, and its coefficients are for the basis.
class BasisRidge {
 public:
  /// `gram` is that of the basis.
  BasisRidge(Matrix gram, const Targets& targets, std::vector<Index> probes);
  /// Takes the (basis, batch) products with the rows from `first` on.
  void add(Index first, Matrix products, const Execution& run);
  [[nodiscard]] RidgeFit solve(const Execution& run) &&;

 private:
  const Targets& targets_;
  std::vector<Index> probes_;
  Matrix system_, class_sums_, probe_products_;
};

}  // namespace subspacenet
