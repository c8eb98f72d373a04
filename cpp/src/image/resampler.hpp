#pragma once

#include <vector>

#include "subspacenet/resize.hpp"

namespace subspacenet {

/// Resizes images of one shape to another, in `Real` arithmetic. Flat regions stay exactly flat,
/// since rounding noise there would become hash codes.
template <class Real>
class Resampler {
 public:
  Resampler(Shape from, Shape to, Aspect aspect);

  /// Writes one image's (height, width, channels) values. Floating ones are times `scale`.
  void apply(const ImageView& images, Index image, double scale, Real* out);

 private:
  /// For each output position, the `taps` inputs from `first` on and their weights.
  struct Kernel {
    Index taps;
    std::vector<Index> first;
    std::vector<Real> weights;

    Kernel(Index from, double extent, Index to);
  };

  void blend_rows(const ImageView& images, Index image, double scale, Index y);

  Shape from_, to_;
  Kernel vertical_, horizontal_;
  std::vector<Real> base_, row_;
};

}  // namespace subspacenet
