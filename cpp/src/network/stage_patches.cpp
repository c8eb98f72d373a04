#include "network/stage_patches.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/index.hpp"
#include "core/require.hpp"
#include "network/moments.hpp"

namespace subspacenet {
namespace {

Vector ask(const PatchSource& source, const PatchQuery& query, Index size) {
  const std::vector<double> sums = source(query);
  require(length(sums) == size, "The patch sums have the wrong length. Do all batches of images ",
          "have the same shape?");
  return Eigen::Map<const Vector>(sums.data(), size);
}

/// Adds up the second moments of the lines along `axis`.
Matrix sum_over_lines(const Matrix& moments, Shape shape, Axis axis) {
  const auto [size, step] = axis == Axis::vertical
                                ? std::pair(shape.height, shape.width * shape.channels)
                            : axis == Axis::horizontal ? std::pair(shape.width, shape.channels)
                                                       : std::pair(shape.channels, Index{1});
  Matrix sum = Matrix::Zero(size, size);
  for (Index start = 0; start < shape.values(); ++start) {
    if (start / step % size != 0) continue;
    const auto line = Eigen::seqN(start, size, step);
    sum += moments(line, line);
  }
  return sum;
}

class PatchSamples : public Samples {
 public:
  PatchSamples(const PatchSource& source, PatchQuery query, Matrix scatter)
      : source_(source), query_(std::move(query)), scatter_(std::move(scatter)) {}

  double score(const Vector& w, const Deflator& deflator) override {
    const Vector deflated = deflator.apply(w);
    query_.directions.assign(deflated.begin(), deflated.end());
    return std::sqrt(std::max(0.0, deflated.dot(scatter_ * deflated)));
  }
  Vector gradient(const Deflator& deflator) override {
    const Vector sum = ask(source_, query_, scatter_.rows());
    return deflator.apply_transposed(sum, times(deflator.basis(), sum));
  }

 private:
  const PatchSource& source_;
  PatchQuery query_;
  Matrix scatter_;
};

}  // namespace

StagePatches::StagePatches(const PatchSource& source, const Network& network, Shape patch,
                           const Execution& run)
    : source_(source),
      input_(network.input),
      shape_(patch),
      run_(run),
      moments_(std::make_shared<Vector>()) {
  query_.earlier = network.stages;
  query_.views = network.views;
  query_.patch = patch.size();
}

StagePatches StagePatches::other_view() const {
  StagePatches other = *this;
  other.query_.view = 1 - query_.view;
  return other;
}

Index StagePatches::moments_size() const {
  return PatchMoments::result_size({shape_.height, shape_.width, shape_.channels * query_.views});
}

const Vector& StagePatches::moments() const {
  if (moments_->size() == 0) *moments_ = ask(source_, query_, moments_size());
  return *moments_;
}

std::vector<Index> StagePatches::entries_of(Index view) const {
  std::vector<Index> entries(shape_.values());
  for (Index i = 0; i < shape_.values(); ++i) {
    entries[i] =
        (i / shape_.channels * query_.views + view) * shape_.channels + i % shape_.channels;
  }
  return entries;
}

Matrix StagePatches::centred_products(const Vector& sums, Index view) const {
  const Index size = shape_.values() * query_.views;
  const Matrix all =
      Eigen::Map<const Matrix>(&sums[1 + size], size, size).selfadjointView<Eigen::Upper>();
  Matrix products = all(entries_of(query_.view), entries_of(view)) / sums[0];
  const double energy = products.cwiseAbs().maxCoeff();
  // Taking each patch's own mean away is one linear map, so it can be applied to the moments.
  products.rowwise() -= products.colwise().mean().eval();
  products.colwise() -= products.rowwise().mean().eval();
  if (products.cwiseAbs().maxCoeff() <= 1e-12 * energy) products.setZero();
  return products;
}

Matrix StagePatches::scatter() const {
  Matrix products = centred_products(moments(), query_.view);
  require_enough(products.trace() > 0, "Every patch of stage ", query_.earlier.size(),
                 " is constant, so there is nothing to learn. The images are blank or constant.");
  return products;
}

Matrix StagePatches::cross_scatter() const { return centred_products(moments(), 1 - query_.view); }

Matrix StagePatches::covariance(Axis axis) const {
  const Vector sums = moments().segment(1, shape_.values() * query_.views);
  Vector mean = sums(entries_of(query_.view)) / moments()[0];
  mean.array() -= mean.mean();
  return sum_over_lines(scatter() - mean * mean.transpose(), shape_, axis);
}

// The stages are linear, so a class's mean maps are the maps of its mean image.
std::pair<Matrix, Matrix> StagePatches::class_scatters() const {
  PatchQuery query = query_;
  query.kind = PatchQuery::Kind::class_sums;
  const std::vector<double> sums = source_(query);
  const Index width = 1 + input_.values();
  const Index classes = length(sums) / width;
  const Eigen::Map<const Matrix> by_class(sums.data(), classes, width);
  require(classes >= 2 && by_class.col(0).minCoeff() > 0,
          "LDA needs two or more classes, each with an image.");
  Matrix means = by_class.col(0).cwiseInverse().asDiagonal() * by_class.rightCols(width - 1);
  const auto scatter_of = [&](const Matrix& images) {
    const std::vector<double> found =
        patch_sums(ImageView::of(images.data(), classes, input_), {}, query_, run_);
    return centred_products(Eigen::Map<const Vector>(found.data(), length(found)), query_.view);
  };
  const double mean_size = by_class.col(0).mean();
  query.kind = PatchQuery::Kind::moments;
  for (const double size : by_class.col(0)) query.class_weights.push_back(mean_size / size);
  Matrix within =
      centred_products(ask(source_, query, moments_size()), query_.view) - scatter_of(means);
  means.rowwise() -= means.colwise().mean().eval();
  return {std::move(within), scatter_of(means)};
}

Matrix StagePatches::fourth_moments(const Matrix& filters) const {
  PatchQuery query = query_;
  query.kind = PatchQuery::Kind::fourth_moments;
  query.directions.assign(filters.data(), filters.data() + filters.size());
  const Index pairs = filters.rows() * (filters.rows() + 1) / 2;
  const Vector sums = ask(source_, query, pairs * pairs) / moments()[0];
  return Eigen::Map<const Matrix>(sums.data(), pairs, pairs).selfadjointView<Eigen::Upper>();
}

std::unique_ptr<Samples> StagePatches::whole() const {
  PatchQuery query = query_;
  query.kind = PatchQuery::Kind::patch_signs;
  return std::make_unique<PatchSamples>(source_, query, scatter());
}

std::unique_ptr<Samples> StagePatches::lines(Axis axis) const {
  PatchQuery query = query_;
  query.kind =
      axis == Axis::vertical ? PatchQuery::Kind::column_signs : PatchQuery::Kind::row_signs;
  return std::make_unique<PatchSamples>(source_, query, sum_over_lines(scatter(), shape_, axis));
}

}  // namespace subspacenet
