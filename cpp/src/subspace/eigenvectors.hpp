// The leading eigenvectors of symmetric positive semi-definite matrices.
#pragma once

#include <functional>

#include "subspace/matrix.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

struct Eigenpairs {
  Vector values;   ///< Descending.
  Matrix vectors;  ///< One in each row.
};

Eigenpairs leading_eigenpairs(const MatrixView& matrix, Index count, const Execution& run);

/// The same for a matrix that is known only by its product with a vector.
Eigenpairs leading_eigenpairs(const std::function<Vector(const Vector&)>& multiply, Index size,
                              Index count, const Execution& run);

/// Rows that whiten a covariance, after `ridge` times its largest eigenvalue is added to it.
/// Directions whose variance is only float32 rounding are left out, as in a pseudo-inverse.
Matrix whitening(const Matrix& covariance, double ridge, const Execution& run);

/// The orthonormal rows that are closest to these: U V^T of their SVD.
Matrix nearest_orthonormal(const Matrix& rows);

}  // namespace subspacenet
