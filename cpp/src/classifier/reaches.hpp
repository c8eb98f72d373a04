// A class's reach: the log distance at which a new image of it should find its nearest one.
#pragma once

#include <vector>

#include "subspace/matrix.hpp"

namespace subspacenet {

/// The log distances from one training image to the others, less its own group.
struct Sighting {
  Index label;
  Vector nearest;         ///< For each class.
  double mean_classmate;  ///< Over those of its own class.
  double classmates;      ///< Their number.
};

/// The nearest of n classmates is taken to be at `one_classmate - shrinking * log n`. That carries
/// what large classes show over to a class of one image.
class Reaches {
 public:
  /// As far as the `held_out` sightings are not trusted, a class reaches to the nearest other
  /// class, as `any` show it.
  Reaches(const std::vector<Sighting>& held_out, const std::vector<Sighting>& any, double trust);

  [[nodiscard]] double of(Index label, double size) const;
  /// That of its own class, had this held-out image not been there.
  [[nodiscard]] double without(const Sighting& seen) const;

 private:
  [[nodiscard]] double expected(double classmates) const;
  [[nodiscard]] double surprise(const Sighting& seen) const;
  [[nodiscard]] double looseness(double surprises, double count) const;

  double trust_, one_classmate_ = 0, shrinking_ = 0;
  Vector surprises_, counts_;  ///< Sums for each class.
};

}  // namespace subspacenet
