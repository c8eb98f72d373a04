// From the caller's images to those that a classifier's members take.
#pragma once

#include "image/preparation.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// The shape of what `members_input` returns.
inline Shape members_shape(const Classifier& classifier) {
  if (!classifier.region) return classifier.input;
  return {classifier.region_size.height, classifier.region_size.width, classifier.input.channels};
}

/// Resizes to the input shape, and cuts out the region.
inline Images members_input(const Classifier& classifier, const ImageView& images,
                            const Execution& run) {
  Images frames = resized(images, classifier.input, classifier.aspect, run);
  frames.view = cropped(frames.view, classifier.region);
  if (frames.view.shape == members_shape(classifier)) return frames;
  return resized(frames.view, members_shape(classifier), Aspect::stretch, run);
}

}  // namespace subspacenet
