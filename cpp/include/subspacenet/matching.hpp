// Comparing sparse features, row by row.
#pragma once

#include <cstdint>

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

enum class Pairing : std::uint8_t {
  product,    ///< The sum of x y.
  cosine,     ///< One minus the cosine. It is 1 for a row of zeros.
  chi_square  ///< The sum of (x - y)^2 / (x + y), for values that are not negative.
};

/// Returns (a.rows, b.rows) results.
Buffer<double> pairwise(const SparseView& a, const SparseView& b, Pairing pairing,
                        const Execution& run = {});

/// Returns the (x.rows, count) products of `x` with weighted sums of `samples`, which is how
/// components of wide features are kept. `weights` is (count, samples.rows).
Buffer<double> project_on_sums(const SparseView& x, const SparseView& samples,
                               const double* weights, Index count, const Execution& run = {});

}  // namespace subspacenet
