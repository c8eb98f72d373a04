// What makes sparse rows valid.
#pragma once

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

/// Throws unless the rows are well formed, with finite values.
void check_sparse(const SparseView& x, bool may_be_negative, const Execution& run);

}  // namespace subspacenet
