// RSSPCA's update, w = U (U + eta1 I + eta2 L U)^-1 v with U = diag|w|, without a d x d matrix.
//
// It is the solution of (I + eta1 U^-1 + eta2 L) w = v. With the Laplacian L = degrees - A, and Q
// the inverse of that system's diagonal, it reads w = Q (v + eta2 A w). Q is simply zero where a
// loading has died, so nothing is singular.
#pragma once

#include <memory>

#include "subspace/matrix.hpp"
#include "subspacenet/subspace.hpp"

namespace subspacenet {

/// The neighbours A of the smoothness penalty, and a solver that suits their structure.
class Penalty {
 public:
  /// Throws if the neighbours do not suit samples of `size` values.
  static std::unique_ptr<Penalty> over(const Neighbours& neighbours, Index size);
  virtual ~Penalty() = default;

  /// Solves w = q * (v + eta2 A w). On entry `w` is a guess at the solution's direction.
  virtual void solve(const Vector& q, const Vector& v, double eta2, Vector& w,
                     const Execution& run) const = 0;

  Vector degrees;  ///< Each value's total weight to its neighbours.
  Vector inside;   ///< 1, or 0 where the mask is.
};

void check_etas(Etas etas);

/// Updates the unit vector w from the gradient v. Returns false, and leaves w, if the update is
/// zero. `penalty` may be null when there is no smoothing.
bool penalised_step(const Penalty* penalty, Etas etas, Vector v, Vector& w, const Execution& run);

}  // namespace subspacenet
