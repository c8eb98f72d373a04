// RSSPCA over images: reads them, runs the solver, and applies its result.
#include "subspacenet/decomposition.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "decomposition/checks.hpp"
#include "image/pixels.hpp"
#include "kernels/kernels.hpp"
#include "subspace/matrix_samples.hpp"
#include "subspace/principal.hpp"

namespace subspacenet {
namespace {

using Mask = std::vector<std::uint8_t>;

void read_sample(const ImageView& images, Index image, const Mask& mask, double* out) {
  const Shape shape = images.shape;
  for_each_pixel(images, image, [=](Index y, Index x, Index c, auto value) {
    out[(y * shape.width + x) * shape.channels + c] = static_cast<double>(value);
  });
  for (Index i = 0; i < length(mask); ++i) out[i] = mask[i] != 0 ? out[i] : 0;
  const double size = Eigen::Map<Vector>(out, shape.values()).squaredNorm();
  require(size < 1e120, "The samples contain NaN, infinity or values above 1e60.");
}

/// The sides that are longer than 1. An image and the same image with one channel have the same.
std::vector<Index> long_sides(std::vector<Index> sides) {
  sides.erase(std::remove(sides.begin(), sides.end(), 1), sides.end());
  return sides;
}

/// Flat samples fit any shape of their size. Others must not be a transposed or reshaped copy.
void check_layout(const std::vector<Index>& fitted, Shape given) {
  std::vector<Index> sides = fitted;
  for (; sides.size() > 3; sides.pop_back()) sides[sides.size() - 2] *= sides.back();
  const std::vector<Index> expected = long_sides(sides);
  const std::vector<Index> found = long_sides({given.height, given.width, given.channels});
  if (expected.size() <= 1 || found.size() <= 1 || expected == found) return;
  sides.resize(3, 1);
  fail("The samples are ", given,
       ", but the decomposition was fitted on another shape: ", Shape{sides[0], sides[1], sides[2]},
       ".");
}

/// What all fits to one set of images share.
class Problem {
 public:
  Problem(const ImageView& images, const DecompositionSpec& spec, const Execution& run)
      : spec_(checked(spec, images)),
        neighbours_(neighbours_of(images.shape)),
        penalty_(Penalty::over(neighbours_, images.shape.values())),
        matrix_(
            images.count, images.shape.values(),
            images.type == PixelType::float32 || images.type <= PixelType::int16,
            [&](Index i, double* out) { read_sample(images, i, spec.neighbours.mask, out); }, run),
        starts_(principal_components(matrix_, spec.components, run)),
        coarse_(coarse_if_useful(matrix_, spec.power, run)) {}

  [[nodiscard]] const SampleMatrix& matrix() const { return matrix_; }

  [[nodiscard]] RobustComponents solve(Etas etas, const Execution& run) const {
    MatrixSamples samples(matrix_, coarse_.get(), spec_.power, spec_.tolerance, run);
    RobustComponents found = robust_components(
        samples, starts_,
        {spec_.tolerance, spec_.most_iterations, spec_.deflation, penalty_.get(), etas}, run);
    fix_signs(found.components);
    return found;
  }

  [[nodiscard]] Decomposition with(const Matrix& components) const {
    return {flatten(matrix_.mean()), flatten(components), neighbours_.mask, neighbours_.grid,
            neighbours_.channel_axis};
  }

 private:
  static const DecompositionSpec& checked(const DecompositionSpec& spec, const ImageView& images) {
    check_images(images);
    require(spec.components > 0, "n_components must be positive.");
    require(spec.power >= 1 && spec.power <= 100, "p must be from 1 to 100, not ", spec.power, ".");
    require(spec.tolerance >= 0 && spec.most_iterations > 0, "tol and max_iter must be positive.");
    require_memory(
        6.0 * static_cast<double>(images.count) * static_cast<double>(images.shape.values()),
        "The data");
    return spec;
  }

  [[nodiscard]] Neighbours neighbours_of(Shape shape) const {
    Neighbours neighbours = spec_.neighbours;
    if (neighbours.grid.empty()) {
      neighbours.grid = {shape.height, shape.width};
      neighbours.channel_axis = shape.channels > 1 ? 2 : -1;
      if (shape.channels > 1) neighbours.grid.push_back(shape.channels);
    }
    return neighbours;
  }

  const DecompositionSpec& spec_;
  Neighbours neighbours_;
  std::unique_ptr<Penalty> penalty_;
  SampleMatrix matrix_;
  Matrix starts_;
  std::unique_ptr<CoarseMatrix> coarse_;
};

}  // namespace

void check_decomposition(const Decomposition& decomposition) {
  const auto& [mean, components, mask, shape, channel_axis] = decomposition;
  require(!mean.empty() && !components.empty() && components.size() % mean.size() == 0 &&
              (mask.empty() || mask.size() == mean.size()),
          "The mean, the components and the mask do not belong together.");
  double values = 1;
  for (const Index side : shape) values *= static_cast<double>(std::max<Index>(side, 0));
  require((shape.empty() || values == static_cast<double>(mean.size())) && channel_axis >= -1 &&
              channel_axis < length(shape),
          "The shape does not fit the mean.");
}

DecompositionFit fit_decomposition(const ImageView& images, Etas etas,
                                   const DecompositionSpec& spec, const Execution& run) {
  check_etas(etas);
  const Execution quiet = progress_muted(run);
  const Problem problem(images, spec, quiet);
  const RobustComponents found = problem.solve(etas, progress_between(run, 0.1, 1));
  const auto freedom = static_cast<double>(images.count - 1);
  DecompositionFit fit{problem.with(found.components),
                       {},
                       problem.matrix().squared_norm() / freedom,
                       found.iterations,
                       found.converged};
  const Matrix basis = orthonormal_basis(found.components);
  for (const auto& direction : basis.rowwise()) {
    fit.variances.push_back(problem.matrix().project(direction, quiet).squaredNorm() / freedom);
  }
  return fit;
}

EtaSweep sweep_etas(const ImageView& images, const ImageView& probes,
                    const std::vector<Etas>& settings, const DecompositionSpec& spec,
                    const Execution& run) {
  std::for_each(settings.begin(), settings.end(), check_etas);
  check_images(probes);
  require(probes.shape == images.shape, "The probes and the images differ in shape.");
  const Execution quiet = progress_muted(run);
  const Problem problem(images, spec, quiet);
  const Index k = spec.components;
  require_memory(
      8.0 * static_cast<double>(length(settings) * k) * static_cast<double>(probes.count + k),
      "The sweep's result");
  EtaSweep sweep{std::vector<double>(settings.size() * probes.count * k),
                 std::vector<double>(settings.size() * k * k)};
  parallel_for(length(settings), run, [&](const Task& task) {
    const Matrix components = problem.solve(settings[task.index], quiet).components;
    const std::vector<double> scores = problem.with(components).transform(probes, quiet);
    std::copy(scores.begin(), scores.end(), &sweep.scores[task.index * probes.count * k]);
    const kernels::Rows<double> rows{components.data(), k, components.cols()};
    kernels::active().dots_f64(rows, rows, rows.pitch, &sweep.overlaps[task.index * k * k], k);
  });
  return sweep;
}

std::vector<double> Decomposition::transform(const ImageView& images, const Execution& run) const {
  check_decomposition(*this);
  check_images(images);
  const Index size = length(mean);
  require(images.shape.values() == size, "X has ", images.shape.values(),
          " features, but the decomposition is expecting ", size, " features as input.");
  check_layout(shape, images.shape);
  const Index k = length(components) / size;
  require_memory(8.0 * static_cast<double>(images.count) * static_cast<double>(k), "The output");
  std::vector<double> scores(images.count * k);
  const Index per_task = std::max<Index>(6, (1 << 15) / size / 6 * 6);
  parallel_for(divide_up(images.count, per_task), run, [&](const Task& task) {
    const Index first = task.index * per_task;
    Matrix centred(std::min(per_task, images.count - first), size);
    for (Index i = 0; i < centred.rows(); ++i) read_sample(images, first + i, mask, &centred(i, 0));
    centred.rowwise() -= rows_of(mean, size).row(0);
    Matrix products = Matrix::Zero(k, centred.rows());
    kernels::active().dots_f64({components.data(), k, size}, {centred.data(), centred.rows(), size},
                               size, products.data(), centred.rows());
    Eigen::Map<Matrix>(&scores[first * k], centred.rows(), k) = products.transpose();
  });
  return scores;
}

std::vector<double> Decomposition::reconstruct(const std::vector<double>& scores,
                                               const Execution& run) const {
  check_decomposition(*this);
  const Index size = length(mean);
  const MatrixView rows = rows_of(components, size);
  const Index k = rows.rows();
  require(length(scores) % k == 0, "Each sample must have ", k, " scores.");
  const MatrixView given = rows_of(scores, k);
  require(given.allFinite(), "The scores contain NaN or infinity.");
  require_memory(8.0 * static_cast<double>(given.rows()) * static_cast<double>(size), "The output");
  // The components are a triangular mix of an orthonormal basis, and so are their scores.
  const Matrix basis = orthonormal_basis(rows);
  Matrix mix(k, k);
  for (Index i = 0; i < k; ++i) {
    mix.row(i) = times(basis, rows.row(i));
    if (mix(i, i) == 0) mix(i, i) = 1;  // A repeated component, whose basis vector is zero.
  }
  std::vector<double> samples(given.rows() * size);
  parallel_for(given.rows(), run, [&](const Task& task) {
    Vector sample = rows_of(mean, size).row(0);
    add_rows(basis, mix.triangularView<Eigen::Lower>().solve(Vector(given.row(task.index))),
             sample);
    std::copy(sample.begin(), sample.end(), &samples[task.index * size]);
  });
  return samples;
}

}  // namespace subspacenet
