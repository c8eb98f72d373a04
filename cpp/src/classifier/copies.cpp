#include "classifier/copies.hpp"

#include <algorithm>
#include <map>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "image/part.hpp"
#include "image/pixels.hpp"
#include "image/preparer.hpp"
#include "kernels/kernels.hpp"
#include "subspace/matrix.hpp"

namespace subspacenet {
namespace {

/// Near-copies are this close, as the squared distance of unit vectors, and as a share of the
/// distance to the nearest other class.
constexpr double farthest_copy = 0.08, share_of_gap = 0.1;
constexpr Index most_rivals = 256;
constexpr Index most_tried = 4;          // The nearest few are enough to link a whole burst.
constexpr Index most_classmates = 2048;  // That an image is compared with. They come before it.

/// Sets that can be joined. Each is named by its least member.
class Sets {
 public:
  explicit Sets(Index count) : parents_(range(0, count)) {}
  Index find(Index item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(Index a, Index b) {
    const Index one = find(a);
    const Index other = find(b);
    parents_[std::max(one, other)] = std::min(one, other);
  }
  std::vector<Index> names() && {
    for (Index item = 0; item < length(parents_); ++item) parents_[item] = find(item);
    return std::move(parents_);
  }

 private:
  std::vector<Index> parents_;
};

/// One thumbnail in each row, about its mean and of unit length.
Picture thumbnails_of(const ImageView& images, Shape shape, const Execution& run) {
  Picture thumbnails(images.count, shape.values());
  PerThread<Preparer> preparers(run);
  parallel_for(images.count, run, [&](const Task& task) {
    const float* values =
        preparers.get(task, images.shape, shape, Preparation{true}).apply(images, task.index);
    const Eigen::RowVectorXf centred = Eigen::RowVectorXf::Map(values, shape.values()).array() - 1;
    thumbnails.row(task.index) = centred.normalized();
  });
  return thumbnails;
}

/// A thumbnail, and two orthonormal rows for how it changes when it moves a little.
Picture with_shifts(const Eigen::RowVectorXf& thumbnail, Shape shape) {
  Eigen::Matrix<float, 3, Eigen::Dynamic, Eigen::RowMajor> rows(3, thumbnail.size());
  const Index line = shape.width * shape.channels;
  for (Index i = 0; i < thumbnail.size(); ++i) {
    const auto change = [&](Index step, Index place, Index end) {
      return thumbnail[place + step < end ? i + step : i] - thumbnail[place >= step ? i - step : i];
    };
    rows.col(i) << thumbnail[i], change(shape.channels, i % line, line),
        change(line, i, thumbnail.size());
  }
  rows.row(1).normalize();
  rows.row(2) -= rows.row(2).dot(rows.row(1)) * rows.row(1);
  rows.row(2).normalize();
  return rows;
}

/// The squared distances to some rows of thumbnails, less what a small shift explains.
Vector distances_to(const Picture& own, const Picture& others, Index first, Index count) {
  if (count == 0) return {};
  const Index size = own.cols();
  Matrix products = Matrix::Zero(count, 3);
  kernels::active().dots_f32({others.data() + first * size, count, size}, {own.data(), 3, size},
                             size, products.data(), 3);
  const Eigen::RowVector3d itself = (own.matrix() * own.matrix().row(0).transpose()).cast<double>();
  products.rowwise() -= itself;
  return -2 * products.col(0) - products.rightCols(2).rowwise().squaredNorm();
}

/// The same kind of distance between two whole images, at the best shift of up to two pixels.
double distance_when_aligned(const ImageView& images, Index a, Index b) {
  const Shape shape = images.shape;
  const auto read = [&](Index image) {
    Picture planes(shape.channels * shape.height, shape.width);
    read_planes(images, image, safe_scale(images.slice(image, 1)), planes.data(), shape.width,
                shape.size().area());
    planes -= planes.mean();
    planes.matrix().normalize();
    return planes;
  };
  const Picture one = read(a);
  const Picture other = read(b);
  const Index down = std::min<Index>(2, shape.height / 8);
  const Index across = std::min<Index>(2, shape.width / 8);
  const Index rows = one.rows() - 2 * down;
  const Index columns = one.cols() - 2 * across;
  const auto middle = one.block(down, across, rows, columns);
  float least = HUGE_VALF;
  for (Index y = 0; y <= 2 * down; ++y) {
    for (Index x = 0; x <= 2 * across; ++x)
      least = std::min(least, (middle - other.block(y, x, rows, columns)).square().sum());
  }
  return least * share_of(one.size(), middle.size());
}

}  // namespace

std::vector<Index> originals_of(const ImageView& images, const std::vector<std::int32_t>& labels,
                                const Execution& run) {
  constexpr Index side = 12;
  const Shape shape = images.shape.height == 1 ? Shape{1, 64, images.shape.channels}
                                               : Shape{side, side, images.shape.channels};
  std::vector<Index> order = range(0, images.count);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return labels[a] < labels[b]; });
  const auto every_column = Eigen::seqN(0, shape.values());
  const Picture sorted = thumbnails_of(images, shape, run)(order, every_column);
  // Every class has a rival, however rare it is.
  std::map<std::int32_t, std::vector<Index>> places;
  for (Index place = 0; place < images.count; ++place)
    places[labels[order[place]]].push_back(place);
  std::vector<Index> rival_places;
  for (const auto& own : places) {
    for (const Index place : thinned(own.second, divide_up(most_rivals, length(places))))
      rival_places.push_back(place);
  }
  const Picture rivals = sorted(rival_places, every_column);

  // In a small image one pixel is a large shift, so its thumbnail only picks what to compare whole.
  const bool is_small = images.shape.size().area() <= 48 * 48;
  const double screen = is_small ? 0.4 : farthest_copy;
  std::vector<std::vector<Index>> copies(images.count);
  parallel_for(images.count, run, [&](const Task& task) {
    const Index place = task.index;
    const std::int32_t label = labels[order[place]];
    Index first = place;
    while (first > 0 && place - first < most_classmates && labels[order[first - 1]] == label)
      --first;
    const Picture own = with_shifts(sorted.row(place), shape);
    Vector distances = distances_to(own, sorted, first, place - first);
    if (!(distances.array() < screen).any()) return;
    const Vector to_rivals = distances_to(own, rivals, 0, rivals.rows());
    double gap = HUGE_VAL;
    Index rival = -1;
    for (Index r = 0; r < rivals.rows(); ++r) {
      // A rival that is the same picture is a wrong label, and says nothing of the gap.
      if (labels[order[rival_places[r]]] == label || to_rivals[r] < 1e-5 || to_rivals[r] >= gap)
        continue;
      gap = to_rivals[r];
      rival = order[rival_places[r]];
    }
    const Index image = order[place];
    if (is_small && rival >= 0) gap = distance_when_aligned(images, image, rival);
    const double limit = std::min(farthest_copy, share_of_gap * gap);
    for (Index tried = 0, i = 0; tried < most_tried && distances.minCoeff(&i) < screen; ++tried) {
      const Index other = order[first + i];
      if ((is_small ? distance_when_aligned(images, image, other) : distances[i]) < limit)
        copies[image].push_back(other);
      distances[i] = HUGE_VAL;
    }
  });
  Sets sets(images.count);
  for (Index image = 0; image < images.count; ++image) {
    for (const Index other : copies[image]) sets.join(image, other);
  }
  return std::move(sets).names();
}

std::vector<Index> joined_groups(const std::vector<Index>& originals,
                                 const std::vector<std::int32_t>& given) {
  if (given.empty()) return originals;
  std::map<std::int32_t, Index> firsts;
  std::vector<Index> groups(originals.size());
  for (Index image = 0; image < length(groups); ++image)
    groups[image] = firsts.try_emplace(given[originals[image]], image).first->second;
  return groups;
}

}  // namespace subspacenet
