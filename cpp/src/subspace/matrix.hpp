// Dense types, and the products that are worth taking to the vector kernels.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "subspacenet/image.hpp"

namespace subspacenet {

using Vector = Eigen::VectorXd;
/// Row-major, like every buffer of the API. A set of vectors is a matrix with one in each row.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<const Matrix>;

/// Views row-major values, and copies them out again.
inline MatrixView rows_of(const std::vector<double>& values, Index columns) {
  return Eigen::Map<const Matrix>(values.data(), static_cast<Index>(values.size()) / columns,
                                  columns);
}
template <class Dense>
std::vector<double> flatten(const Dense& dense) {
  return {dense.data(), dense.data() + dense.size()};
}

/// rows * x
Vector times(const MatrixView& rows, const Vector& x);
/// sum += rows^T * weights
void add_rows(const MatrixView& rows, const Vector& weights, Vector& sum);
/// Removes from `x` its part in the span of the orthonormal `rows`.
void orthogonalize(const MatrixView& rows, Vector& x);

/// Makes the first large entry of each row positive. "The largest entry" would not do: an
/// antisymmetric filter has two, and rounding would choose between them.
void fix_signs(Matrix& rows);

}  // namespace subspacenet
