#include "image/preparation.hpp"

#include <Eigen/Core>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "image/pixels.hpp"
#include "image/resampler.hpp"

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

Images prepare(const ImageView& images, Shape shape, const Preparation& preparation,
               const Execution& run) {
  if (!preparation.normalised) return {{}, images};
  Images out = room_for<float>(images.count, shape);
  PerThread<Resampler<float>> resamplers(run);
  PerThread<AlignedVector<float>> buffers(run);
  // Whole vectors, so that Eigen takes every logarithm the same way and flat regions stay flat.
  const Index padded = round_up(shape.values(), 16);
  parallel_for(images.count, run, [&](const Task& task) {
    float* values = buffers.get(task, padded).data();
    resamplers.get(task, images.shape, shape, Aspect::stretch)
        .apply(images, task.index, safe_scale(images.slice(task.index, 1)), values);
    Eigen::Map<Eigen::ArrayXf> pixels(values, shape.values());
    pixels -= pixels.minCoeff();
    const float mean = pixels.mean();
    if (mean > 0) pixels /= mean;
    if (preparation.log_knee > 0) {
      Eigen::Map<Eigen::ArrayXf, Eigen::Aligned64> all(values, padded);
      all = (1 + all * static_cast<float>(1 / preparation.log_knee)).log();
    }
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

}  // namespace subspacenet
