// Features, and linear classifiers on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {

/// One row of features for each image: sparse, or else dense.
struct Features {
  Index rows = 0;
  Index width = 0;
  std::vector<SparseRows> sparse{};  ///< Matrices that add up, such as an image's and its mirror's.
  Buffer<float> dense{};             ///< (rows, width), if there are no sparse matrices.
};

/// Each image's place in `names`.
struct Labels {
  std::vector<std::string> names;
  std::vector<std::int32_t> indices;
};

/// scores = features * weights + bias
class LinearHead {
 public:
  LinearHead() = default;
  /// All weights and biases start at zero.
  LinearHead(Index features, Index outputs);

  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  /// One feature's weight for each output.
  [[nodiscard]] float* weights_of(Index feature) { return weights_.data() + feature * pitch_; }
  [[nodiscard]] const float* weights_of(Index feature) const {
    return weights_.data() + feature * pitch_;
  }

  std::vector<double> bias;  ///< (outputs)

 private:
  Index features_ = 0, outputs_ = 0, pitch_ = 0;
  Buffer<float> weights_;
};

/// Both routes solve the same problem. `automatic` takes the one that should finish first.
enum class SvmRoute : std::uint8_t { automatic, gram, features };

struct SvmSpec {
  double cost = 1;                     ///< C
  std::vector<double> class_weights;   ///< Empty, or one for each class.
  std::vector<double> sample_weights;  ///< Empty, or one positive weight for each row.
  double tolerance = 1e-4;             ///< On the largest violation of a margin condition.
  int most_passes = 10000;
  SvmRoute route = SvmRoute::automatic;
};

struct SvmFit {
  LinearHead head;
  int passes = 0;  ///< The most that coordinate descent took to solve any class.
  bool converged = true;
};

/// Fits LIBLINEAR's one-against-rest SVM with squared hinge loss and a penalised bias. Labels run
/// from 0. Two classes give one output, positive for class 1, and more give one output each.
SvmFit fit_svm(const SparseView& features, const std::vector<std::int32_t>& labels,
               const SvmSpec& spec = {}, const Execution& run = {});

}  // namespace subspacenet
