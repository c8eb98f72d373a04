// Samples in memory, and their products with vectors on all threads.
#pragma once

#include <functional>

#include "subspace/matrix.hpp"
#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

/// The centred matrix X. Products are bound by memory, so values that float32 holds exactly are
/// stored that way, and are widened and centred as they are used.
class SampleMatrix {
 public:
  /// `read(i, out)` writes sample i.
  SampleMatrix(Index rows, Index columns, bool fits_float,
               const std::function<void(Index, double*)>& read, const Execution& run);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] double squared_norm() const { return squared_norm_; }

  /// Writes row i of X.
  void read_centred(Index i, double* out) const;
  /// X w, and its entry i.
  [[nodiscard]] Vector project(const Vector& w, const Execution& run) const;
  [[nodiscard]] double project_row(Index i, const Vector& w) const;
  /// sum += X^T weights. Rows of zero weight cost nothing.
  void accumulate(const Vector& weights, Vector& sum, const Execution& run) const;
  /// X X^T
  [[nodiscard]] Matrix gram(const Execution& run) const;

 private:
  template <class Use>
  void with_rows(Use use) const;
  template <class T>
  [[nodiscard]] Matrix gram_about(const Vector& centre, const Execution& run) const;

  Index rows_, columns_;
  Buffer<float> narrow_;
  Buffer<double> wide_;
  Vector mean_;
  double squared_norm_ = 0;
  bool all_bytes_ = true;  ///< Whether every value is a whole number from 0 to 255.
};

}  // namespace subspacenet
