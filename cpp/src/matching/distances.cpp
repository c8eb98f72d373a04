#include "subspacenet/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "kernels/kernels.hpp"
#include "linear/products.hpp"
#include "linear/sparse_check.hpp"

namespace subspacenet {
namespace {

Index entries(const SparseView& x) { return x.offsets[x.rows] - x.offsets[0]; }

/// Whether both view one matrix. Its offsets may have been copied, to widen them.
bool same_matrix(const SparseView& a, const SparseView& b) {
  return a.values == b.values && a.columns == b.columns &&
         std::equal(a.offsets, a.offsets + a.rows + 1, b.offsets, b.offsets + b.rows + 1);
}

void check_pair(const SparseView& a, const SparseView& b, Pairing pairing, const Execution& run) {
  require(a.width == b.width, "The features have different widths: ", a.width, " and ", b.width,
          ".");
  for (const SparseView* x : {&a, &b}) check_sparse(*x, pairing != Pairing::chi_square, run);
}

/// What a distance needs of each row alone: its sum for chi-square, its length for the cosine.
std::vector<double> row_sizes(const SparseView& x, Pairing pairing, const Execution& run) {
  std::vector<double> sizes(x.rows);
  parallel_for(x.rows, run, [&](const Task& task) {
    const float* begin = x.values + x.offsets[task.index];
    const float* end = x.values + x.offsets[task.index + 1];
    const auto sum = [&](auto term) {
      return std::transform_reduce(begin, end, 0.0, std::plus(), term);
    };
    sizes[task.index] = pairing == Pairing::cosine ? std::sqrt(sum([](double v) { return v * v; }))
                                                   : sum([](double v) { return v; });
  });
  return sizes;
}

/// Walks some rows from left to right.
class Cursors {
 public:
  Cursors(const SparseView& x, Index first, Index count)
      : x_(x), first_(first), next_(x.offsets + first, x.offsets + first + count) {}

  [[nodiscard]] Index count() const { return length(next_); }
  /// The leftmost column that is still to come.
  [[nodiscard]] Index column() const {
    Index least = x_.width;
    for (Index i = 0; i < count(); ++i) {
      if (next_[i] < x_.offsets[first_ + i + 1])
        least = std::min<Index>(least, x_.columns[next_[i]]);
    }
    return least;
  }
  /// Returns row i's entries that are left of `column` and were not yet taken.
  std::pair<Index, Index> take(Index i, Index column) {
    const std::int32_t* from = x_.columns + next_[i];
    const std::int32_t* end = x_.columns + x_.offsets[first_ + i + 1];
    if (from != end) end = std::min(end, from + std::max<Index>(0, column - *from));
    const Index begin = next_[i];
    next_[i] = std::lower_bound(from, end, column) - x_.columns;
    return {begin, next_[i]};
  }

 private:
  const SparseView& x_;
  Index first_;
  std::vector<Index> next_;
};

/// Sums x y, or x y / (x + y), over the entries that each two rows share. A few rows of one side at
/// a time are spread into a dense panel, one in each vector lane, and the other's entries pick from
/// it.
void sparse_sums(const SparseView& a, const SparseView& b, bool harmonic, double* out,
                 const Execution& run) {
  constexpr Index most_lanes = 32;
  constexpr Index panel = 2048;  // Columns. The panel stays in the L2 cache.
  const bool swapped = a.rows < std::min(b.rows, most_lanes);  // Spreading costs more than picking.
  const SparseView& picking = swapped ? b : a;
  const SparseView& spread = swapped ? a : b;
  const auto gather = harmonic ? kernels::active().gather_harmonic : kernels::active().gather_rows;
  const Index across = divide_up(spread.rows, most_lanes);
  const Index shares = divide_up(thread_count(run), across);
  const Index band = std::min<Index>(512, divide_up(picking.rows, shares));
  // All tasks' panels have the same columns and lanes, so that equal rows get equal sums.
  const Index width = round_up(std::min(most_lanes, spread.rows), kernels::class_lanes);
  const Execution within = progress_muted(run);
  parallel_for(divide_up(picking.rows, band) * across, run, [&](const Task& task) {
    const Index top = task.index / across * band;
    const Index left = task.index % across * most_lanes;
    Cursors probes(picking, top, std::min(band, picking.rows - top));
    Cursors lanes(spread, left, std::min(most_lanes, spread.rows - left));
    AlignedVector<float> dense(panel * width);
    std::vector<double> sums(probes.count() * width);
    std::vector<std::int32_t> columns(panel);
    while (lanes.column() < spread.width) {
      checkpoint(within);
      const Index first = lanes.column() / panel * panel;
      std::fill(dense.begin(), dense.end(), 0.0F);
      for (Index j = 0; j < lanes.count(); ++j) {
        const auto [begin, end] = lanes.take(j, first + panel);
        for (Index e = begin; e < end; ++e)
          dense[(spread.columns[e] - first) * width + j] = spread.values[e];
      }
      for (Index i = 0; i < probes.count(); ++i) {
        probes.take(i, first);
        const auto [begin, end] = probes.take(i, first + panel);
        for (Index e = begin; e < end; ++e)
          columns[e - begin] = static_cast<std::int32_t>(picking.columns[e] - first);
        gather(columns.data(), picking.values + begin, end - begin, dense.data(), width,
               &sums[i * width]);
      }
    }
    for (Index i = top; i < top + probes.count(); ++i) {
      for (Index j = left; j < left + lanes.count(); ++j)
        out[swapped ? j * b.rows + i : i * b.rows + j] = sums[(i - top) * width + j - left];
    }
  });
}

Buffer<double> shared_sums(const SparseView& a, const SparseView& b, bool harmonic,
                           const Execution& run) {
  require_memory(8.0 * static_cast<double>(a.rows) * static_cast<double>(b.rows), "The output");
  Buffer<double> out(a.rows * b.rows);
  if (out.size() == 0) return out;
  const bool same = same_matrix(a, b);
  // A dense multiply-add costs a quarter of a sparse one, once enough rows share the spreading.
  const bool full = entries(a) / a.rows * (same ? 8 : 4) > a.width;
  if (!harmonic && full && std::min(a.rows, b.rows) >= 32) {
    const FeatureView left(a);
    const FeatureView right(b);
    dense_products(left, same ? left : right, out.data(), run);
  } else {
    sparse_sums(a, b, harmonic, out.data(), run);
  }
  return out;
}

/// x (weights samples)^T
void project_by_sums(const SparseView& x, const SparseView& samples, const MatrixView& weights,
                     double* out, const Execution& run) {
  const Index count = weights.rows();
  const LinearHead head = combine_rows(samples, weights, progress_between(run, 0, 0.5));
  parallel_for(x.rows, progress_between(run, 0.5, 1), [&](const Task& task) {
    std::vector<double> scores(padded_outputs(count));
    const Index begin = x.offsets[task.index];
    add_scores(x.columns + begin, x.values + begin, x.offsets[task.index + 1] - begin, head,
               scores.data());
    std::copy_n(scores.begin(), count, out + task.index * count);
  });
}

/// (x samples^T) weights^T, in batches of rows that bound the first product.
void project_by_samples(const SparseView& x, const SparseView& samples, const MatrixView& weights,
                        double* out, const Execution& run) {
  constexpr Index band = 24;
  const Index count = weights.rows();
  const Index n = samples.rows;
  const Index batch = std::max<Index>(16, (1 << 23) / n);
  for (Index first = 0; first < x.rows; first += batch) {
    const double done = static_cast<double>(first) / static_cast<double>(x.rows);
    const Execution step = progress_held_at(run, done);
    const SparseView some{std::min(batch, x.rows - first), x.width, x.offsets + first, x.columns,
                          x.values};
    const Buffer<double> products = shared_sums(some, samples, false, step);
    parallel_for(divide_up(some.rows, band), step, [&](const Task& task) {
      const Index top = task.index * band;
      kernels::active().dots_f64({&products[top * n], std::min(band, some.rows - top), n},
                                 {weights.data(), count, n}, n, out + (first + top) * count, count);
    });
  }
}

}  // namespace

Buffer<double> pairwise(const SparseView& a, const SparseView& b, Pairing pairing,
                        const Execution& run) {
  check_pair(a, b, pairing, run);
  Buffer<double> out = shared_sums(a, b, pairing == Pairing::chi_square, run);
  if (pairing == Pairing::product) return out;
  const Execution last = progress_held_at(run, 1);
  const std::vector<double> a_sizes = row_sizes(a, pairing, last);
  const std::vector<double> b_sizes = row_sizes(b, pairing, last);
  share_out(a.rows, b.rows, 1, last, [&](Index top, Index rows) {
    for (Index i = top; i < top + rows; ++i) {
      for (Index j = 0; j < b.rows; ++j) {
        double& sum = out[i * b.rows + j];
        if (pairing == Pairing::cosine) {
          sum = sum == 0 ? 1 : std::clamp(1 - sum / (a_sizes[i] * b_sizes[j]), 0.0, 2.0);
        } else {  // (x - y)^2 / (x + y) = x + y - 4 x y / (x + y)
          sum = std::max(0.0, a_sizes[i] + b_sizes[j] - 4 * sum);
        }
      }
    }
  });
  return out;
}

Buffer<double> project_on_sums(const SparseView& x, const SparseView& samples,
                               const double* weights, Index count, const Execution& run) {
  check_pair(x, samples, Pairing::product, run);
  require(count > 0 && samples.rows > 0 && weights != nullptr, "There are no sums to project on.");
  const Eigen::Map<const Matrix> by_sum(weights, count, samples.rows);
  Buffer<double> out(x.rows * count);
  // Writing the sums out saves time if they are smaller than the samples.
  const bool few = count <= entries(samples) / std::max<Index>(samples.width, 1) && count <= x.rows;
  (few ? project_by_sums : project_by_samples)(x, samples, by_sum, out.data(), run);
  return out;
}

}  // namespace subspacenet
