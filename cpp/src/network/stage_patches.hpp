// What a filter learner may know about its stage's patches, each less its own mean.
#pragma once

#include <memory>
#include <utility>

#include "subspace/matrix.hpp"
#include "subspace/robust_pca.hpp"
#include "subspacenet/network.hpp"

namespace subspacenet {

enum class Axis : std::uint8_t { vertical, horizontal, channel };

/// One view's patches. It passes over the images only when asked, and its views share the passes.
class StagePatches {
 public:
  /// The first view of a stage that follows those of `network`.
  StagePatches(const PatchSource& source, const Network& network, Shape patch,
               const Execution& run);
  [[nodiscard]] StagePatches other_view() const;

  [[nodiscard]] Shape shape() const { return shape_; }
  /// The mean of x x^T over the flattened patches x. Throws if the patches do not vary at all.
  [[nodiscard]] Matrix scatter() const;
  /// The mean of x y^T, where y is the other view's patch at the same place.
  [[nodiscard]] Matrix cross_scatter() const;
  /// The covariance of the patches' lines along one axis, about the mean patch.
  [[nodiscard]] Matrix covariance(Axis axis) const;
  /// The scatter about each class's mean image, and that of those means. Classes count equally.
  [[nodiscard]] std::pair<Matrix, Matrix> class_scatters() const;
  /// Of the responses to these zero-sum filters, laid out as `unmixing` takes them.
  [[nodiscard]] Matrix fourth_moments(const Matrix& filters) const;

  /// The patches, or their columns (vertical) or rows (horizontal), as samples. A gradient is a
  /// pass.
  [[nodiscard]] std::unique_ptr<Samples> whole() const;
  [[nodiscard]] std::unique_ptr<Samples> lines(Axis axis) const;

 private:
  [[nodiscard]] const Vector& moments() const;
  [[nodiscard]] Index moments_size() const;
  [[nodiscard]] std::vector<Index> entries_of(Index view) const;
  /// From a moments query's sums: the centred products of this view's entries with a view's.
  [[nodiscard]] Matrix centred_products(const Vector& sums, Index view) const;

  const PatchSource& source_;
  PatchQuery query_;
  Shape input_, shape_;
  Execution run_;
  std::shared_ptr<Vector> moments_;
};

}  // namespace subspacenet
