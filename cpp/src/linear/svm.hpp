// The SVM, for callers who have a use for its Gram matrix.
#pragma once

#include "subspace/matrix.hpp"
#include "subspacenet/linear.hpp"

namespace subspacenet {

/// Leaves the rows' products plus 1 in `gram`, or nothing if it took the route that needs none.
SvmFit fit_svm(const SparseView& features, const std::vector<std::int32_t>& labels,
               const SvmSpec& spec, Matrix& gram, const Execution& run);

}  // namespace subspacenet
