// Finds near-copies: the same file twice, or a burst of frames. Each would vouch for the others if
// it were left out alone.
#pragma once

#include <cstdint>
#include <vector>

#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"

namespace subspacenet {

/// For each image, the first one of its class that it is a near-copy of, or itself.
std::vector<Index> originals_of(const ImageView& images, const std::vector<std::int32_t>& labels,
                                const Execution& run);

/// For each image, the first of its group, where near-copies are in their original's `given` group,
/// if any. Merging their groups instead would soon chain all into one.
std::vector<Index> joined_groups(const std::vector<Index>& originals,
                                 const std::vector<std::int32_t>& given);

}  // namespace subspacenet
