#include "linear/sparse_check.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/require.hpp"

namespace subspacenet {

void check_sparse(const SparseView& x, bool may_be_negative, const Execution& run) {
  require(x.rows >= 0 && x.width >= 0 && x.offsets != nullptr && x.offsets[0] == 0 &&
              std::is_sorted(x.offsets, x.offsets + x.rows + 1) &&
              (x.offsets[x.rows] == 0 || (x.columns != nullptr && x.values != nullptr)),
          "The features are not a CSR matrix.");
  constexpr float most = 1e15F;
  const float least = may_be_negative ? -most : 0;
  parallel_for(x.rows, progress_muted(run), [&](const Task& task) {
    const Index begin = x.offsets[task.index];
    const Index end = x.offsets[task.index + 1];
    if (begin == end) return;
    // Without early exits, these loops vectorise.
    int disorder = x.columns[begin] < 0 || x.columns[end - 1] >= x.width;
    int inside = 1;
    for (Index e = begin + 1; e < end; ++e) disorder |= int{x.columns[e] <= x.columns[e - 1]};
    for (Index e = begin; e < end; ++e)
      inside &= int{x.values[e] >= least} & int{x.values[e] <= most};
    require(disorder == 0, "The features are not a CSR matrix with sorted columns.");
    require(inside != 0, "The features contain NaN, infinity or values above 1e15",
            may_be_negative ? "." : ", or negative values, which chi-square cannot take.");
  });
}

}  // namespace subspacenet
