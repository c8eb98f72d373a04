// From an image to maps of band energies, spots and colour, with one value for each cell.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/memory.hpp"
#include "image/preparer.hpp"
#include "kernels/kernels.hpp"
#include "subspacenet/descriptors.hpp"

namespace subspacenet {

/// One map in each row, with its cells in row-major order.
using Maps = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using CellMap = Eigen::Array<float, 1, Eigen::Dynamic>;

/// How many cells and maps an image has.
struct CellShape {
  Size size;
  Index planes;  ///< Of colour.
  Index levels;  ///< Of the pyramid. The last two are both as small as `size`.

  CellShape(Shape input, Index cell);
  [[nodiscard]] Index cells() const { return size.area(); }
};

struct CellGrid : CellShape {
  CellMap y, x;  ///< Each cell's centre, from -1 to 1.
  CellMap radius;

  CellGrid(Shape input, Index cell);
};

/// Pixels whose edges are repeated into a margin, so that filters need no tests.
class PaddedPlane {
 public:
  explicit PaddedPlane(Size size);

  [[nodiscard]] float* data() { return &values_[origin_]; }
  [[nodiscard]] kernels::Plane view() const {
    return {&values_[origin_], size_.height, size_.width, pitch_};
  }
  void fill_margin();
  /// Writes the binomial blur of five taps, `step` apart. `spare` is a plane of the same size.
  void blur(Index step, PaddedPlane& spare, PaddedPlane& out) const;
  /// Copies the plane, moved by (dy, dx), to or from a map.
  [[nodiscard]] CellMap read(Index dy = 0, Index dx = 0) const;
  void write(const CellMap& map);

 private:
  Size size_;
  Index pitch_, origin_;
  AlignedVector<float> values_;
};

/// One image's maps. Energies and spots are logarithms.
struct BandMaps {
  static constexpr Index octaves = 4;
  static constexpr Index angles = kernels::band_angles;

  Maps spots;   ///< (plane, level, light or dark)
  Maps colour;  ///< (plane)
  // These are of the first plane, and are left out if no traits need them.
  Maps energy;  ///< (octave, angle)
  Maps slopes;  ///< (the last two levels, down or across)
  Maps relief;  ///< (octave but the last): contrast, less that of the cells around.
};

/// One thread's pyramid.
class BandMeter {
 public:
  BandMeter(const Descriptors& descriptors, const CellGrid& grid, Shape images,
            const Preparation& preparation);
  void measure(const ImageView& images, Index image, BandMaps& out);

 private:
  struct Level {
    PaddedPlane pixels, spare, blurred;
    explicit Level(Size size) : pixels(size), spare(size), blurred(size) {}
  };

  void mix_plane(Index plane);
  void measure_spots(const Level& level, const kernels::CellMeans& out);
  void descend(Index plane, BandMaps& out);

  const Descriptors& descriptors_;
  const CellGrid& grid_;
  Preparer preparer_;
  bool needs_energy_;
  Maps channels_;
  std::vector<Level> levels_;
  AlignedVector<float> scratch_, block_means_;
};

}  // namespace subspacenet
