// Products of features, taken in panels of columns that stay in cache.
#pragma once

#include "subspace/matrix.hpp"
#include "subspacenet/linear.hpp"

namespace subspacenet {

/// A matrix X in someone else's memory: a sum of sparse matrices of one shape, or a dense one.
struct FeatureView {
  Index rows, width;
  std::vector<SparseView> sparse;
  const float* dense = nullptr;
  Index pitch = 0;  ///< From one dense row to the next.

  FeatureView(const SparseView& x) : rows(x.rows), width(x.width), sparse{x} {}
  FeatureView(const Features& x);
  /// Some columns of dense features.
  [[nodiscard]] FeatureView dense_columns(Index first, Index count) const {
    FeatureView some = *this;
    some.dense += first;
    some.width = count;
    return some;
  }
};

/// The mean row, and taking a row off every row. Both leave sparse features alone, to keep them so.
Eigen::RowVectorXf dense_mean(const Features& x);
void subtract_from_dense(Features& x, const Eigen::RowVectorXf& row);

/// Adds factor * X[row] to `sum`.
void add_row(const FeatureView& x, Index row, float factor, float* sum);

/// A head's rows of weights are this long, since the kernels take whole vectors.
Index padded_outputs(Index outputs);

/// Writes A B^T over the zeros in `out`, at a cost that does not fall with sparsity. If both
/// arguments are one object, it takes half the time.
void dense_products(const FeatureView& a, const FeatureView& b, double* out, const Execution& run);

/// X X^T
Matrix gram_matrix(const FeatureView& x, const Execution& run);

/// Adds the scores of some entries of one row, without the bias, to padded `scores`.
void add_scores(const std::int32_t* columns, const float* values, Index count,
                const LinearHead& head, double* scores);

/// The same for dense features, into (x.rows, outputs) scores.
void add_dense_scores(const FeatureView& x, const LinearHead& head, double* scores,
                      const Execution& run);

/// The head whose output k has the weights X^T coefficients[k]. Its bias is their sum, as if
/// every row had one more feature, equal to 1.
LinearHead combine_rows(const FeatureView& x, const Matrix& coefficients, const Execution& run);

}  // namespace subspacenet
