#include "subspace/principal.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "subspace/eigenvectors.hpp"

namespace subspacenet {

Matrix principal_components(const SampleMatrix& samples, Index count, const Execution& run) {
  const Index rows = samples.rows();
  const Index columns = samples.columns();
  const auto too_many = [&](const char* bound, Index rank) {
    fail("n_components=", count, " is more than the rank of the centred data, which is ", bound,
         rank, " (n_samples=", rows, ", n_features=", columns, ").");
  };
  if (count > std::min(rows - 1, columns)) too_many("at most ", std::min(rows - 1, columns));
  const auto combine = [&](const Vector& weights) {
    Vector sum = Vector::Zero(columns);
    samples.accumulate(weights, sum, run);
    return sum;
  };
  const auto scatter = [&](const Vector& w) { return combine(samples.project(w, run)); };
  // With few samples their Gram matrix is cheaper than the passes that it replaces.
  const bool by_samples = rows <= std::min(columns, 60 * count + 400);
  const Eigenpairs pairs = by_samples ? leading_eigenpairs(samples.gram(run), count, run)
                                      : leading_eigenpairs(scatter, columns, count, run);
  const double noise =
      1e-13 * pairs.values[0] + 1e-26 * static_cast<double>(rows) * samples.mean().squaredNorm();
  const Index rank = (pairs.values.array() > noise).count();
  if (rank < count) too_many("", rank);
  // One more product leaves exact zeros at constant values, whichever way the pairs were found.
  Matrix components(count, columns);
  for (Index k = 0; k < count; ++k) {
    const Vector vector = pairs.vectors.row(k);
    components.row(k) = (by_samples ? combine(vector) : scatter(vector)).stableNormalized();
  }
  return components;
}

}  // namespace subspacenet
