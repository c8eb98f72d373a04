#include "classifier/reaches.hpp"

#include <algorithm>
#include <cmath>

namespace subspacenet {

Reaches::Reaches(const std::vector<Sighting>& held_out, const std::vector<Sighting>& any,
                 double trust)
    : trust_(trust), surprises_(Vector::Zero(any.front().nearest.size())), counts_(surprises_) {
  double to_other_class = 0;
  for (const Sighting& seen : any) {
    Vector nearest = seen.nearest;
    nearest[seen.label] = HUGE_VAL;
    to_other_class += std::min(nearest.minCoeff(), 1.0) / static_cast<double>(any.size());
  }
  // With two images a class nothing shows the shrinking, so it starts from a typical value.
  double gained = 0.15;
  double log_sizes = 1;
  for (const Sighting& seen : held_out) {
    if (seen.classmates == 0) continue;
    ++counts_[seen.label];
    one_classmate_ += seen.mean_classmate;
    gained += seen.mean_classmate - seen.nearest[seen.label];
    log_sizes += std::log(seen.classmates);
  }
  shrinking_ = gained / log_sizes;
  const double measured = counts_.sum() > 0 ? one_classmate_ / counts_.sum() : to_other_class;
  one_classmate_ = trust * measured + (1 - trust) * to_other_class;
  for (const Sighting& seen : held_out) {
    if (seen.classmates > 0) surprises_[seen.label] += surprise(seen);
  }
}

double Reaches::expected(double classmates) const {
  return one_classmate_ - shrinking_ * std::log(classmates);
}

double Reaches::surprise(const Sighting& seen) const {
  return seen.nearest[seen.label] - expected(seen.classmates);
}

// A class's own looseness counts by half: a loose class must not take in every stranger.
double Reaches::looseness(double surprises, double count) const {
  return count < 2 ? 0 : 0.5 * trust_ * surprises / (count + 1);
}

double Reaches::of(Index label, double size) const {
  return expected(size) + looseness(surprises_[label], counts_[label]);
}

double Reaches::without(const Sighting& seen) const {
  return expected(seen.classmates) +
         looseness(surprises_[seen.label] - surprise(seen), counts_[seen.label] - 1);
}

}  // namespace subspacenet
