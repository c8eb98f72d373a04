// What a classifier does to images before its members see them.
#pragma once

#include <optional>
#include <vector>

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"
#include "subspacenet/preparation.hpp"

namespace subspacenet {

/// Images that own their pixels.
struct Images {
  Buffer<unsigned char> storage;
  ImageView view;
};

template <class T>
Images room_for(Index count, Shape shape) {
  Images images{Buffer<unsigned char>(count * shape.values() * Index{sizeof(T)}), {}};
  images.view = ImageView::of(reinterpret_cast<const T*>(images.storage.data()), count, shape);
  return images;
}

/// The chosen images at another shape. They keep their pixel type, and its rounding, unless that
/// would erase one of them.
Images resize_some(const ImageView& images, const std::vector<Index>& chosen, Shape shape,
                   Aspect aspect, const Execution& run);

/// The same for all the images. It copies nothing if they have that shape already.
Images resized(const ImageView& images, Shape shape, Aspect aspect, const Execution& run);

/// The images at a working size and normalised, as floats, or a view of them as they are if the
/// preparation does not normalise. Mirroring is left to `mirrored`.
Images prepare(const ImageView& images, Shape shape, const Preparation& preparation,
               const Execution& run);

/// The same pixels, read from right to left.
ImageView mirrored(ImageView images);

/// Up to `most` of the images, from all over.
ImageView evenly_spaced(const ImageView& images, Index most);

/// A view of the region, or of everything if there is none. Both throw if it does not fit.
ImageView cropped(ImageView images, const std::optional<Box>& region);
void check_region(Box region, Size frame);

}  // namespace subspacenet
