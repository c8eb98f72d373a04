#pragma once

#include <Eigen/Core>
#include <vector>

#include "subspacenet/resize.hpp"

namespace subspacenet {

/// A rectangle in pixels. Where it passes the image's edge, the edge is repeated.
struct Window {
  double top, left, height, width;
};

/// Resizes images of one shape to another, in `Real` arithmetic. Flat regions stay exactly flat,
/// since rounding noise there would become hash codes.
template <class Real>
class Resampler {
 public:
  Resampler(Shape from, Shape to, Aspect aspect);
  Resampler(Shape from, Shape to, Window window);

  /// Writes one image's (height, width, channels) values. Floating ones are times `scale`.
  void apply(const ImageView& images, Index image, double scale, Real* out);

 private:
  /// For each output position, the `taps` inputs from `first` on and their weights.
  struct Kernel {
    Index taps;
    std::vector<Index> first;
    std::vector<Real> weights;

    Kernel(Index from, double start, double extent, Index to);
  };

  void blend_rows(const ImageView& images, Index image, double scale, Index y);
  void blend_columns(Index rows, Real* out);

  Shape from_, to_;
  Kernel vertical_, horizontal_;
  std::vector<Real> base_, row_;
  /// Rows are blended across several at a time, with one in each lane.
  using Lanes = Eigen::Array<Real, 8, 1>;
  std::vector<Lanes> columns_;
  bool keeps_columns_;
};

}  // namespace subspacenet
