// The one solver for PCA-L1 (Kwak 2008) and RSSPCA, on data that it never sees as a matrix.
#pragma once

#include <vector>

#include "subspace/deflator.hpp"
#include "subspace/penalty.hpp"

namespace subspacenet {

struct RoughLength {
  double value;
  double error_bound;  ///< The most by which its change from the last length can be wrong.
};

/// Centred samples, one in each row. X stands for them after deflation.
class Samples {
 public:
  virtual ~Samples() = default;
  /// Takes w as the current direction, and returns |X w|.
  virtual double score(const Vector& w, const Deflator& deflator) = 0;
  /// The same, but the length may be an estimate.
  virtual RoughLength score_roughly(const Vector& w, const Deflator& deflator) {
    return {score(w, deflator), 0};
  }
  /// The objective's gradient at the current direction: X^T sign(X w) for the L1 norm.
  virtual Vector gradient(const Deflator& deflator) = 0;
};

struct RobustOptions {
  double tolerance = 1e-4;  ///< Stop when |X w| changes by this share of itself.
  int most_iterations = 100;
  Deflation deflation = Deflation::orthogonal;
  const Penalty* penalty = nullptr;  ///< Needed for smoothing.
  Etas etas{};
};

struct RobustComponents {
  Matrix components;  ///< Of unit length, one in each row.
  std::vector<int> iterations;
  bool converged = true;
};

/// Finds one component from each row of `starts`.
RobustComponents robust_components(Samples& samples, const Matrix& starts,
                                   const RobustOptions& options, const Execution& run);

}  // namespace subspacenet
