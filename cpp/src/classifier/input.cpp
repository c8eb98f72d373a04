#include "classifier/input.hpp"

#include <utility>

#include "image/mending.hpp"

namespace subspacenet {

Shape members_shape(const Classifier& classifier) {
  const Size size = classifier.working_size;
  return size == Size{} ? classifier.input
                        : Shape{size.height, size.width, classifier.input.channels};
}

Images members_input(const Classifier& classifier, const ImageView& images, const Execution& run) {
  Images current{{}, images};
  // A step that changes nothing returns a view of the last one's pixels, which must then live on.
  const auto advance = [&](Images next) {
    if (next.storage.size() > 0) current = std::move(next);
  };
  if (classifier.region) {
    advance(resized(current.view, classifier.input, classifier.aspect, run));
    current.view = cropped(current.view, classifier.region);
  }
  if (classifier.mends_pixels) advance(mended(current.view, run));
  // The working size has only about the proportions of the training images, which were stretched.
  const bool as_trained = classifier.region || images.shape.size() == classifier.input.size();
  advance(resized(current.view, members_shape(classifier),
                  as_trained ? Aspect::stretch : classifier.aspect, run));
  return current;
}

}  // namespace subspacenet
