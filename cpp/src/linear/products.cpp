#include "linear/products.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {
namespace {

/// Calls `use(columns, values, count)` on each sparse term's entries of one row in [first, last).
template <class Use>
void for_sparse_entries(const FeatureView& x, Index row, Index first, Index last, Use use) {
  for (const SparseView& term : x.sparse) {
    const std::int32_t* end = term.columns + term.offsets[row + 1];
    const std::int32_t* begin = std::lower_bound(term.columns + term.offsets[row], end, first);
    use(begin, term.values + (begin - term.columns), std::lower_bound(begin, end, last) - begin);
  }
}

/// With these, a dense row goes through the kernels for sparse ones.
std::vector<std::int32_t> dense_columns_of(const FeatureView& x) {
  std::vector<std::int32_t> columns(x.sparse.empty() ? x.width : 0);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

/// A matrix, written out a few columns at a time.
class DensePanel {
 public:
  DensePanel(const FeatureView& x, Index columns)
      : x_(x),
        pitch_(columns + kernels::max_lanes),  // Not a power of two, for the cache's sake.
        dense_(x.rows * pitch_) {}

  void fill(Index first, Index width, const Execution& run) {
    share_out(x_.rows, width, 1, run, [&](Index top, Index rows) {
      for (Index i = top; i < top + rows; ++i) {
        float* row = &dense_[i * pitch_];
        std::fill_n(row, pitch_, 0.0F);
        if (x_.dense != nullptr) std::copy_n(x_.dense + i * x_.pitch + first, width, row);
        for_sparse_entries(x_, i, first, first + width, [&](auto* columns, auto* values, Index n) {
          kernels::active().sparse_add(columns, values, n, 1, row, first);
        });
      }
    });
  }
  [[nodiscard]] kernels::Rows<float> rows(Index top, Index count, Index column) const {
    return {&dense_[top * pitch_ + column], count, pitch_};
  }

 private:
  const FeatureView& x_;
  Index pitch_;
  AlignedVector<float> dense_;
};

}  // namespace

Index padded_outputs(Index outputs) { return round_up(outputs, kernels::class_lanes); }

LinearHead::LinearHead(Index features, Index outputs)
    : features_(features), outputs_(outputs), pitch_(padded_outputs(outputs)) {
  require(features >= 0 && outputs >= 0, "A head's size must not be negative.");
  require_memory(4 * (static_cast<double>(features) + 2) * static_cast<double>(pitch_),
                 "The classifier");
  bias.resize(outputs);
  weights_ = Buffer<float>(features * pitch_);
}

FeatureView::FeatureView(const Features& x)
    : rows(x.rows), width(x.width), dense(x.dense.data()), pitch(x.width) {
  for (const SparseRows& term : x.sparse) sparse.push_back(term.view());
}

Eigen::RowVectorXf dense_mean(const Features& x) {
  Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(x.sparse.empty() ? x.width : 0);
  for (Index i = 0; x.sparse.empty() && i < x.rows; ++i)
    add_row(x, i, 1 / static_cast<float>(x.rows), mean.data());
  return mean;
}

void subtract_from_dense(Features& x, const Eigen::RowVectorXf& row) {
  if (x.sparse.empty())
    Eigen::MatrixXf::Map(x.dense.data(), x.width, x.rows).colwise() -= row.transpose();
}

void add_row(const FeatureView& x, Index row, float factor, float* sum) {
  if (x.sparse.empty())
    Eigen::VectorXf::Map(sum, x.width) +=
        factor * Eigen::VectorXf::Map(x.dense + row * x.pitch, x.width);
  for_sparse_entries(x, row, 0, x.width, [&](auto* columns, auto* values, Index count) {
    kernels::active().sparse_add(columns, values, count, factor, sum, 0);
  });
}

void dense_products(const FeatureView& a, const FeatureView& b, double* out, const Execution& run) {
  const bool symmetric = &a == &b;
  const Index m = a.rows;
  const Index n = b.rows;
  const Index columns = a.width;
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
    const Execution step = progress_held_at(run, done);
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
  parallel_for(bands, progress_held_at(run, 1), [&](const Task& task) {
    const Index top = task.index * band;
    for (Index j = 0; j < top; ++j) {
      for (Index i = top; i < std::min(n, top + band); ++i) out[i * n + j] = out[j * n + i];
    }
  });
}

Matrix gram_matrix(const FeatureView& x, const Execution& run) {
  const Index n = x.rows;
  require_memory(8.0 * static_cast<double>(n) * static_cast<double>(n), "The Gram matrix");
  Matrix gram = Matrix::Zero(n, n);
  dense_products(x, x, gram.data(), run);
  return gram;
}

void add_scores(const std::int32_t* columns, const float* values, Index count,
                const LinearHead& head, double* scores) {
  constexpr Index float_run = 2048;  // Longer sums go on in double.
  for (Index e = 0; e < count; e += float_run) {
    kernels::active().gather_rows(columns + e, values + e, std::min(float_run, count - e),
                                  head.weights_of(0), padded_outputs(head.outputs()), scores);
  }
}

void add_dense_scores(const FeatureView& x, const LinearHead& head, double* scores,
                      const Execution& run) {
  const std::vector<std::int32_t> columns = dense_columns_of(x);
  const Index outputs = head.outputs();
  share_out(x.rows, x.width * outputs, 1, run, [&](Index first, Index rows) {
    for (Index i = first; i < first + rows; ++i) {
      Vector padded = Vector::Zero(padded_outputs(outputs));
      add_scores(columns.data(), x.dense + i * x.pitch, x.width, head, padded.data());
      Vector::Map(scores + i * outputs, outputs) += padded.head(outputs);
    }
  });
}

LinearHead combine_rows(const FeatureView& x, const Matrix& coefficients, const Execution& run) {
  const Index outputs = coefficients.rows();
  const Index width = padded_outputs(outputs);
  LinearHead head(x.width, outputs);
  head.bias = flatten(Vector(coefficients.rowwise().sum()));
  AlignedVector<float> by_row(x.rows * width);
  for (Index i = 0; i < x.rows; ++i) {
    for (Index k = 0; k < outputs; ++k)
      by_row[i * width + k] = static_cast<float>(coefficients(k, i));
  }
  const std::vector<std::int32_t> every_column = dense_columns_of(x);
  // A panel of weights fits in cache, unless rows would then have too few entries in it.
  const Index entries_per_row =
      x.sparse.empty() ? x.width : divide_up(x.sparse.front().offsets[x.rows], x.rows);
  const Index panel = std::max(divide_up(1 << 16, width), x.width / (1 + entries_per_row / 256));
  parallel_for(divide_up(x.width, panel), run, [&](const Task& task) {
    const Index first = task.index * panel;
    const Index last = std::min(first + panel, x.width);
    for (Index i = 0; i < x.rows; ++i) {
      const auto add = [&](const std::int32_t* columns, const float* values, Index count) {
        kernels::active().scatter_rows(columns, values, count, &by_row[i * width], width,
                                       head.weights_of(0));
      };
      if (x.sparse.empty()) add(&every_column[first], x.dense + i * x.pitch + first, last - first);
      for_sparse_entries(x, i, first, last, add);
    }
  });
  return head;
}

}  // namespace subspacenet
