// What makes a matcher valid.
#pragma once

#include "subspacenet/matching.hpp"

namespace subspacenet {

/// Throws an `Error` that names the cause.
void check_matcher(const Matcher& matcher);

}  // namespace subspacenet
