// Gram matrices of dense rows, on all threads.
#pragma once

#include "kernels/kernels.hpp"
#include "subspace/matrix.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

/// The columns that one step takes. It is not a power of two, for the cache's sake.
template <class T>
constexpr Index gram_depth = 4032 / sizeof(T);

/// Adds rows * rows^T, over `depth` columns, to the lower triangle of `sum`. Entries near that
/// triangle are overwritten too.
template <class T>
void add_lower_gram(kernels::Rows<T> rows, Index depth, Matrix& sum, const Execution& run);

}  // namespace subspacenet
