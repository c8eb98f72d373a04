#include "subspace/robust_pca.hpp"

#include <cmath>
#include <utility>

#include "core/parallel.hpp"

namespace subspacenet {
namespace {

/// The update only drives loadings toward zero, so those that are nearly there are finished off.
void zero_negligible(Matrix& components) {
  for (auto w : components.rowwise()) {
    w = (w.array().abs() < 1e-4 * w.cwiseAbs().maxCoeff()).select(0, w);
    w.normalize();
  }
}

}  // namespace

RobustComponents robust_components(Samples& samples, const Matrix& starts,
                                   const RobustOptions& options, const Execution& run) {
  const Index count = starts.rows();
  RobustComponents found{starts, {}};
  Deflator deflator(options.deflation, count, starts.cols());
  const Execution within = progress_muted(run);
  for (Index k = 0; k < count; ++k) {
    Vector w = starts.row(k);
    double size = samples.score_roughly(w, deflator).value;
    int iteration = 0;
    bool settled = false;
    while (!settled && iteration < options.most_iterations) {
      checkpoint(run, static_cast<double>(k) / static_cast<double>(count));
      ++iteration;
      const Vector last = w;
      settled =
          !penalised_step(options.penalty, options.etas, samples.gradient(deflator), w, within);
      if (settled) break;
      const RoughLength rough = samples.score_roughly(w, deflator);
      double before = std::exchange(size, rough.value);
      const auto excess = [&] { return std::abs(size - before) - options.tolerance * before; };
      if (std::abs(excess()) < rough.error_bound) {
        before = samples.score(last, deflator);
        size = samples.score(w, deflator);
      }
      settled = excess() <= 0;
    }
    found.converged = found.converged && settled;
    deflator.remove(w);
    found.components.row(k) = w;
    found.iterations.push_back(iteration);
  }
  if (options.etas.sparsity > 0) zero_negligible(found.components);
  return found;
}

}  // namespace subspacenet
