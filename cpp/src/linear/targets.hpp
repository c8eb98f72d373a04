// What a regression is fitted to.
#pragma once

#include <cstdint>
#include <vector>

#include "subspace/matrix.hpp"

namespace subspacenet {

/// Rows whose class is known.
struct Targets {
  std::vector<std::int32_t> labels;
  Index classes;
  Vector weights;
  std::vector<Index> groups;  ///< Rows with one number are left out together.

  [[nodiscard]] Targets select(const std::vector<Index>& rows) const;
  /// With the classes that have rows numbered anew, so that absent ones cost nothing.
  [[nodiscard]] Targets renumbered() const;
  [[nodiscard]] Vector class_sizes() const;
  /// Each group's rows.
  [[nodiscard]] std::vector<std::vector<Index>> grouped() const;
};

/// Those of `rows` whose class has a row in another group.
std::vector<Index> rows_to_hold_out(const Targets& targets, std::vector<Index> rows);

}  // namespace subspacenet
