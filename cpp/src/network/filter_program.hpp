// A filter bank, compiled to the cheapest list of sweeps that applies it.
//
// Four things are read from the weights alone, so they hold for any learner:
// - Zero taps are dropped, and filters with the same taps share a sweep.
// - A separable filter becomes a vertical sweep and a horizontal one.
// - A filter that sums to zero is applied, by parts, to differences of pixels. On a flat region
//   these are exactly zero, so its code does not depend on rounding or on the pixel scale.
// - A bank of dense filters that sum to zero does two rows at a time, with fewer products.
//
// For example, take this edge filter, on a map 8 pixels wide:
//
//     1  2  0 -2 -1       2
//     2  4  0 -4 -2   =   4   times   0.5  1  0  -1  -0.5
//     1  2  0 -2 -1       2
//
// 1. Taps. The map is one flat array x, with 2 zeros after each row, so the pixel above x[p] is
//    x[p - 10]. The filter is then 12 weights, each at an offset from its centre:
//
//        out[p] = x[p - 12] + 2 x[p - 11] - 2 x[p - 9] - x[p - 8] + 2 x[p - 2] + ... - x[p + 12]
//
// 2. Separation. It is a column times a row, so two sweeps do the same with 3 + 4 taps:
//
//        v[p]   = 2 x[p - 10] + 4 x[p] + 2 x[p + 10]
//        out[p] = 0.5 v[p - 2] + v[p - 1] - v[p + 1] - 0.5 v[p + 2]
//
// 3. Summation by parts. The running totals of the row are 0.5, 1.5, 0.5 and 0. Since the last is
//    zero, the others can weigh the differences between one tap and the next:
//
//        d[p]   = v[p] - v[p + 1]
//        e[p]   = v[p] - v[p + 2]
//        out[p] = 0.5 d[p - 2] + 1.5 e[p - 1] + 0.5 d[p + 1]
//
// The program is the four sweeps v, d, e and out. Where all three rows read 1 1 2 4 7, v reads
// 8 8 16 32 56, and the response is 0.5 * 0 + 1.5 * -24 + 0.5 * -24 = -48.
//
// Step 3 is for exactness. Where every pixel is 0.1, v is 0.8 throughout, and in float32 the sum in
// step 2 comes to 3e-8: positive, so rounding alone would set the code's bit. But equal numbers
// differ by exactly zero, so d, e and the response of step 3 are all zero.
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
