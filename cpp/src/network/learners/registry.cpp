// The table of learners, and what they share.
#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/require.hpp"
#include "network/learners/learners.hpp"

namespace subspacenet {
namespace {

enum class Loadings : std::uint8_t {
  dense,
  sparse,   ///< The learner runs the elastic net itself.
  imitated  ///< Its dense filters are then made sparse by the elastic net.
};

struct Entry {
  LearnFilters* learn;
  Index available;  ///< The most filters that it can give.
  Loadings loadings = Loadings::dense;
};

Entry entry_of(Learner learner, Shape patch) {
  constexpr Index most_independent = 48;  // Fourth moments grow with the fourth power.
  const Index zero_sum = patch.values() - 1;
  const Index pairs = zero_sum == 0 ? 0 : pair_count(patch) * patch.channels;
  const Index independent = std::min(zero_sum, most_independent);
  switch (learner) {
    case Learner::pca: return {pca_filters, zero_sum};
    case Learner::sparse_pca: return {sparse_pca_filters, zero_sum, Loadings::sparse};
    case Learner::rsspca: return {rsspca_filters, zero_sum};
    case Learner::two_d:
    case Learner::l1_two_d: return {two_dimensional_filters, pairs};
    case Learner::sparse_rows:
    case Learner::sparse_columns:
    case Learner::sparse_rows_columns: return {two_dimensional_filters, pairs, Loadings::sparse};
    case Learner::lda: return {lda_filters, zero_sum};
    case Learner::sparse_lda: return {lda_filters, zero_sum, Loadings::imitated};
    case Learner::ica: return {ica_filters, independent};
    case Learner::sparse_ica: return {ica_filters, independent, Loadings::imitated};
    case Learner::cca: return {cca_filters, zero_sum};
    case Learner::sparse_cca: return {cca_filters, zero_sum, Loadings::imitated};
    case Learner::dct: return {dct_filters, zero_sum};
    case Learner::random: return {random_filters, zero_sum == 0 ? 0 : INT32_MAX};
    case Learner::mean: return {mean_filter, 1};
    case Learner::given: return {given_filters, INT32_MAX};
  }
  fail("The learner is unknown.");
}

}  // namespace

bool is_sparse(Learner learner) { return entry_of(learner, {1, 1}).loadings != Loadings::dense; }

Matrix learn_filters(const StageSpec& stage, const StagePatches& patches, const Execution& run) {
  const Entry entry = entry_of(stage.learner, patches.shape());
  Matrix filters = entry.learn(stage, patches, run);
  if (entry.loadings == Loadings::imitated)
    filters =
        sparse_loadings(patches.scatter(), stage.filters, stage.sparsity, run).imitate(filters);
  if (stage.learner != Learner::given && stage.learner != Learner::dct) fix_signs(filters);
  return filters;
}

Matrix balanced(Matrix filters) {
  filters.colwise() -= filters.rowwise().mean().eval();
  return filters.rowwise().normalized();
}

Eigenpairs principal_components(const Matrix& covariance, Index count, const Execution& run) {
  // The moments are sums of float products, so less variance than this is rounding.
  constexpr double noise = 1e-7;
  Eigenpairs pairs = leading_eigenpairs(covariance, std::min(count, covariance.rows()), run);
  const Index rank = (pairs.values.array() > noise * std::abs(pairs.values[0])).count();
  require_enough(rank == count,
                 "There are more filters than exist in these images: their patches vary in only ",
                 rank, " directions, and ", count, " are needed. Lower n_filters.");
  fix_signs(pairs.vectors);
  return pairs;
}

SparseLoadings sparse_loadings(const Matrix& covariance, Index count, const Sparsity& sparsity,
                               const Execution& run) {
  const Index size = covariance.rows();
  std::vector<SparsityGoal> goals(count);
  for (Index i = 0; i < count; ++i) {
    const auto own = [i](const auto& values) { return values[length(values) == 1 ? 0 : i]; };
    if (!sparsity.l1_penalties.empty()) {
      goals[i].l1_penalty = own(sparsity.l1_penalties);
    } else if (sparsity.nonzeros.empty()) {
      goals[i].nonzeros = std::max<Index>(1, (2 * size + 2) / 5);
    } else {
      goals[i].nonzeros = own(sparsity.nonzeros);
      require(goals[i].nonzeros <= size, "n_nonzero is ", goals[i].nonzeros,
              ", but a loading has only ", size, " entries.");
    }
  }
  return {covariance, goals, sparsity.ridge, run};
}

void check_stage(const StageSpec& stage, Shape patch, Index views) {
  constexpr Index most_entries = 8192;
  require(patch.values() <= most_entries, "A patch of ", patch, " is too large: the limit is ",
          most_entries, " values. If the images have channels first, set channel_axis.");
  const Entry entry = entry_of(stage.learner, patch);
  const Index available = entry.available;
  constexpr Index most_whitened = 700;  // A whole eigendecomposition cannot be cancelled.
  require(
      (entry.learn != lda_filters && entry.learn != cca_filters) || patch.values() <= most_whitened,
      "A patch of ", patch, " is too large for LDA or CCA: the limit is ", most_whitened,
      " values.");
  require(entry.learn != cca_filters || views == 2, "CCA needs two views of each image.");
  require(stage.learner != Learner::given || length(stage.given) == stage.filters * patch.values(),
          "The given filters do not fit this stage's patches, which are ", patch, ".");
  require(stage.cca_ridge >= 0 && std::isfinite(stage.cca_ridge),
          "ridge must be finite and not negative.");
  check_etas(stage.etas);
  require_enough(stage.filters <= available, "There are more filters than exist: a patch of ",
                 patch, " gives this learner at most ", available, ", and n_filters asks for ",
                 stage.filters, ".");

  const auto& [nonzeros, penalties, ridge] = stage.sparsity;
  require(nonzeros.empty() || penalties.empty(), "Give n_nonzero or l1_penalty, not both.");
  const Index given = length(nonzeros) + length(penalties);
  require(given <= 1 || given == stage.filters, "n_nonzero or l1_penalty has ", given,
          " values. Give one, or one for each of the stage's ", stage.filters, " filters.");
  for (const Index count : nonzeros) require(count > 0, "n_nonzero must be positive.");
  for (const double penalty : penalties) {
    require(penalty >= 0 && std::isfinite(penalty), "l1_penalty must be finite and not negative.");
  }
  require(ridge >= 0 && std::isfinite(ridge), "l2_penalty must be finite and not negative.");
}

}  // namespace subspacenet
