// Robust sparse smooth PCA (RSSPCA), with PCA-L1, RSPCA and RSMPCA as its special cases.
#pragma once

#include <cstdint>
#include <vector>

#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"
#include "subspacenet/subspace.hpp"

namespace subspacenet {

struct DecompositionSpec {
  Index components = 1;
  double power = 1;  ///< p, at least 1: a component maximises the Lp norm of its scores.
  Deflation deflation = Deflation::orthogonal;
  double tolerance = 1e-4;  ///< Stop when the scores' length changes by this share of itself.
  int most_iterations = 100;
  Neighbours neighbours;
};

/// A sample's d values are in the order row, column, channel.
struct Decomposition {
  std::vector<double> mean;        ///< (d)
  std::vector<double> components;  ///< (k, d), of unit length but not orthogonal.
  std::vector<std::uint8_t> mask;  ///< Empty, or (d).
  /// The sides of one sample, which multiply to d. Empty if they are not known.
  std::vector<Index> shape{};
  int channel_axis = -1;  ///< The axis of `shape` that holds channels, or -1.

  /// Returns (images.count, k) scores. The images have the fitted shape, or are flat.
  [[nodiscard]] std::vector<double> transform(const ImageView& images,
                                              const Execution& run = {}) const;
  /// Returns the (n, d) samples in the components' span that have these (n, k) scores. They are
  /// the least-squares reconstructions.
  [[nodiscard]] std::vector<double> reconstruct(const std::vector<double>& scores,
                                                const Execution& run = {}) const;
};

struct DecompositionFit {
  Decomposition decomposition;
  std::vector<double> variances;  ///< (k): what each component adds to the variance in the span.
  double total_variance = 0;
  std::vector<int> iterations;  ///< (k)
  bool converged = true;        ///< False if a component was stopped by `most_iterations`.
};

DecompositionFit fit_decomposition(const ImageView& images, Etas etas,
                                   const DecompositionSpec& spec, const Execution& run = {});

/// What is needed to judge each of several fits, without keeping their components.
struct EtaSweep {
  std::vector<double> scores;    ///< (settings, probes, k)
  std::vector<double> overlaps;  ///< (settings, k, k): W W^T.
};

/// Fits `images` at each setting, from one shared start, and transforms `probes` with each fit.
EtaSweep sweep_etas(const ImageView& images, const ImageView& probes,
                    const std::vector<Etas>& settings, const DecompositionSpec& spec,
                    const Execution& run = {});

}  // namespace subspacenet
