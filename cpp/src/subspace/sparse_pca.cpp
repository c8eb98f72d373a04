#include "subspace/sparse_pca.hpp"

#include <Eigen/Cholesky>
#include <utility>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "subspace/eigenvectors.hpp"

namespace subspacenet {

SparseLoadings::SparseLoadings(const Matrix& covariance, std::vector<SparsityGoal> goals,
                               double ridge, const Execution& run)
    : covariance_(covariance / leading_eigenpairs(covariance, 1, run).values[0]),
      gram_(covariance_ + ridge * Matrix::Identity(covariance.rows(), covariance.cols())),
      goals_(std::move(goals)),
      run_(progress_muted(run)) {}

Matrix SparseLoadings::regress(const Matrix& dense) const {
  Matrix sparse(dense.rows(), dense.cols());
  parallel_for(dense.rows(), run_, [&](const Task& task) {
    const Index i = task.index;
    sparse.row(i) = elastic_net(gram_, times(covariance_, dense.row(i)), goals_[i], run_);
  });
  for (Index i = 0; i < sparse.rows(); ++i) {
    require(sparse.row(i).norm() > 0, "The L1 penalty ", goals_[i].l1_penalty, " makes filter ", i,
            " all zeros. Lower l1_penalty, or give n_nonzero instead.");
  }
  return sparse;
}

Matrix SparseLoadings::imitate(const Matrix& dense) const {
  return regress(dense).rowwise().normalized();
}

/// The variance in the loadings' span, so that what two of them share is counted once.
double SparseLoadings::explained_variance(const Matrix& loadings) const {
  const Eigen::MatrixXd overlap = loadings * loadings.transpose();
  return overlap.ldlt().solve(loadings * covariance_ * loadings.transpose()).trace();
}

Matrix SparseLoadings::principal(Matrix components) const {
  constexpr double tolerance = 1e-4;
  constexpr int most_rounds = 200;
  Matrix loadings = components;
  Matrix best;
  double best_variance = -1;
  for (int round = 0; round < most_rounds; ++round) {
    const Matrix sparse = regress(components);
    const Matrix old_components =
        std::exchange(components, nearest_orthonormal(sparse * covariance_));
    const Matrix old_loadings = std::exchange(loadings, sparse.rowwise().normalized());
    if ((components - old_components).norm() < tolerance &&
        (loadings - old_loadings).norm() < tolerance) {
      return loadings;
    }
    // With a count of non-zeros the rounds can cycle. The best round then stands, which unlike
    // the last does not depend on where the cycle is cut.
    const double variance = explained_variance(loadings);
    if (best.size() == 0 || variance > best_variance * (1 + 1e-6)) {
      best = loadings;
      best_variance = variance;
    }
  }
  return best;
}

}  // namespace subspacenet
