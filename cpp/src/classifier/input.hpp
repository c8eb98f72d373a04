// What a classifier's members take and give.
#pragma once

#include "image/preparation.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// Cuts out the region, mends faulty pixels, and reduces the images to the working size.
Images members_input(const Classifier& classifier, const ImageView& images, const Execution& run);
Shape members_shape(const Classifier& classifier);

inline Index head_outputs(const Classifier& classifier) {
  return classifier.outputs() + (classifier.knows_negatives ? 1 : 0);
}

}  // namespace subspacenet
