// Dead and hot pixels.
#pragma once

#include "image/preparation.hpp"

namespace subspacenet {

/// Brings lone pixels that lie far outside the range of all the others to the edge of that range.
/// They would otherwise set the image's contrast. It copies nothing if there are none.
Images mended(const ImageView& images, const Execution& run);

bool needs_mending(const ImageView& images, Index image);

}  // namespace subspacenet
