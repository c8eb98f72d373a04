#include "image/preparation.hpp"

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "image/preparer.hpp"

namespace subspacenet {
namespace {

template <class T>
Images room_for(Index count, Shape shape) {
  Images images{Buffer<unsigned char>(count * shape.values() * Index{sizeof(T)}), {}};
  images.view = ImageView::of(reinterpret_cast<const T*>(images.storage.data()), count, shape);
  return images;
}

}  // namespace

Images resize_some(const ImageView& images, const std::vector<Index>& chosen, Shape shape,
                   Aspect aspect, const Execution& run) {
  Images out;
  with_pixel_type(images.type,
                  [&](auto zero) { out = room_for<decltype(zero)>(length(chosen), shape); });
  parallel_for(length(chosen), run, [&](const Task& task) {
    resize(images.slice(chosen[task.index], 1), shape, aspect,
           &out.storage[task.index * out.view.strides.image]);
  });
  return out;
}

Images resized(const ImageView& images, Shape shape, Aspect aspect, const Execution& run) {
  if (images.shape == shape) return {{}, images};
  return resize_some(images, range(0, images.count), shape, aspect, run);
}

Images prepare(const ImageView& images, Shape shape, const Preparation& preparation,
               const Execution& run) {
  if (!preparation.normalised) return {{}, images};
  Images out = room_for<float>(images.count, shape);
  PerThread<Preparer> preparers(run);
  parallel_for(images.count, run, [&](const Task& task) {
    const float* values =
        preparers.get(task, images.shape, shape, preparation).apply(images, task.index);
    std::memcpy(&out.storage[task.index * out.view.strides.image], values, out.view.strides.image);
  });
  return out;
}

ImageView mirrored(ImageView images) {
  images.data =
      static_cast<const char*>(images.data) + (images.shape.width - 1) * images.strides.column;
  images.strides.column *= -1;
  return images;
}

ImageView evenly_spaced(const ImageView& images, Index most) {
  const Index step = divide_up(images.count, most);
  return images.slice(0, divide_up(images.count, step), step);
}

void check_region(Box region, Size frame) {
  const auto [top, left, height, width] = region;
  require(top >= 0 && left >= 0 && height > 0 && width > 0 && height <= frame.height - top &&
              width <= frame.width - left,
          "The region (top ", top, ", left ", left, ", height ", height, ", width ", width,
          ") does not lie within the images, which are ", frame, ".");
}

ImageView cropped(ImageView images, const std::optional<Box>& region) {
  if (!region) return images;
  check_region(*region, images.shape.size());
  images.data = static_cast<const char*>(images.data) + region->top * images.strides.row +
                region->left * images.strides.column;
  images.shape = {region->height, region->width, images.shape.channels};
  return images;
}

}  // namespace subspacenet
