#include "subspace/deflator.hpp"

namespace subspacenet {
namespace {

Vector new_direction(const MatrixView& basis, Vector w) {
  orthogonalize(basis, w);
  const double left = w.norm();
  return left > 1e-10 ? Vector(w / left) : Vector::Zero(w.size());
}

}  // namespace

void Deflator::remove(const Vector& w) {
  const Index count = mix_.rows() + 1;
  const Matrix identity = Matrix::Identity(count, count);
  if (kind_ == Deflation::orthogonal) {
    basis_.row(count - 1) = new_direction(basis(), w);
    mix_ = identity;
    return;
  }
  // P becomes P (I - W^T W), where W holds all the components so far.
  basis_.row(count - 1) = w;
  overlaps_.conservativeResize(count, count);
  overlaps_.row(count - 1) = overlaps_.col(count - 1) = times(basis_.topRows(count), w);
  mix_.conservativeResizeLike(Matrix::Zero(count, count));
  mix_ = identity + mix_ - (mix_ * overlaps_).eval();
}

Vector Deflator::apply(Vector w) const {
  add_rows(basis(), -removed_from(w), w);
  return w;
}

Vector Deflator::apply_transposed(Vector v, const Vector& along_basis) const {
  add_rows(basis(), -(mix_.transpose() * along_basis), v);
  return v;
}

Matrix orthonormal_basis(const Matrix& rows) {
  Matrix basis(rows.rows(), rows.cols());
  for (Index k = 0; k < rows.rows(); ++k)
    basis.row(k) = new_direction(basis.topRows(k), rows.row(k));
  return basis;
}

}  // namespace subspacenet
