#include "model/sparse_products.hpp"

#include <algorithm>
#include <optional>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {
namespace {

/// Where a row's entries from `column` on start.
Index seek(const SparseView& x, Index row, Index column) {
  return std::lower_bound(x.columns + x.offsets[row], x.columns + x.offsets[row + 1], column) -
         x.columns;
}

/// A matrix, written out a few columns at a time.
class DensePanel {
 public:
  DensePanel(const SparseSum& terms, Index columns)
      : terms_(terms),
        pitch_(columns + kernels::max_lanes),  // Not a power of two, for the cache's sake.
        dense_(terms.front().rows * pitch_) {}

  void fill(Index first, Index width, const Execution& run) {
    share_out(terms_.front().rows, width, 1, run, [&](Index top, Index rows) {
      for (Index i = top; i < top + rows; ++i) {
        float* row = &dense_[i * pitch_];
        std::fill_n(row, pitch_, 0.0F);
        for (const SparseView& term : terms_) {
          const Index begin = seek(term, i, first);
          kernels::active().sparse_add(term.columns + begin, term.values + begin,
                                       seek(term, i, first + width) - begin, 1, row, first);
        }
      }
    });
  }
  [[nodiscard]] kernels::Rows<float> rows(Index top, Index count, Index column) const {
    return {&dense_[top * pitch_ + column], count, pitch_};
  }

 private:
  const SparseSum& terms_;
  Index pitch_;
  AlignedVector<float> dense_;
};

}  // namespace

Index padded_outputs(Index outputs) { return round_up(outputs, kernels::class_lanes); }

SparseSum views_of(const std::vector<SparseRows>& terms) {
  SparseSum views;
  for (const SparseRows& term : terms) views.push_back(term.view());
  return views;
}

void dense_products(const SparseSum& a, const SparseSum& b, double* out, const Execution& run) {
  const bool symmetric = &a == &b;
  const Index m = a.front().rows;
  const Index n = b.front().rows;
  const Index columns = a.front().width;
  const Index band = 12 * std::clamp<Index>(n / 96 + 1, 1, 6);  // Rows of b to a task.
  constexpr Index depth = 1024;  // Columns to a product, whose sums are floats.
  const Index bands = divide_up(n, band);
  const Index panel = std::min(depth * std::max<Index>(1024 / std::max(m, n), 1),
                               round_up(columns, kernels::max_lanes));
  DensePanel right(b, panel);
  std::optional<DensePanel> other;
  const DensePanel& left = symmetric ? right : other.emplace(a, panel);
  for (Index first = 0; first < columns; first += panel) {
    const Index width = std::min(panel, columns - first);
    const double done = static_cast<double>(first) / static_cast<double>(columns);
    const Execution step = part_of(run, done, done);
    right.fill(first, width, step);
    if (other) other->fill(first, width, step);
    parallel_for(bands, step, [&](const Task& task) {
      const Index top = (bands - 1 - task.index) * band;  // The longest tasks go first.
      const Index rows = std::min(band, n - top);
      for (Index k = 0; k < width; k += depth) {
        kernels::active().dots_f32(
            left.rows(0, symmetric ? top + rows : m, k), right.rows(top, rows, k),
            round_up(std::min(depth, width - k), kernels::max_lanes), out + top, n);
      }
    });
  }
  if (!symmetric) return;
  parallel_for(bands, part_of(run, 1, 1), [&](const Task& task) {
    const Index top = task.index * band;
    for (Index j = 0; j < top; ++j) {
      for (Index i = top; i < std::min(n, top + band); ++i) out[i * n + j] = out[j * n + i];
    }
  });
}

Matrix gram_matrix(const SparseSum& terms, const Execution& run) {
  const Index n = terms.front().rows;
  require_memory(8.0 * static_cast<double>(n) * static_cast<double>(n), "The Gram matrix");
  Matrix gram = Matrix::Zero(n, n);
  dense_products(terms, terms, gram.data(), run);
  return gram;
}

void add_scores(const std::int32_t* columns, const float* values, Index count,
                const LinearView& head, double* scores) {
  constexpr Index float_run = 2048;  // Longer sums go on in double.
  for (Index e = 0; e < count; e += float_run) {
    kernels::active().gather_rows(columns + e, values + e, std::min(float_run, count - e),
                                  head.weights, padded_outputs(head.outputs), scores);
  }
}

LinearHead combine_rows(const SparseSum& terms, const Matrix& coefficients, const Execution& run) {
  const SparseView& x = terms.front();
  const Index outputs = coefficients.rows();
  const Index width = padded_outputs(outputs);
  require_memory(4.0 * static_cast<double>(x.width) * static_cast<double>(width), "The classifier");
  const Vector sums = coefficients.rowwise().sum();
  LinearHead head{x.width, Buffer<float>(x.width * width), {sums.begin(), sums.end()}};
  AlignedVector<float> by_row(x.rows * width);
  for (Index i = 0; i < x.rows; ++i) {
    for (Index k = 0; k < outputs; ++k)
      by_row[i * width + k] = static_cast<float>(coefficients(k, i));
  }
  // A panel of weights fits in cache, unless rows would then have too few entries in it.
  const Index entries_per_row = divide_up(x.offsets[x.rows], x.rows);
  const Index panel = std::max(divide_up(1 << 16, width), x.width / (1 + entries_per_row / 256));
  parallel_for(divide_up(x.width, panel), run, [&](const Task& task) {
    for (Index i = 0; i < x.rows; ++i) {
      for (const SparseView& term : terms) {
        const Index begin = seek(term, i, task.index * panel);
        const Index end = seek(term, i, (task.index + 1) * panel);
        kernels::active().scatter_rows(term.columns + begin, term.values + begin, end - begin,
                                       &by_row[i * width], width, head.weights.data());
      }
    }
  });
  return head;
}

}  // namespace subspacenet
