// Each kind of traits, as maps made from the band maps.
#pragma once

#include "descriptors/maps.hpp"

namespace subspacenet {

/// The most maps that any kind has, and the most numbers that they are projected to.
constexpr Index most_traits = 64, most_projected = 32;

Index trait_count(Traits traits, const CellShape& grid);
inline Index projected_count(Traits traits, const CellShape& grid) {
  return std::min(trait_count(traits, grid), most_projected);
}

/// Writes `trait_count` maps to the first rows of `out`, and then a map of ones.
void describe(Traits traits, const BandMaps& bands, const CellGrid& grid, Maps& out);

}  // namespace subspacenet
