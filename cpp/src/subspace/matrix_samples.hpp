// One fit's view of samples in memory, under the Lp objective.
#pragma once

#include <memory>
#include <optional>

#include "subspace/coarse_matrix.hpp"
#include "subspace/robust_pca.hpp"

namespace subspacenet {

/// Returns null where a coarse matrix would be of no use, or would not repay its bookkeeping.
std::unique_ptr<CoarseMatrix> coarse_if_useful(const SampleMatrix& exact, double power,
                                               const Execution& run);

/// The L1 objective needs only the scores' signs and their length. Both come from the coarse
/// matrix, and a score whose sign that leaves uncertain is computed exactly. The coarse matrix is
/// applied to each step of w, so its error shrinks with the change that the solver is testing.
class MatrixSamples : public Samples {
 public:
  /// `coarse` may be null. `tolerance` is the fit's, and says how well the length must be known.
  MatrixSamples(const SampleMatrix& exact, const CoarseMatrix* coarse, double power,
                double tolerance, const Execution& run);
  double score(const Vector& w, const Deflator& deflator) override;
  RoughLength score_roughly(const Vector& w, const Deflator& deflator) override;
  Vector gradient(const Deflator& deflator) override;

 private:
  void follow(const Deflator& deflator);
  std::optional<double> score_coarsely(const Vector& w, const Vector& removed);

  const SampleMatrix& exact_;
  const CoarseMatrix* coarse_;
  double power_, tolerance_;
  Execution run_;
  Matrix basis_scores_;  ///< B X^T, which moves half of deflation from the pixels to the samples.
  Vector direction_;
  CoarseScores undeflated_;  ///< Of `direction_`.
  Vector scores_, weights_, gradient_;
};

}  // namespace subspacenet
