// Principal components of samples in memory.
#pragma once

#include "subspace/sample_matrix.hpp"

namespace subspacenet {

/// The leading ones, one in each row. Throws if the data's rank is lower than `count`.
Matrix principal_components(const SampleMatrix& samples, Index count, const Execution& run);

}  // namespace subspacenet
