#include "subspace/sample_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "kernels/kernels.hpp"
#include "subspace/gram.hpp"

namespace subspacenet {
namespace {

bool are_bytes(const Vector& values) {
  constexpr double no_fractions = 0x1p52;
  const auto nearest = values.array().max(0.0).min(255.0) + no_fractions - no_fractions;
  return (nearest - values.array()).abs().maxCoeff() == 0;
}

}  // namespace

/// Calls `use(values, project, accumulate)` with the storage in use and its kernels.
template <class Use>
void SampleMatrix::with_rows(Use use) const {
  const kernels::Table& kernel = kernels::active();
  if (narrow_.size() > 0) return use(narrow_.data(), kernel.project_f32, kernel.accumulate_f32);
  use(wide_.data(), kernel.project_f64, kernel.accumulate_f64);
}

SampleMatrix::SampleMatrix(Index rows, Index columns, bool fits_float,
                           const std::function<void(Index, double*)>& read, const Execution& run)
    : rows_(rows),
      columns_(columns),
      narrow_(fits_float ? rows * columns : 0),
      wide_(fits_float ? 0 : rows * columns),
      mean_(Vector::Zero(columns)) {
  // Sums are taken about the first sample, so that an offset does not swamp the variance.
  Vector origin(columns);
  read(0, origin.data());
  const Index per_task = std::max<Index>(8, (1 << 16) / columns);
  parallel_for(divide_up(rows, per_task), run, [&](const Task& task) {
    Vector sample(columns);
    Vector sum = Vector::Zero(columns);
    double squares = 0;
    bool bytes = true;
    for (Index i = task.index * per_task; i < std::min(rows, (task.index + 1) * per_task); ++i) {
      read(i, sample.data());
      fits_float ? void(std::copy_n(sample.data(), columns, &narrow_[i * columns]))
                 : void(std::copy_n(sample.data(), columns, &wide_[i * columns]));
      sum += sample - origin;
      squares += (sample - origin).squaredNorm();
      bytes = bytes && are_bytes(sample);
    }
    task.in_order([&] {
      mean_ += sum;
      squared_norm_ += squares;
      all_bytes_ = all_bytes_ && bytes;
    });
  });
  squared_norm_ -= mean_.squaredNorm() / static_cast<double>(rows);
  mean_ = origin + mean_ / static_cast<double>(rows);
}

void SampleMatrix::read_centred(Index i, double* out) const {
  with_rows([&](const auto* values, auto /*project*/, auto /*accumulate*/) {
    for (Index j = 0; j < columns_; ++j) out[j] = values[i * columns_ + j] - mean_[j];
  });
}

Vector SampleMatrix::project(const Vector& w, const Execution& run) const {
  Vector scores(rows_);
  with_rows([&](const auto* values, auto project, auto /*accumulate*/) {
    share_out(rows_, columns_, 8, run, [&](Index first, Index count) {
      project({values + first * columns_, count, columns_}, w.data(), columns_, &scores[first]);
    });
  });
  return scores.array() - scores.mean();
}

double SampleMatrix::project_row(Index i, const Vector& w) const {
  Vector sample(columns_);
  read_centred(i, sample.data());
  return sample.dot(w);
}

void SampleMatrix::accumulate(const Vector& weights, Vector& sum, const Execution& run) const {
  const Index used = (weights.array() != 0).count();
  with_rows([&](const auto* values, auto /*project*/, auto accumulate) {
    share_out(columns_, used, kernels::max_lanes, run, [&](Index first, Index count) {
      accumulate({values + first, rows_, columns_}, weights.data(), count, &sum[first]);
    });
  });
  sum -= weights.sum() * mean_;
}

/// The lower triangle of the Gram matrix of the samples less `centre`, with products in T.
template <class T>
Matrix SampleMatrix::gram_about(const Vector& centre, const Execution& run) const {
  constexpr Index width = gram_depth<T>;
  Matrix products = Matrix::Zero(rows_, rows_);
  AlignedVector<T> panel(rows_ * width);
  for (Index first = 0; first < columns_; first += width) {
    const Index used = std::min(width, columns_ - first);
    with_rows([&](const auto* values, auto /*project*/, auto /*accumulate*/) {
      share_out(rows_, used, 1, run, [&](Index top, Index count) {
        for (Index i = top; i < top + count; ++i) {
          for (Index j = 0; j < used; ++j)
            panel[i * width + j] =
                static_cast<T>(values[i * columns_ + first + j] - centre[first + j]);
        }
      });
    });
    add_lower_gram<T>({panel.data(), rows_, width}, used, products, run);
  }
  return products;
}

Matrix SampleMatrix::gram(const Execution& run) const {
  // A float holds the sum of 256 products of bytes exactly, and no lane of a kernel adds more.
  Matrix products =
      all_bytes_ ? gram_about<float>(mean_.array().round(), run) : gram_about<double>(mean_, run);
  products.triangularView<Eigen::StrictlyUpper>() = products.transpose();
  const Vector means = products.rowwise().mean();
  products.colwise() -= means;
  products.rowwise() -= (means.array() - means.mean()).matrix().transpose();
  return products;
}

}  // namespace subspacenet
