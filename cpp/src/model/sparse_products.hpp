// Products of sparse features, taken in panels of columns that stay in cache.
#pragma once

#include "subspace/matrix.hpp"
#include "subspacenet/linear.hpp"

namespace subspacenet {

/// A matrix X, given as a sum of matrices of one shape.
using SparseSum = std::vector<SparseView>;
SparseSum views_of(const std::vector<SparseRows>& terms);

/// Writes A B^T over the zeros in `out`, at a cost that does not fall with sparsity. If both
/// arguments are one object, it takes half the time.
void dense_products(const SparseSum& a, const SparseSum& b, double* out, const Execution& run);

/// X X^T
Matrix gram_matrix(const SparseSum& terms, const Execution& run);

/// Adds the scores of some entries of one row, without the bias, to padded `scores`.
void add_scores(const std::int32_t* columns, const float* values, Index count,
                const LinearView& head, double* scores);

/// The head whose output k has the weights X^T coefficients[k]. Its bias is their sum, as if
/// every row had one more feature, equal to 1.
LinearHead combine_rows(const SparseSum& terms, const Matrix& coefficients, const Execution& run);

}  // namespace subspacenet
