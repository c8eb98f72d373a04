#include "descriptors/cells.hpp"

#include <Eigen/Cholesky>

#include "core/index.hpp"

namespace subspacenet {
namespace {

constexpr Index lanes = kernels::max_lanes;
using Lanes = Eigen::Array<float, lanes, 1>;

template <class Chosen>
CellMap equal_weights(const Chosen& chosen) {
  return chosen.template cast<float>() / static_cast<float>(chosen.count());
}

}  // namespace

Index padded_count(Traits traits, const CellShape& grid) {
  return round_up(projected_count(traits, grid), lanes);
}

Maps room_for_traits(const CellGrid& grid) {
  return Maps(most_traits, round_up(grid.cells(), 2 * lanes) + lanes);
}

void multiply(const Cells& a, const Cells& b, Cells& out) {
  out.resize(a.rows(), b.cols());
  kernels::active().small_product({a.data(), a.cols(), 1}, a.rows(), a.cols(), b.data(), b.cols(),
                                  out.data());
}

void project(const Maps& traits, const Projection& projection, const CellGrid& grid, Cells& out) {
  out.resize(grid.cells(), padded_count(projection.traits, grid));
  kernels::active().small_product({traits.data(), 1, traits.cols()}, out.rows(),
                                  trait_count(projection.traits, grid) + 1,
                                  projection.weights.data(), out.cols(), out.data());
}

void Moments::measure(const Cells& cells, const CellMap& weights) {
  const Index width = cells.cols();
  const kernels::Table& kernel = kernels::active();
  mean.resize(width);
  kernel.small_product({weights.data(), 0, 1}, 1, cells.rows(), cells.data(), width, mean.data());
  if (centred_.size() < cells.size()) centred_.resize(cells.rows(), width);
  const CellMap roots = weights.sqrt();
  Index used = 0;
  for (Index i = 0; i < cells.rows(); ++i) {
    if (weights[i] == 0) continue;
    for (Index j = 0; j < width; j += lanes) {
      Lanes::Map(centred_.data() + used * width + j) =
          roots[i] * (Lanes::Map(&cells(i, j)) - Lanes::Map(&mean[j]));
    }
    ++used;
  }
  covariance.resize(width, width);
  kernel.small_product({centred_.data(), 1, width}, width, used, centred_.data(), width,
                       covariance.data());
}

Gaussian Moments::gaussian(float ridge) const {
  const Eigen::MatrixXf identity = Eigen::MatrixXf::Identity(mean.size(), mean.size());
  // The second term is above the rounding of a very large covariance.
  const Eigen::LLT<Eigen::MatrixXf> factor(covariance +
                                           (ridge + 1e-5F * covariance.trace()) * identity);
  const Eigen::MatrixXf precision = factor.solve(identity);
  return {{mean.begin(), mean.end()},
          {precision.data(), precision.data() + precision.size()},
          2 * factor.matrixLLT().diagonal().cast<double>().array().log().sum()};
}

CellMap squared_distances(const Cells& cells, const Gaussian& gaussian) {
  constexpr Index batch = 64;
  const Index width = cells.cols();
  const Cells precision = Cells::Map(gaussian.precision.data(), width, width);
  const auto mean = Eigen::RowVectorXf::Map(gaussian.mean.data(), width);
  CellMap distances(cells.rows());
  Cells centred;
  Cells weighted;
  for (Index first = 0; first < cells.rows(); first += batch) {
    centred = cells.middleRows(first, std::min(batch, cells.rows() - first)).rowwise() - mean;
    multiply(centred, precision, weighted);
    for (Index i = 0; i < centred.rows(); ++i)
      distances[first + i] = centred.row(i).dot(weighted.row(i));
  }
  return distances;
}

CellMap border_weights(const CellGrid& grid) {
  const CellMap edge = grid.y.abs().max(grid.x.abs());
  return equal_weights(edge >= std::min(0.8F, edge.maxCoeff()));
}

CellMap centre_weights(const CellGrid& grid) { return equal_weights(grid.radius < 0.45F); }

}  // namespace subspacenet
