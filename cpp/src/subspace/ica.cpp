#include "subspace/ica.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "subspace/eigenvectors.hpp"

namespace subspacenet {
namespace {

/// The mean of x (w . x)^3.
Vector mean_cubed(const Matrix& fourth, const Vector& w) {
  Vector pairs(fourth.rows());
  for (Index i = 0, pair = 0; i < w.size(); ++i) {
    for (Index j = 0; j <= i; ++j) pairs[pair++] = (i == j ? 1 : 2) * w[i] * w[j];
  }
  pairs = times(fourth, pairs);
  Vector result = Vector::Zero(w.size());
  for (Index i = 0, pair = 0; i < w.size(); ++i) {
    for (Index j = 0; j <= i; ++j, ++pair) {
      result[i] += pairs[pair] * w[j];
      if (j < i) result[j] += pairs[pair] * w[i];
    }
  }
  return result;
}

}  // namespace

Matrix unmixing(const Vector& variances, const Matrix& fourth, const Execution& run) {
  constexpr int most_rounds = 1000;
  const Index count = variances.size();
  const Vector whiten = variances.cwiseSqrt().cwiseInverse();
  const auto kurtosis_gradient = [&](const Vector& w) -> Vector {
    return whiten.cwiseProduct(mean_cubed(fourth, whiten.cwiseProduct(w))) - 3 * w;
  };
  // The principal axes themselves are a fixed point whenever the images have a symmetry.
  Matrix rows =
      Matrix::Identity(count, count) + Matrix::NullaryExpr(count, count, [&](Index i, Index j) {
        return 0.3 * std::sin(static_cast<double>((1 + i * count + j) * (1 + j)));
      });
  rows = nearest_orthonormal(rows);
  for (int round = 0; round < most_rounds; ++round) {
    checkpoint(run);
    Matrix next(count, count);
    for (Index k = 0; k < count; ++k) next.row(k) = kurtosis_gradient(rows.row(k));
    const Matrix before = std::exchange(rows, nearest_orthonormal(next));
    if (1 - rows.cwiseProduct(before).rowwise().sum().cwiseAbs().minCoeff() < 1e-12) break;
  }
  Vector kurtosis(count);
  for (Index k = 0; k < count; ++k)
    kurtosis[k] = std::abs(rows.row(k).dot(kurtosis_gradient(rows.row(k))));
  std::vector<Index> order = range(0, count);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return kurtosis[a] > kurtosis[b]; });
  Matrix sorted(count, count);
  for (Index k = 0; k < count; ++k) sorted.row(k) = rows.row(order[k]) * whiten.asDiagonal();
  return sorted;
}

}  // namespace subspacenet
