// What makes a decomposition valid.
#pragma once

#include "subspacenet/decomposition.hpp"

namespace subspacenet {

/// Throws an `Error` that names the cause.
void check_decomposition(const Decomposition& decomposition);

}  // namespace subspacenet
