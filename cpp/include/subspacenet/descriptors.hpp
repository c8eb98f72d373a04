// Local descriptors, pooled into dense features. Unlike hash codes, they keep contrast and colour.
//
// An image is cut into cells. Each cell is described by its contrast at eight angles in four
// octaves, its light and dark spots, and its colour. Pooling turns the cells into features.
#pragma once

#include <cstdint>
#include <vector>

#include "subspacenet/buffer.hpp"
#include "subspacenet/execution.hpp"
#include "subspacenet/preparation.hpp"

namespace subspacenet {

/// What is said about each cell.
enum class Traits : std::uint8_t {
  oriented,       ///< Contrast at each angle, spots, slopes and position. For upright shapes.
  mirror_free,    ///< The same contrast, without telling left from right. For surfaces.
  rotation_free,  ///< What turning the image about its centre leaves of it.
  rotation_free_colour,  ///< The same, and colour.
  colour,                ///< Colour and coarse spots.
  marks                  ///< Spots at the finest scales.
};

/// Which cells count. Each window gives their mean and the matrix logarithm of their covariance.
enum class Pooling : std::uint8_t {
  whole,
  middle,         ///< A wide window on the centre.
  core,           ///< A narrow one.
  rings,          ///< Four rings around the centre.
  grid_2,         ///< 2 x 2 overlapping windows.
  grid_3,         ///< 3 x 3.
  grid_6_means,   ///< 6 x 6, with the means alone.
  foreground,     ///< Cells whose colour is more like the training images' centres than borders.
  unlike_border,  ///< Cells that differ from this image's own border.
  unusual,        ///< Cells that differ from this image's mean cell.
  extremes        ///< No window, but the least and the most along 64 fixed directions.
};

/// One run of features.
struct FeatureBlock {
  Traits traits = Traits::oriented;
  Pooling pooling = Pooling::whole;
  double scale = 1;  ///< Multiplies its features.
};

struct DescriptorSpec {
  std::vector<FeatureBlock> blocks;
  Index cell = 4;  ///< A cell's side: 4, 8 or 16 pixels. It must divide the working size.
  /// Measure contrast in the mix of colours that best tells the images' centres from their
  /// borders, and not in brightness.
  bool learn_colour_axis = false;
  Size size{};  ///< The working size. If it is empty, it is the images' own.
};

/// Reduces one kind of traits to at most 32 numbers, of about equal variance.
struct Projection {
  Traits traits = Traits::oriented;
  /// (traits + 1, outputs rounded up to 16). The last row is added to every cell.
  std::vector<float> weights;
};

/// A normal distribution of projected cells.
struct Gaussian {
  std::vector<float> mean;       ///< (n)
  std::vector<float> precision;  ///< (n, n): the inverse of the covariance.
  double log_determinant = 0;    ///< Of the covariance.
};

/// Fitted descriptors. Brightness and contrast are removed from each image first.
struct Descriptors {
  Shape input;
  Index cell = 4;
  std::vector<double> colour_mix;  ///< (planes, channels). There are up to three planes.
  std::vector<Projection> projections;
  std::vector<Gaussian> centre_and_border;  ///< Of `Traits::colour`, for `Pooling::foreground`.
  std::vector<FeatureBlock> blocks;

  /// How many features each block has.
  [[nodiscard]] std::vector<Index> block_sizes() const;
  [[nodiscard]] Index feature_count() const;
  /// Returns (images.count, feature_count()) features. Images are stretched to the shape `input`.
  [[nodiscard]] Buffer<float> transform(const ImageView& images, const Execution& run = {}) const;
  /// The same after another preparation, such as one that finds the part.
  [[nodiscard]] Buffer<float> transform(const Preparation& preparation, const ImageView& images,
                                        const Execution& run = {}) const;
};

/// Learns the colour mix and the projections from up to 16 of the images, without labels.
Descriptors fit_descriptors(const ImageView& images, const DescriptorSpec& spec,
                            const Execution& run = {});

/// Scales the blocks so that each varies equally over up to 64 of the images.
void balance_blocks(Descriptors& descriptors, const ImageView& images, const Execution& run = {});

/// What descriptors and networks ignore: an image's mean level, or its contrast, in its own units.
struct Brightness {
  Shape input;
  bool of_contrast = false;

  [[nodiscard]] static Index feature_count();
  [[nodiscard]] Buffer<float> transform(const ImageView& images, const Execution& run = {}) const;
};

}  // namespace subspacenet
