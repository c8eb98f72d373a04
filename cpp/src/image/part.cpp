#include "image/part.hpp"

#include <Eigen/Cholesky>

#include "core/index.hpp"

namespace subspacenet {
namespace {

/// Each row's squared Mahalanobis distance from `mean`.
Eigen::ArrayXf squared_distances(const Eigen::MatrixXf& rows, const Eigen::RowVectorXf& mean,
                                 const Eigen::MatrixXf& covariance) {
  const Index size = mean.size();
  const Eigen::MatrixXf whiten =
      covariance.llt().matrixL().solve(Eigen::MatrixXf::Identity(size, size));
  Eigen::ArrayXf distances = Eigen::ArrayXf::Zero(rows.rows());
  Eigen::ArrayXf along(rows.rows());
  for (Index i = 0; i < size; ++i) {
    along.setZero();
    for (Index j = 0; j <= i; ++j) along += whiten(i, j) * (rows.col(j).array() - mean[j]);
    distances += along.square();
  }
  return distances;
}

Shape thumbnail_for(Shape images) {
  const Size size = with_area(images.size(), 48, 4);
  return {size.height, size.width, images.channels};
}

}  // namespace

Picture blurred(const Picture& in) {
  const Index rows = in.rows();
  const Index columns = in.cols();
  Picture down(rows, columns + 2);
  for (Index y = 0; y < rows; ++y) {
    down.row(y).segment(1, columns) =
        in.row(std::max<Index>(y - 1, 0)) + 2 * in.row(y) + in.row(std::min(y + 1, rows - 1));
  }
  down.col(0) = down.col(1);
  down.col(columns + 1) = down.col(columns);
  return (down.leftCols(columns) + 2 * down.middleCols(1, columns) + down.rightCols(columns)) / 16;
}

PartFinder::PartFinder(Shape images)
    : small_(thumbnail_for(images)),
      resampler_(images, small_, Aspect::stretch),
      thumbnail_(small_.channels, small_.size().area()),
      y_(thumbnail_.cols()),
      x_(thumbnail_.cols()) {
  for (Index i = 0; i < y_.size(); ++i) {
    const double down = share_of(i / small_.width * 2 + 1, 2 * small_.height);
    const double across = share_of(i % small_.width * 2 + 1, 2 * small_.width);
    y_[i] = static_cast<float>(down * static_cast<double>(images.height));
    x_[i] = static_cast<float>(across * static_cast<double>(images.width));
    if (std::max(std::abs(down - 0.5), std::abs(across - 0.5)) > 0.425) border_.push_back(i);
  }
}

// A pixel is described by its colour and its roughness, so a textured belt is a background too.
Eigen::ArrayXf PartFinder::foreground() {
  const Index channels = small_.channels;
  thumbnail_.array() -= thumbnail_.minCoeff();
  thumbnail_ /= std::max(thumbnail_.maxCoeff(), 1e-30F);
  Eigen::MatrixXf pixels(thumbnail_.cols(), channels + 1);
  const auto picture = [&](Index c) {
    return Picture::Map(&pixels(0, c), small_.height, small_.width);
  };
  Picture roughness = Picture::Zero(small_.height, small_.width);
  for (Index c = 0; c < channels; ++c) {
    pixels.col(c) = thumbnail_.row(c);
    const Picture smooth = blurred(picture(c));
    roughness += (picture(c) - smooth).abs();
    picture(c) = smooth;
  }
  picture(channels) = blurred(blurred(roughness)) * (2 / static_cast<float>(channels));

  // Differences under about a sixth of the image's own spread do not count.
  float least_variance = 1e-9F;
  for (const auto& values : pixels.colwise())
    least_variance += 0.03F * (values.array() - values.mean()).square().mean();
  const Eigen::MatrixXf border = pixels(border_, Eigen::seq(0, channels));
  Eigen::VectorXf weights = Eigen::VectorXf::Ones(border.rows());
  for (int round = 0;; ++round) {
    weights /= weights.sum();
    const Eigen::RowVectorXf mean = weights.transpose() * border;
    const Eigen::MatrixXf centred = border.rowwise() - mean;
    Eigen::MatrixXf covariance = centred.transpose() * weights.asDiagonal() * centred;
    covariance.diagonal().array() += least_variance;
    if (round == 1) return ((squared_distances(pixels, mean, covariance) - 8) / 16).max(0).min(1);
    // The part may touch the border, so the second round discounts pixels that stood out.
    weights = 1 / (1 + (squared_distances(border, mean, covariance) / 6).square());
  }
}

Part PartFinder::find(const ImageView& images, Index image, double scale) {
  resampler_.apply(images, image, scale, thumbnail_.data());
  const Eigen::ArrayXf mask = foreground() + 1e-4F;  // With no part, the whole image is the part.
  Part part{{}, {}, mask.mean() > 0.01F ? mask.square().sum() / mask.sum() : 0};
  Eigen::ArrayXf weights = mask;
  for (int round = 0; round < 3; ++round) {  // Specks far from the part are dropped.
    weights /= weights.sum();
    part.centre = {(weights * y_).sum(), (weights * x_).sum()};
    const Eigen::ArrayXf dy = y_ - static_cast<float>(part.centre[0]);
    const Eigen::ArrayXf dx = x_ - static_cast<float>(part.centre[1]);
    const float mixed = (weights * dy * dx).sum();
    part.covariance << (weights * dy * dy).sum(), mixed, mixed, (weights * dx * dx).sum();
    const auto reach = static_cast<float>(5 * part.covariance.trace() + 1e-6);
    weights = mask * (6 - 5 * (dy.square() + dx.square()) / reach).max(0).min(1);
  }
  return part;
}

}  // namespace subspacenet
