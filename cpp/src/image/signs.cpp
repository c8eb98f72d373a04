#include "image/signs.hpp"

#include <Eigen/Core>

#include "core/index.hpp"
#include "image/pixels.hpp"

namespace subspacenet {

FrameSigns signs_of(const ImageView& images, Index image) {
  const auto [height, width, channels] = images.shape;
  const double scale = safe_scale(images.slice(image, 1));
  Eigen::ArrayXXf planes(height * width, channels);
  read_planes(images, image, scale, planes.data(), width, planes.rows());
  const float origin = planes(0, 0);
  planes -= origin;  // A constant frame is then exactly zero.
  const Index pixels = planes.rows();
  double contrast = 0;
  double steps = 0;
  double tint = 0;
  for (Index c = 0; c < channels; ++c) {
    const auto plane = planes.col(c);
    contrast += (plane - plane[0] - (plane - plane[0]).mean()).abs().mean();
    if (c > 0) tint += (plane - planes.col(c - 1)).abs().mean();
    if (pixels == 1) continue;
    // The smoother direction, since stripes are rough one way only.
    const auto step = [&](Index gap) {
      return (plane.head(pixels - gap) - plane.tail(pixels - gap)).abs().mean();
    };
    steps += height > 1 ? std::min(step(1), step(width)) : step(1);
  }
  const float mean = planes.mean();
  const double spread = static_cast<double>(channels) * (planes - mean).abs().mean();
  return {(origin + mean) / scale, contrast / static_cast<double>(channels) / scale,
          contrast > 0 ? steps / contrast : 0, spread > 0 ? tint / spread : 0};
}

}  // namespace subspacenet
