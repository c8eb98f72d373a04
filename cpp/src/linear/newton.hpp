// The SVM by finite Newton steps on its primal (Keerthi and DeCoste 2005).
//
// When classes overlap, coordinate descent can need millions of passes. A Newton step costs a
// Cholesky factor, but tens of them are enough whatever the conditioning.
#pragma once

#include "subspace/matrix.hpp"
#include "subspacenet/linear.hpp"

namespace subspacenet {

/// One class against the rest. Every row has one more feature, equal to 1, for the bias.
struct BinaryProblem {
  Vector signs;
  Vector slack;  ///< 1 / (2 C) for each row.
};

class NewtonSolver {
 public:
  /// `gram` is the rows' Gram matrix, or empty.
  NewtonSolver(const SparseView& x, const Matrix& gram) : x_(x), gram_(gram) {}

  /// Rough cycles for one step with this many rows inside their margin, or infinity if the step's
  /// matrix would be too large.
  [[nodiscard]] double step_cycles(Index inside) const;
  /// Improves the rows' coefficients, and returns whether they reached the optimum.
  bool solve(const BinaryProblem& problem, double tolerance, const Execution& run,
             Vector& coefficients) const;
  /// The sum of rows with these coefficients: the weights, then the bias.
  [[nodiscard]] Vector weights(const Vector& coefficients) const;

 private:
  [[nodiscard]] bool uses_gram(Index inside) const;
  [[nodiscard]] Vector margins(const Vector& weights) const;
  [[nodiscard]] Vector ridge(const BinaryProblem& problem, const std::vector<Index>& inside,
                             const Execution& run) const;

  const SparseView& x_;
  const Matrix& gram_;
};

}  // namespace subspacenet
