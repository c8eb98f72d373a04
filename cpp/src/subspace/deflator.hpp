// Takes finished components out of the data, without rewriting the data.
#pragma once

#include "subspace/matrix.hpp"
#include "subspacenet/subspace.hpp"

namespace subspacenet {

/// Deflated data is X P, where P = I - B^T M B has a row of B for each finished component.
class Deflator {
 public:
  Deflator(Deflation kind, Index most, Index size) : kind_(kind), basis_(most, size) {}

  void remove(const Vector& w);

  /// B
  [[nodiscard]] MatrixView basis() const { return basis_.topRows(mix_.rows()); }
  /// M B w: how much of each row of B is taken from w.
  [[nodiscard]] Vector removed_from(const Vector& w) const { return mix_ * times(basis(), w); }
  /// P w
  [[nodiscard]] Vector apply(Vector w) const;
  /// P^T v, given B v.
  [[nodiscard]] Vector apply_transposed(Vector v, const Vector& along_basis) const;

 private:
  Deflation kind_;
  Matrix basis_, mix_, overlaps_;
};

/// Gram-Schmidt, in order. A row that adds nothing to the span becomes zero.
Matrix orthonormal_basis(const Matrix& rows);

}  // namespace subspacenet
