#include "classifier/cues.hpp"

#include <algorithm>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "image/part.hpp"
#include "image/pixels.hpp"
#include "image/preparation.hpp"

namespace subspacenet {
namespace {

/// An edge at each pixel, as a complex number with twice its angle. That ignores which side is the
/// lighter one, and a quarter turn changes its sign.
using Edges = Eigen::ArrayXXcd;

Edges edges_of(const float* pixels, Shape shape) {
  const Eigen::RowVectorXf grey =
      Eigen::MatrixXf::Map(pixels, shape.channels, shape.size().area()).colwise().mean();
  const Picture smooth =
      blurred((Picture::Map(grey.data(), shape.height, shape.width) + 0.1F).log());
  const Index side = shape.height - 2;
  Edges edges(side, side);
  edges.real() = (smooth.block(1, 2, side, side) - smooth.block(1, 0, side, side)).cast<double>();
  edges.imag() = (smooth.block(2, 1, side, side) - smooth.block(0, 1, side, side)).cast<double>();
  const Eigen::ArrayXXd strength = edges.abs2();
  return edges.square() / (strength + 0.3 * strength.mean() + 1e-12);
}

/// The mean cosine between one image's a and another image's b.
class Agreement {
 public:
  void add(const Edges& a, const Edges& b) {
    const auto unit = [](const Edges& x) -> Eigen::VectorXcd {
      return x.matrix().reshaped().normalized();
    };
    const Eigen::VectorXcd left = unit(a);
    const Eigen::VectorXcd right = unit(b);
    with_itself_ += left.dot(right).real();
    lefts_ = count_ == 0 ? left : lefts_ + left;
    rights_ = count_ == 0 ? right : rights_ + right;
    ++count_;
  }
  [[nodiscard]] double mean() const {
    return (lefts_.dot(rights_).real() - with_itself_) / (count_ * (count_ - 1));
  }

 private:
  Eigen::VectorXcd lefts_, rights_;
  double with_itself_ = 0, count_ = 0;
};

double ramp(double value, double low, double high) {
  return std::clamp((value - low) / (high - low), 0.0, 1.0);
}

}  // namespace

Cues cues_of(const ImageView& images, const Execution& run) {
  if (images.shape.height == 1) return {};
  const ImageView some = evenly_spaced(images, 32);
  const Shape shape{32, 32, images.shape.channels};
  const Images small = prepare(some, shape, {true}, run);
  Agreement in_place;
  Agreement upright;
  Agreement turned;
  PartFinder finder(images.shape);
  double clarity = 0;
  for (Index i = 0; i < some.count; ++i) {
    checkpoint(run);
    const Edges edges = edges_of(static_cast<const float*>(small.view.slice(i, 1).data), shape);
    in_place.add(edges - edges.mean(), edges - edges.mean());  // Stripes agree wherever they are.
    upright.add(edges, edges);
    turned.add(edges, -edges.transpose().colwise().reverse());
    clarity += finder.find(some, i, safe_scale(some.slice(i, 1))).clarity;
  }
  const double uprightness = ramp(upright.mean() - turned.mean(), 0, 0.15);
  return {uprightness, std::min(uprightness, ramp(in_place.mean(), 0, 0.15)),
          ramp(clarity / static_cast<double>(some.count), 0.6, 0.95)};
}

}  // namespace subspacenet
