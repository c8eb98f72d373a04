#include "descriptors/pooling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/index.hpp"
#include "core/require.hpp"

namespace subspacenet {
namespace {

constexpr Index directions = 64;

/// Weights that sum to 1. Those under a hundredth of the largest become zero, and cost nothing.
CellMap as_window(const CellMap& weights) {
  const CellMap kept = (weights - 0.01F * weights.maxCoeff()).max(0.0F);
  return kept / kept.sum();
}

Index window_count(Pooling pooling) {
  require(pooling <= Pooling::extremes, "The pooling is unknown.");
  switch (pooling) {
    case Pooling::rings:
    case Pooling::grid_2: return 4;
    case Pooling::grid_3: return 9;
    case Pooling::grid_6_means: return 36;
    default: return 1;
  }
}

/// Window `i` of a pooling whose windows are the same for every image.
CellMap fixed_window(Pooling pooling, Index i, const CellGrid& grid) {
  const auto bell = [](const CellMap& squares, float width) {
    return as_window(((squares.minCoeff() - squares) / (2 * width * width)).exp());
  };
  switch (pooling) {
    case Pooling::whole: return as_window(CellMap::Ones(grid.cells()));
    case Pooling::middle: return bell(grid.radius.square(), 0.35F);
    case Pooling::core: return bell(grid.radius.square(), 0.18F);
    case Pooling::rings: return bell((grid.radius - 0.35F * static_cast<float>(i)).square(), 0.15F);
    default: break;
  }
  const Index side = std::lround(std::sqrt(window_count(pooling)));
  const auto centre = [&](Index k) { return static_cast<float>(share_of(2 * k + 1, side) - 1); };
  return bell((grid.y - centre(i / side)).square() + (grid.x - centre(i % side)).square(),
              1 / static_cast<float>(side));
}

/// Replaces a covariance by about log2(1 + covariance / 0.05), using only products.
///
/// For a number x from 0 to 1, the step x -> 2x - x^2 doubles x while it is small, and then holds
/// it at 1. So a sum over 13 steps counts those that x spends near 1, which is about
/// log2(1 + 2^13 x). For x = 1/64 it is 6.7. The same polynomial does this to each eigenvalue.
void take_logarithm(Cells& matrix, Cells& square) {
  constexpr int steps = 13;
  Cells x = matrix / std::max(0.05F * (1 << steps), matrix.trace());
  matrix = x;
  for (int step = 1; step < steps; ++step) {
    multiply(x, x, square);
    x = 2 * x - square;
    matrix += x;
  }
}

}  // namespace

Index pooled_count(Pooling pooling, Index projected) {
  if (pooling == Pooling::extremes) return 2 * directions;
  const Index covariances = pooling == Pooling::grid_6_means ? 0 : projected * (projected + 1) / 2;
  return window_count(pooling) * (projected + covariances);
}

Pool::Pool(const FeatureBlock& block, const CellGrid& grid)
    : block_(block), projected_(projected_count(block.traits, grid)) {
  if (block.pooling <= Pooling::grid_6_means) {
    windows_.resize(window_count(block.pooling), grid.cells());
    for (Index i = 0; i < windows_.rows(); ++i)
      windows_.row(i) = fixed_window(block.pooling, i, grid);
  } else if (block.pooling == Pooling::unlike_border) {
    border_ = border_weights(grid);
  } else if (block.pooling == Pooling::extremes) {
    std::minstd_rand random;  // NOLINT: saved models depend on this very sequence.
    windows_.resize(padded_count(block.traits, grid), directions);
    std::generate_n(windows_.data(), windows_.size(),
                    [&] { return static_cast<float>(random() % 2001) / 1000 - 1; });
  }
}

float* Pool::write_moments(const Cells& cells, const CellMap& weights, Moments& moments,
                           float* out) {
  moments.measure(cells, weights);
  out = std::copy_n(moments.mean.data(), projected_, out);
  take_logarithm(moments.covariance, product_);
  // One triangle, scaled so that distances are those between whole matrices.
  for (Index i = 0; i < projected_; ++i) {
    const float* row = &moments.covariance(i, 0);
    out = std::transform(row, row + i, out, [](float value) { return 1.41421356F * value; });
    *out++ = row[i];
  }
  return out;
}

void Pool::write_extremes(const Cells& cells, float* out) {
  constexpr Index batch = 48;
  using Along = Eigen::Array<float, 1, directions>;
  Along least = Along::Constant(HUGE_VALF);
  Along most = -least;
  product_.resize(batch, directions);
  for (Index first = 0; first < cells.rows(); first += batch) {
    const Index rows = std::min(batch, cells.rows() - first);
    kernels::active().small_product({&cells(first, 0), cells.cols(), 1}, rows, cells.cols(),
                                    windows_.data(), directions, product_.data());
    for (Index i = 0; i < rows; ++i) {
      least = least.min(Along::Map(&product_(i, 0)));
      most = most.max(Along::Map(&product_(i, 0)));
    }
  }
  Along::Map(out) = least;
  Along::Map(out + directions) = most;
}

void Pool::apply(const Cells& cells, const CellMap& foreground, Moments& moments, float* out) {
  switch (block_.pooling) {
    case Pooling::extremes: write_extremes(cells, out); break;
    case Pooling::grid_6_means:
      multiply(windows_, cells, product_);
      Cells::Map(out, product_.rows(), projected_) = product_.leftCols(projected_);
      break;
    case Pooling::foreground: write_moments(cells, as_window(foreground), moments, out); break;
    case Pooling::unlike_border: {
      moments.measure(cells, border_);
      // The border's own cells are at a squared distance of about 1 for each number.
      const CellMap distances =
          squared_distances(cells, moments.gaussian(0.1F)) / static_cast<float>(projected_);
      write_moments(cells, as_window((distances - 1.5F).max(1e-3F).min(3.0F)), moments, out);
      break;
    }
    case Pooling::unusual: {
      Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(cells.cols());
      for (const auto& cell : cells.rowwise()) mean += cell;
      mean /= static_cast<float>(cells.rows());
      CellMap squares(cells.rows());
      for (Index i = 0; i < cells.rows(); ++i) squares[i] = (cells.row(i) - mean).squaredNorm();
      write_moments(cells, as_window(squares.square() + 1e-6F), moments, out);
      break;
    }
    default: {
      float* next = out;
      for (const auto& window : windows_.rowwise())
        next = write_moments(cells, window, moments, next);
    }
  }
  Eigen::Map<CellMap>(out, size()) *= static_cast<float>(block_.scale);
}

CellMap likeness(const Cells& cells, const Gaussian& first, const Gaussian& second) {
  const auto offset = static_cast<float>(first.log_determinant - second.log_determinant);
  const CellMap odds_against =
      0.5F * (squared_distances(cells, first) - squared_distances(cells, second) + offset) + 1;
  return 1 / (1 + odds_against.min(30.0F).max(-30.0F).exp()) + 1e-3F;
}

}  // namespace subspacenet
