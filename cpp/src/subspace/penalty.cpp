#include "subspace/penalty.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {
namespace {

/// Conjugate gradients for a positive definite system whose diagonal is about 1. `multiply(p, out)`
/// returns p . out. The guess in x is first scaled to fit best, as only its direction is known.
template <class Multiply>
void conjugate_gradients(Multiply multiply, Index size, double* residual, double* x,
                         double* direction, double* product, const Execution& run) {
  constexpr double tolerance = 1e-8;  // At 1e-5, signs flip and the components change.
  const kernels::Table& kernel = kernels::active();
  Eigen::Map<Vector> r(residual, size);
  Eigen::Map<Vector> p(direction, size);
  const double goal = tolerance * tolerance * r.squaredNorm();
  p = Eigen::Map<Vector>(x, size);
  std::fill_n(x, size, 0);
  const double curvature = multiply(direction, product);
  const double fit = curvature > 0 ? p.dot(r) / curvature : 0;
  double left = kernel.descend(fit, 0, product, size, x, residual, direction);
  for (Index steps = 0; left > goal && goal > 0 && steps < 10 * size; ++steps) {
    if (steps % 16 == 15) checkpoint(run);
    left = kernel.descend(left / multiply(direction, product), 1 / left, product, size, x, residual,
                          direction);
  }
}

/// A grid is a chequerboard, on which no two red cells are neighbours. Eliminating them leaves
/// half the unknowns, in a system that needs half the steps.
///
/// Each axis gets a border of dead cells and an odd stride. A cell's colour is then the parity of
/// its position, and its neighbours lie at fixed offsets in the other colour's array.
class GridPenalty : public Penalty {
 public:
  GridPenalty(const Neighbours& neighbours, const Vector& mask) {
    const std::vector<Index>& sides = neighbours.grid;
    std::vector<Index> strides(sides.size());
    Index span = 1;
    for (Index axis = length(sides) - 1; axis >= 0; --axis) {
      if (axis == neighbours.channel_axis || sides[axis] == 1) continue;
      strides[axis] = span;
      for (const Index step : {span, -span}) {
        to_black_.push_back((step - 1) / 2);
        to_red_.push_back((step + 1) / 2);
      }
      guard_ = round_up(span / 2 + 1, kernels::max_lanes);
      span = span * (sides[axis] + 1) | 1;
    }
    if (neighbours.channel_axis >= 0) {
      strides[neighbours.channel_axis] = span;
      span *= sides[neighbours.channel_axis];
    }
    half_ = round_up(span / 2 + 1, kernels::max_lanes);
    for (Index value = 0; value < mask.size(); ++value) {
      Index position = 0;
      for (Index axis = length(sides) - 1, rest = value; axis >= 0; rest /= sides[axis--]) {
        position += rest % sides[axis] * strides[axis];
      }
      places_.push_back(position / 2 + position % 2 * (half_ + guard_));
    }
    inside = mask;
    Board in(*this);
    for (Index i = 0; i < mask.size(); ++i) in.red[places_[i]] = mask[i];
    Board counts(*this);
    spread(in.black, to_black_, in.red, nullptr, counts.red);
    spread(in.red, to_red_, in.black, nullptr, counts.black);
    degrees = counts.values(*this);
  }

  void solve(const Vector& q, const Vector& v, double eta2, Vector& w,
             const Execution& run) const override {
    Board gain(*this);
    Board own(*this);  // The solution if the neighbours were zero.
    Board solution(*this);
    for (Index i = 0; i < w.size(); ++i) {
      gain.red[places_[i]] = eta2 * q[i];
      own.red[places_[i]] = q[i] * v[i];
      solution.red[places_[i]] = w[i];
    }
    Board scaled(*this);
    Board work(*this);
    Board search(*this);
    const auto array = [this](double* values) { return Eigen::Map<Eigen::ArrayXd>(values, half_); };
    // The unknown is y = w / root on the black cells, which makes the system symmetric.
    double* root = work.red;
    double* residual = work.black;
    array(root) = array(gain.black).sqrt();
    spread(own.red, to_red_, gain.black, own.black, residual);
    double* inverse_root = search.red;  // Or zero, on a dead cell.
    array(inverse_root) = array(root) / array(gain.black).max(1e-300);
    array(residual) *= array(inverse_root);
    array(solution.black) *= array(inverse_root);
    array(gain.red) *= -1;
    conjugate_gradients(
        [&](const double* p, double* out) {
          kernels::active().scale_by(p, root, half_, scaled.black);
          spread(scaled.black, to_black_, gain.red, nullptr, scaled.red);
          return spread(scaled.red, to_red_, root, p, out);
        },
        half_, residual, solution.black, search.red, search.black, run);
    array(gain.red) *= -1;
    array(solution.black) *= array(root);
    spread(solution.black, to_black_, gain.red, own.red, solution.red);
    // Tiny loadings can grow back, so they need relative accuracy, which this last sweep gives.
    spread(solution.red, to_red_, gain.black, own.black, solution.black);
    w = solution.values(*this);
  }

 private:
  /// The two colours' arrays, with zeros around each.
  struct Board {
    AlignedVector<double> storage;
    double *red, *black;

    explicit Board(const GridPenalty& grid)
        : storage(3 * grid.guard_ + 2 * grid.half_),
          red(storage.data() + grid.guard_),
          black(red + grid.half_ + grid.guard_) {}
    [[nodiscard]] Vector values(const GridPenalty& grid) const {
      return Vector::NullaryExpr(length(grid.places_),
                                 [&](Index i) { return red[grid.places_[i]]; });
    }
  };

  double spread(const double* in, const std::vector<Index>& offsets, const double* gain,
                const double* base, double* out) const {
    return kernels::active().spread(in, offsets.data(), length(offsets), gain, base, half_, out);
  }

  Index half_ = 0, guard_ = 0;
  std::vector<Index> places_, to_black_, to_red_;
};

class GraphPenalty : public Penalty {
 public:
  GraphPenalty(const Neighbours& neighbours, const Vector& mask)
      : offsets_(neighbours.graph_offsets),
        columns_(neighbours.graph_columns),
        weights_(neighbours.graph_weights) {
    const Index size = mask.size();
    require(length(offsets_) == size + 1, "The graph has ", length(offsets_) - 1,
            " nodes, but a sample has ", size, " values.");
    require(offsets_.front() == 0 && std::is_sorted(offsets_.begin(), offsets_.end()) &&
                offsets_.back() == length(columns_) && columns_.size() == weights_.size() &&
                std::all_of(columns_.begin(), columns_.end(),
                            [&](Index j) { return j >= 0 && j < size; }),
            "The graph is not a valid CSR matrix.");
    for (const double weight : weights_) {
      require(weight >= 0 && weight < 1e100,
              "The graph's weights must be finite and not negative.");
    }
    for (Index i = 0; i < size; ++i) {
      for (Index e = offsets_[i]; e < offsets_[i + 1]; ++e) {
        const Index j = columns_[e];
        require(std::abs(weight(j, i) - weights_[e]) <= 1e-6 * weights_[e],
                "The graph is not symmetric: entries (", i, ", ", j, ") and (", j, ", ", i,
                ") differ.");
        if (j == i) weights_[e] = 0;  // A loop adds nothing to a Laplacian.
      }
    }
    inside = mask;
    degrees = from_neighbours(mask);
  }

  void solve(const Vector& q, const Vector& v, double eta2, Vector& w,
             const Execution& run) const override {
    const Vector root = q.cwiseSqrt();
    Vector residual = root.cwiseProduct(v);
    Vector y = (root.array() > 0).select(w.cwiseQuotient(root), 0);
    Vector direction(y.size());
    Vector product(y.size());
    conjugate_gradients(
        [&](const double* /*direction*/, double* /*product*/) {
          product =
              direction - eta2 * root.cwiseProduct(from_neighbours(root.cwiseProduct(direction)));
          return product.dot(direction);
        },
        y.size(), residual.data(), y.data(), direction.data(), product.data(), run);
    w = q.cwiseProduct(v + eta2 * from_neighbours(root.cwiseProduct(y)));
  }

 private:
  [[nodiscard]] double weight(Index i, Index j) const {
    const auto last = columns_.begin() + offsets_[i + 1];
    const auto found = std::lower_bound(columns_.begin() + offsets_[i], last, j);
    return found != last && *found == j ? weights_[found - columns_.begin()] : 0;
  }

  [[nodiscard]] Vector from_neighbours(const Vector& x) const {
    return Vector::NullaryExpr(x.size(), [&](Index i) {
      double sum = 0;
      for (Index e = offsets_[i]; e < offsets_[i + 1]; ++e) sum += weights_[e] * x[columns_[e]];
      return sum;
    });
  }

  std::vector<std::int64_t> offsets_;
  std::vector<std::int32_t> columns_;
  std::vector<double> weights_;
};

}  // namespace

std::unique_ptr<Penalty> Penalty::over(const Neighbours& neighbours, Index size) {
  const std::vector<std::uint8_t>& mask = neighbours.mask;
  require(mask.empty() || length(mask) == size, "The mask has ", mask.size(),
          " entries, but a sample has ", size, " values.");
  const Vector inside =
      Vector::NullaryExpr(size, [&](Index i) { return mask.empty() || mask[i] != 0 ? 1.0 : 0.0; });
  require(inside.sum() > 0, "The mask leaves no values.");
  if (!neighbours.graph_offsets.empty()) return std::make_unique<GraphPenalty>(neighbours, inside);
  double cells = 1;
  for (const Index side : neighbours.grid) cells *= static_cast<double>(std::max<Index>(side, 0));
  require(cells == static_cast<double>(size) && neighbours.channel_axis < length(neighbours.grid),
          "The grid's shape does not fit samples of ", size, " values.");
  return std::make_unique<GridPenalty>(neighbours, inside);
}

void check_etas(Etas etas) {
  for (const double eta : {etas.sparsity, etas.smoothness}) {
    require(eta >= 0 && eta <= 1e12, "eta1 and eta2 must be from 0 to 1e12, not ", eta, ".");
  }
}

bool penalised_step(const Penalty* penalty, Etas etas, Vector v, Vector& w, const Execution& run) {
  const auto [eta1, eta2] = etas;
  const auto normalize = [](Vector& x) {
    return kernels::active().to_unit_length(x.data(), x.size());
  };
  if (eta2 > 0) {
    if (!normalize(v)) return false;
    const auto diagonal = 1 + eta2 * penalty->degrees.array();
    const Vector q = eta1 > 0 ? Vector(w.array().abs() / (w.array().abs() * diagonal + eta1))
                              : Vector(penalty->inside.array() / diagonal);
    Vector solution = w;
    penalty->solve(q, v, eta2, solution, run);
    v.swap(solution);
  } else if (eta1 > 0) {
    v.array() *= w.array().abs() / (w.array().abs() + eta1);
  }
  if (!normalize(v)) return false;
  w.swap(v);
  return true;
}

}  // namespace subspacenet
