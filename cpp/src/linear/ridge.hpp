// Ridge regression on a Gram matrix, whose held-out scores come in closed form.
#pragma once

#include "linear/targets.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

struct RidgeFit {
  Matrix coefficients;  ///< (classes, rows)
  Vector bias;
  /// (rows, classes): each row's scores from a fit without its group. NaN if its whole class is in
  /// that group.
  Matrix held_out;
};

/// The rows' mean squared distance from their mean.
double spread_of(const Matrix& gram);

/// Fits +1 for each row's class and -1 for the others. `gram` has a spread of 1.
RidgeFit fit_ridge(Matrix gram, const Targets& targets, const Execution& run);

/// A class of few images gives its new ones lower scores than a class of many does, and would lose
/// them. So this stretches each class's scores about -1, the more the smaller it is.
void even_out(RidgeFit& fit, const Vector& class_sizes);

/// A fit without a group would have evened out smaller classes. This makes up for that in held-out
/// scores. Only the `distinct` rows count toward a size.
Matrix evened_without_groups(Matrix held_out, const Targets& targets,
                             const std::vector<Index>& distinct);

/// The same regression, with weights that are a sum of some other rows, the basis. It takes the
/// targets' rows in batches, and its coefficients are for the basis.
class BasisRidge {
 public:
  /// `gram` is that of the basis.
  BasisRidge(Matrix gram, const Targets& targets);
  /// Takes the (basis, batch) products with the rows from `first` on.
  void add(Index first, const Matrix& products, const Execution& run);
  [[nodiscard]] RidgeFit solve(const Execution& run) &&;

 private:
  const Targets& targets_;
  Matrix system_, class_sums_;
  Eigen::MatrixXf products_;  ///< (basis + 1, rows)
};

}  // namespace subspacenet
