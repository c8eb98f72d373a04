// The factors here say how much each trait counts, since projection evens them out only in part.
#include "descriptors/traits.hpp"

#include <array>

#include "core/require.hpp"

namespace subspacenet {
namespace {

constexpr Index octaves = BandMaps::octaves, angles = BandMaps::angles;

class Describer {
 public:
  Describer(const BandMaps& bands, const CellGrid& grid, Maps& out)
      : bands_(bands), grid_(grid), out_(out) {}

  void oriented() {
    add(bands_.energy);
    add_structure();
    add(grid_.y);
    add(grid_.x);
    add(softened(bands_.slopes));
  }

  /// A mirror swaps angle k with angle 8 - k.
  void mirror_free() {
    for (Index octave = 0; octave < octaves; ++octave) {
      add(energy(octave, 0));
      add(energy(octave, angles / 2));
      for (Index k = 1; k < angles / 2; ++k) {
        add(0.5F * (energy(octave, k) + energy(octave, angles - k)));
        add(0.5F * (energy(octave, k) - energy(octave, angles - k)).abs());
      }
    }
    add_structure();
  }

  /// A rotation shifts the energies along their angles. That leaves the sizes of their Fourier
  /// harmonics, and the angle between the main directions of two octaves.
  void rotation_free() {
    std::array<CellMap, 2> finer;
    for (Index octave = 0; octave < octaves; ++octave) {
      const auto sum = [&](Index k) { return energy(octave, k) + energy(octave, k + 4); };
      const auto gap = [&](Index k) { return energy(octave, k) - energy(octave, k + 4); };
      constexpr float diagonal = 0.70710678F;
      add((sum(0) + sum(1) + sum(2) + sum(3)) * 0.125F);
      std::array<CellMap, 2> direction{0.125F * (gap(0) + diagonal * (gap(1) - gap(3))),
                                       0.125F * (gap(2) + diagonal * (gap(1) + gap(3)))};
      const CellMap strength = (direction[0].square() + direction[1].square()).sqrt();
      add(2 * strength);
      add(0.25F * ((sum(0) - sum(2)).square() + (sum(1) - sum(3)).square()).sqrt());
      const CellMap damping = (strength + 0.02F).rsqrt();
      for (CellMap& part : direction) part *= damping;
      if (octave > 0) add(2 * (direction[0] * finer[0] + direction[1] * finer[1]));
      finer = std::move(direction);
    }
    add_structure();
    add(2 * grid_.radius);
    for (const Index i : {0, 2}) {
      const CellMap outward =
          (bands_.slopes.row(i) * grid_.y + bands_.slopes.row(i + 1) * grid_.x) /
          (grid_.radius + 1e-3F);
      add(softened(outward));
    }
  }

  void rotation_free_colour() {
    rotation_free();
    add_colours();
    for (Index plane = 1; plane < grid_.planes; ++plane)
      add(0.5F * spots(plane, -octaves, octaves));
  }

  void colour() {
    add_colours();
    for (Index plane = 0; plane < grid_.planes; ++plane) {
      for (const Index level : {-4, -2}) add(0.3F * spots(plane, level, 1));
    }
  }

  void marks() {
    add(bands_.colour);
    for (Index plane = 0; plane < grid_.planes; ++plane)
      add(spots(plane, -grid_.levels, grid_.levels - 2));
  }

  void finish() { out_.row(rows_).leftCols(grid_.cells()).setOnes(); }

 private:
  template <class Rows>
  void add(const Rows& rows) {
    out_.block(rows_, 0, rows.rows(), rows.cols()) = rows;
    rows_ += rows.rows();
  }
  void add_structure() {
    add(spots(0, -octaves, octaves));
    add(2 * bands_.relief);
  }
  void add_colours() {
    add(2 * bands_.colour.row(0));
    add(4 * bands_.colour.bottomRows(grid_.planes - 1));
  }

  [[nodiscard]] Maps::ConstRowXpr energy(Index octave, Index angle) const {
    return bands_.energy.row(octave * angles + angle);
  }
  /// The light and dark spots of `count` levels. Levels count back from the end, as in Python.
  [[nodiscard]] Maps::ConstRowsBlockXpr spots(Index plane, Index level, Index count) const {
    return bands_.spots.middleRows(2 * ((plane + 1) * grid_.levels + level), 2 * count);
  }
  /// Keeps the sign, and grows as a root, so that strong edges do not drown faint ones.
  template <class Rows>
  static Rows softened(const Rows& slopes) {
    return 6 * slopes * (1 + 10 * slopes.abs()).rsqrt();
  }

  const BandMaps& bands_;
  const CellGrid& grid_;
  Maps& out_;
  Index rows_ = 0;
};

}  // namespace

Index trait_count(Traits traits, const CellShape& grid) {
  constexpr Index structure = 2 * octaves + (octaves - 1);
  constexpr Index rotation_free = (4 * octaves - 1) + structure + 3;
  switch (traits) {
    case Traits::oriented: return octaves * angles + structure + 6;
    case Traits::mirror_free: return octaves * angles + structure;
    case Traits::rotation_free: return rotation_free;
    case Traits::rotation_free_colour:
      return rotation_free + grid.planes + (grid.planes - 1) * 2 * octaves;
    case Traits::colour: return 5 * grid.planes;
    case Traits::marks: return grid.planes * (1 + 2 * (grid.levels - 2));
  }
  fail("The kind of traits is unknown.");
}

void describe(Traits traits, const BandMaps& bands, const CellGrid& grid, Maps& out) {
  Describer describer(bands, grid, out);
  switch (traits) {
    case Traits::oriented: describer.oriented(); break;
    case Traits::mirror_free: describer.mirror_free(); break;
    case Traits::rotation_free: describer.rotation_free(); break;
    case Traits::rotation_free_colour: describer.rotation_free_colour(); break;
    case Traits::colour: describer.colour(); break;
    case Traits::marks: describer.marks(); break;
  }
  describer.finish();
}

}  // namespace subspacenet
