// Finding the one thing in an image that differs from its border.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "image/resampler.hpp"

namespace subspacenet {

using Picture = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A [1 2 1] blur along both axes, with repeated edges.
Picture blurred(const Picture& in);

/// In the image's pixels, as (down, across).
struct Part {
  Eigen::Vector2d centre;
  Eigen::Matrix2d covariance;
  /// Near 1 for a part with a clear outline, and 0 if nothing stands out from the border.
  double clarity;
};

/// One thread's working space, for images of one shape.
class PartFinder {
 public:
  explicit PartFinder(Shape images);
  /// `scale` is as `Resampler::apply` takes it.
  Part find(const ImageView& images, Index image, double scale);

 private:
  /// From 0 for the background to 1.
  Eigen::ArrayXf foreground();

  Shape small_;
  Resampler<float> resampler_;
  Eigen::MatrixXf thumbnail_;  ///< (channels, pixels)
  Eigen::ArrayXf y_, x_;       ///< Each thumbnail pixel's centre in the image.
  std::vector<Index> border_;
};

}  // namespace subspacenet
