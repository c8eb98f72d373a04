// Comparing sparse features, row by row, and finding the nearest in a gallery.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"
#include "subspacenet/linear.hpp"
#include "subspacenet/network.hpp"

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

/// For each probe, its nearest gallery rows. Of equals, the earlier row comes first.
struct Nearest {
  std::vector<double> distances;  ///< (probes, count), ascending.
  std::vector<Index> rows;        ///< (probes, count)
};

/// `metric` is the cosine or chi-square.
Nearest nearest_rows(const SparseView& probes, const SparseView& gallery, Pairing metric,
                     Index count, const Execution& run = {});

/// Whitened PCA: a row x becomes `weights` * `samples` * x - `offset`.
struct Whitening {
  SparseRows samples;
  std::vector<double> weights;  ///< (components, samples.rows)
  std::vector<double> offset;   ///< (components)
};

/// A gallery of labelled features, and the way from an image to such features.
struct Matcher {
  Network network;
  std::optional<Whitening> whitening;
  Pairing metric = Pairing::chi_square;
  SparseRows gallery;
  Labels labels;  ///< One for each row of the gallery.

  [[nodiscard]] Nearest nearest(const ImageView& images, Index count = 1,
                                const Execution& run = {}) const;
};

}  // namespace subspacenet
