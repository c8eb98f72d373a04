#include "subspace/coarse_matrix.hpp"

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {

CoarseMatrix::CoarseMatrix(const SampleMatrix& exact, const Execution& run)
    : pitch_(round_up(exact.columns(), kernels::short_lanes)),
      values_(exact.rows() * pitch_),
      steps_(exact.rows()),
      lengths_(exact.rows()) {
  share_out(exact.rows(), exact.columns(), 1, run, [&](Index first, Index count) {
    Vector sample(exact.columns());
    for (Index i = first; i < first + count; ++i) {
      exact.read_centred(i, sample.data());
      steps_[i] =
          kernels::active().round_to_shorts(sample.data(), sample.size(), &values_[i * pitch_]);
      lengths_[i] = sample.norm();
    }
  });
}

void CoarseMatrix::add_product(const Vector& w, CoarseScores& scores, const Execution& run) const {
  const kernels::Table& kernel = kernels::active();
  AlignedVector<std::int16_t> rounded(pitch_);
  const double step = kernel.round_to_shorts(w.data(), w.size(), rounded.data());
  Vector products(steps_.size());
  share_out(products.size(), w.size(), 8, run, [&](Index first, Index count) {
    kernel.project_shorts({&values_[first * pitch_], count, pitch_}, rounded.data(),
                          &products[first]);
  });
  scores.values += step * products.cwiseProduct(steps_);
  scores.noise += w.norm() * steps_ + step * lengths_;
}

}  // namespace subspacenet
