// Networks of the PCANet family: learn filter banks, then turn images into block histograms.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"
#include "subspacenet/subspace.hpp"

namespace subspacenet {

/// The filters of one stage. Applying them is correlation with zero padding, keeping the size.
struct FilterBank {
  Shape shape;                  ///< Of one filter. Only the first stage may have several channels.
  std::vector<double> weights;  ///< (count, height, width, channels)

  [[nodiscard]] Index count() const {
    return shape.values() > 0 ? static_cast<Index>(weights.size()) / shape.values() : 0;
  }
};

/// What is done to each histogram.
enum class Normalization : std::uint8_t {
  none,
  sqrt,      ///< The square root of each count, which makes dot products the Hellinger kernel.
  l2,        ///< Each histogram gets unit length.
  tied_rank  ///< Non-zero counts become the roots of their tied ranks, at unit length (DCTNet).
};

/// Pools hash codes into one histogram for each whole block.
struct Encoder {
  Size block{5, 5};
  double overlap = 0.5;  ///< The share of a block that the next one covers too, below 1.
  Normalization normalization = Normalization::none;
  /// If it is not empty, it replaces the blocks: level n cuts the map into n x n cells. Images may
  /// then be of any size, and their counts are scaled to the area of `Network::input`.
  std::vector<Index> pyramid{};
};

/// A fitted network. Each stage filters every map of the stage before it, and the signs of the
/// last stage's responses, up to 16, make one hash code for each pixel of each map.
struct Network {
  Shape input;
  std::vector<FilterBank> stages;
  Encoder encoder;
  /// With two views, each has half of the input's channels and half of every bank's filters.
  Index views = 1;

  /// Features are ordered by map, block row, block column and code.
  [[nodiscard]] Index feature_count() const;
  /// Returns (images.count, feature_count()) counts.
  [[nodiscard]] SparseRows transform(const ImageView& images, const Execution& run = {}) const;
  /// Returns one stage's (images.count, maps, filters, height, width) responses.
  [[nodiscard]] Buffer<float> responses(const ImageView& images, Index stage,
                                        const Execution& run = {}) const;
  /// Returns the (images.count, maps, height, width) hash codes.
  [[nodiscard]] Buffer<std::uint16_t> codes(const ImageView& images,
                                            const Execution& run = {}) const;
};

/// The ways to learn a stage's filters from its patches.
enum class Learner : std::uint8_t {
  pca,                  ///< Principal components of whole patches (PCANet).
  sparse_pca,           ///< The same with sparse loadings (SpPCANet).
  two_d,                ///< Column component times row component (2D2PCANet).
  l1_two_d,             ///< The same with PCA-L1 components (L1-2D2PCANet).
  sparse_rows,          ///< Two-dimensional, with sparse row loadings (SR2D2PCANet).
  sparse_columns,       ///< Two-dimensional, with sparse column loadings (SC2D2PCANet).
  sparse_rows_columns,  ///< Two-dimensional, with both sparse (SRC2D2PCANet).
  lda,                  ///< What separates the classes' mean images (LDANet). It needs labels.
  sparse_lda,
  ica,  ///< Independent components (ICANet).
  sparse_ica,
  cca,  ///< What two views have in common (CCANet).
  sparse_cca,
  rsspca,  ///< Robust sparse smooth components.
  dct,     ///< Cosine bases (DCTNet).
  random,  ///< Gaussian noise that sums to zero (RandNet).
  mean,    ///< One averaging filter, which pools between two stages.
  given    ///< The caller's own.
};

/// Whether `StageSpec::sparsity` applies to this learner.
bool is_sparse(Learner learner);

/// How sparse each loading is. Give one list or neither, with one value or one for each filter.
/// With neither, a loading keeps two fifths of its entries.
struct Sparsity {
  std::vector<Index> nonzeros;
  std::vector<double> l1_penalties;  ///< For a covariance whose largest eigenvalue is 1.
  double ridge = 0.1;                ///< The elastic net's squared penalty, on the same scale.
};

struct StageSpec {
  Learner learner = Learner::pca;
  Size patch{5, 5};
  Index filters = 4;
  Sparsity sparsity{};
  Etas etas{1e-3, 1};      ///< For `rsspca`.
  double cca_ridge = 0.1;  ///< Added to a view's covariance, as a share of its largest eigenvalue.
  std::uint32_t seed = 0;  ///< For `random`.
  std::vector<double> given{};  ///< For `given`: (filters, height, width, channels).
};

struct NetworkSpec {
  std::vector<StageSpec> stages;
  Encoder encoder{};
  Index views = 1;
};

/// Each image's class, counted from 0. Only LDA needs them, and they may be empty otherwise.
struct Classes {
  Index count = 0;
  std::vector<std::int32_t> of_images;
};

/// Learns the stages in turn. Throws `Error` if the result could not tell the images apart.
Network fit_network(const ImageView& images, const NetworkSpec& spec, const Execution& run = {});
Network fit_network(const ImageView& images, const Classes& classes, const NetworkSpec& spec,
                    const Execution& run = {});

// ---- Fitting on more images than fit in memory ----
//
// A learner sees its images only through sums over their patches, and sums add across batches
// and machines.

/// One pass over the images that a learner asks for.
struct PatchQuery {
  enum class Kind : std::uint8_t {
    moments,         ///< The count, sum and outer-product sum of the patches.
    row_signs,       ///< The sum of sign(r . direction) r over the rows r of the centred patches.
    column_signs,    ///< The same over their columns.
    patch_signs,     ///< The same over the whole patches.
    fourth_moments,  ///< The sums of products of four responses to the directions.
    class_sums       ///< Each class's count and sum of images.
  };
  Kind kind = Kind::moments;
  std::vector<FilterBank> earlier;  ///< Patches come from the maps that these stages give.
  Size patch;
  Index views = 1;  ///< Moments cover all views together.
  Index view = 0;   ///< The other kinds are about this one.
  std::vector<double> directions;
  std::vector<double> class_weights;  ///< If given, each image's products count this many times.
};

/// Answers a query for one batch of images.
std::vector<double> patch_sums(const ImageView& images, const Classes& classes,
                               const PatchQuery& query, const Execution& run = {});

/// Answers a query for all the images, by adding `patch_sums` over their batches.
using PatchSource = std::function<std::vector<double>(const PatchQuery&)>;

/// Learns from images of shape `input`. Follow it with `check_codes_vary` on one batch.
Network fit_network(const PatchSource& source, Shape input, const NetworkSpec& spec,
                    const Execution& run = {});

/// Throws `Error` if different images get the same codes, which makes a network useless.
void check_codes_vary(const Network& network, const ImageView& images, const Execution& run = {});

}  // namespace subspacenet
