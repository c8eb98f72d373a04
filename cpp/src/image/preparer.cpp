#include "image/preparer.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "image/pixels.hpp"

namespace subspacenet {

Preparer::Preparer(Shape from, Shape to, const Preparation& preparation)
    : to_(to), preparation_(preparation), values_(round_up(to.values(), 16)) {
  if (preparation.framing == Framing::whole) {
    whole_.emplace(from, to, Aspect::stretch);
  } else if (preparation.framing == Framing::padded) {
    whole_.emplace(from, to,
                   Window{0, 0, static_cast<double>(to.height), static_cast<double>(to.width)});
  } else {
    finder_.emplace(from);
  }
}

const float* Preparer::apply(const ImageView& images, Index image) {
  const double scale = safe_scale(images.slice(image, 1));
  if (whole_) whole_->apply(images, image, scale, values_.data());
  if (finder_) frame_part(finder_->find(images, image, scale), images, image, scale);
  Eigen::Map<Eigen::ArrayXf> pixels(values_.data(), to_.values());
  pixels -= pixels.minCoeff();
  const float mean = pixels.mean();
  if (mean > 0) pixels /= mean;
  if (preparation_.log_knee > 0) {
    // Whole vectors, so that Eigen takes every logarithm the same way and flat regions stay flat.
    Eigen::Map<Eigen::ArrayXf, Eigen::Aligned64> all(values_.data(), length(values_));
    all = (1 + all * static_cast<float>(1 / preparation_.log_knee)).log();
  }
  return values_.data();
}

void Preparer::frame_part(const Part& part, const ImageView& images, Index image, double scale) {
  const bool upright = preparation_.framing == Framing::upright_part;
  // Slant and proportions also tell characters apart, so only most of each is taken out.
  const double slant = upright ? 0.7 * part.covariance(0, 1) / (part.covariance(0, 0) + 1e-6) : 0;
  const double stretch = upright ? 0.6 : 0;
  const Eigen::Vector2d across(-slant, 1);
  const Eigen::Array2d variances =
      Eigen::Array2d(part.covariance(0, 0), across.dot(part.covariance * across)).max(1e-6);
  const double side = std::sqrt(images.shape.size().area());
  const Eigen::Array2d extent =
      (4.8 * std::sqrt(variances.mean()) * (variances / variances.mean()).pow(stretch / 2))
          .max(0.15 * side)
          .min(1.5 * side);
  // Rows are resampled with room on both sides, and then slid sideways.
  const Index room = upright ? to_.width / 2 : 0;
  const Shape wide{to_.height, to_.width + 2 * room, to_.channels};
  const double width = extent[1] * share_of(wide.width, to_.width);
  const Window window{part.centre[0] - extent[0] / 2, part.centre[1] - width / 2, extent[0], width};
  wide_.resize(wide.values());
  Resampler<float>(images.shape, wide, window).apply(images, image, scale, wide_.data());
  const Index row = to_.width * to_.channels;
  for (Index y = 0; y < to_.height; ++y) {
    const double below = (share_of(2 * y + 1, 2 * to_.height) - 0.5) * extent[0];
    const double start = std::clamp(
        static_cast<double>(room) + slant * below / extent[1] * static_cast<double>(to_.width), 0.0,
        static_cast<double>(2 * room));
    const auto from = [&](double x) {
      return wide_.segment((y * wide.width + static_cast<Index>(x)) * to_.channels, row);
    };
    Eigen::ArrayXf::Map(&values_[y * row], row) =
        from(start) +
        static_cast<float>(start - std::floor(start)) * (from(std::ceil(start)) - from(start));
  }
}

}  // namespace subspacenet
