// Finding the nearest rows of a gallery.
#include <algorithm>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "linear/sparse_check.hpp"
#include "matching/checks.hpp"
#include "subspacenet/matching.hpp"

namespace subspacenet {
namespace {

void check_metric(Pairing metric) {
  require(metric == Pairing::cosine || metric == Pairing::chi_square,
          "The metric must be the cosine or chi-square.");
}

/// That the arrays are as long as the offsets say. `check_sparse` reads what is in them.
void check_lengths(const SparseRows& x, Index width) {
  require(x.rows > 0 && x.width == width && x.offsets.size() - 1 == x.rows &&
              x.offsets[x.rows] == x.columns.size() && x.columns.size() == x.values.size(),
          "The gallery or the whitening does not fit the network.");
}

void check_sizes(const Matcher& matcher) {
  check_metric(matcher.metric);
  Index width = matcher.network.feature_count();
  if (matcher.whitening) {
    const auto& [samples, weights, offset] = *matcher.whitening;
    check_lengths(samples, width);
    width = length(offset);
    require(width > 0 && length(weights) == width * samples.rows,
            "The whitening's weights do not fit its samples.");
  }
  check_lengths(matcher.gallery, width);
}

SparseRows whitened(const SparseView& x, const Whitening& whitening, const Execution& run) {
  const Index width = length(whitening.offset);
  const Buffer<double> scores =
      project_on_sums(x, whitening.samples.view(), whitening.weights.data(), width, run);
  SparseRows out{x.rows,
                 width,
                 Buffer<std::int64_t>(x.rows + 1),
                 Buffer<std::int32_t>(scores.size()),
                 {},
                 Buffer<float>(scores.size())};
  for (Index row = 0; row <= x.rows; ++row) out.offsets[row] = row * width;
  for (Index i = 0; i < scores.size(); ++i) {
    out.columns[i] = static_cast<std::int32_t>(i % width);
    out.values[i] = static_cast<float>(scores[i] - whitening.offset[i % width]);
  }
  return out;
}

}  // namespace

void check_matcher(const Matcher& matcher) {
  check_sizes(matcher);
  if (matcher.whitening) check_sparse(matcher.whitening->samples.view(), true, {});
  check_sparse(matcher.gallery.view(), matcher.metric != Pairing::chi_square, {});
  const auto& [names, indices] = matcher.labels;
  const auto named = [count = length(names)](Index label) { return label >= 0 && label < count; };
  require(
      length(indices) == matcher.gallery.rows && std::all_of(indices.begin(), indices.end(), named),
      "The gallery does not fit its labels.");
}

Nearest nearest_rows(const SparseView& probes, const SparseView& gallery, Pairing metric,
                     Index count, const Execution& run) {
  check_metric(metric);
  require(count > 0 && count <= gallery.rows, "n_neighbors is ", count, ", but the gallery has ",
          gallery.rows, " images.");
  const Buffer<double> all = pairwise(probes, gallery, metric, run);
  Nearest nearest{std::vector<double>(probes.rows * count),
                  std::vector<Index>(probes.rows * count)};
  const std::vector<Index> every_row = range(0, gallery.rows);
  share_out(probes.rows, gallery.rows, 1, progress_held_at(run, 1), [&](Index top, Index rows) {
    for (Index i = top; i < top + rows; ++i) {
      const double* distances = &all[i * gallery.rows];
      Index* found = &nearest.rows[i * count];
      std::partial_sort_copy(every_row.begin(), every_row.end(), found, found + count,
                             [=](Index a, Index b) {
                               return std::pair(distances[a], a) < std::pair(distances[b], b);
                             });
      for (Index k = 0; k < count; ++k) nearest.distances[i * count + k] = distances[found[k]];
    }
  });
  return nearest;
}

Nearest Matcher::nearest(const ImageView& images, Index count, const Execution& run) const {
  check_sizes(*this);
  check_images(images);
  const Index batch = std::max<Index>(16, (1 << 23) / (gallery.rows + network.feature_count()));
  Nearest all;
  for (Index first = 0; first < images.count; first += batch) {
    const Execution step = progress_held_at(run, share_of(first, images.count));
    SparseRows probes =
        network.transform(images.slice(first, std::min(batch, images.count - first)), step);
    if (whitening) probes = whitened(probes.view(), *whitening, step);
    const Nearest some = nearest_rows(probes.view(), gallery.view(), metric, count, step);
    all.distances.insert(all.distances.end(), some.distances.begin(), some.distances.end());
    all.rows.insert(all.rows.end(), some.rows.begin(), some.rows.end());
  }
  return all;
}

}  // namespace subspacenet
