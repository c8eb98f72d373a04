// A filter bank, compiled to the cheapest list of sweeps that applies it.
//
// Four things are read from the weights alone, so they hold for any learner:
// - Zero taps are dropped, and filters with the same taps share a sweep.
// - A separable filter becomes a vertical sweep and a horizontal one.
// - A filter that sums to zero is applied, by parts, to differences of pixels. On a flat region
//   these are exactly zero, so its code does not depend on rounding or on the pixel scale.
// - A bank of dense filters that sum to zero does two rows at a time, with fewer products.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "network/filter_forms.hpp"
#include "network/planes.hpp"
#include "subspacenet/network.hpp"

namespace subspacenet {

class FilterProgram {
 public:
  FilterProgram(const FilterBank& bank, const Layout& layout);

  [[nodiscard]] Index filters() const { return filters_; }
  [[nodiscard]] Index scratch_planes() const { return scratch_planes_; }

  /// Writes one plane for each filter, with zeros where `keep` has them. Gutters must be zero
  /// already.
  void respond(const float* in, float* scratch, const std::int32_t* keep, float* out,
               Index out_stride) const;
  /// Writes a plane of codes, in which bit f is set where filter f's response is positive.
  void hash(const float* in, float* scratch, std::int32_t* codes) const;

 private:
  /// One weighted sum of planes, and where it goes.
  struct Sum {
    std::vector<Tap> taps;
    std::int32_t target;  ///< A scratch plane, or the filter's number if the sweep is final.
  };
  /// What a sweep reads and writes. It runs from `before` the span to `after` it.
  struct Route {
    bool from_scratch, final;
    Index before, after;
  };
  struct Sweep {
    Route route;
    std::vector<Index> offsets;
    std::array<Index, 3> serving;  ///< How many offsets serve both, upper and lower responses.
    std::vector<float> weights;    ///< (offsets, targets)
    std::vector<std::int32_t> targets;
  };

  std::int32_t new_scratch() { return static_cast<std::int32_t>(scratch_planes_++); }
  void compile(std::vector<Sum> sums, Route route);
  void take_differences(std::vector<Sum>& sums, Route route);
  void add_sweeps(const std::vector<Sum>& sums, Route route);
  template <class Finish>
  void execute(const float* in, float* scratch, Finish finish) const;

  Layout layout_;
  Index filters_;
  std::vector<Index> pairs_;  ///< Where the final sweeps go, if they do two rows at a time.
  Index scratch_planes_ = 0;
  std::vector<Sweep> sweeps_;
};

}  // namespace subspacenet
