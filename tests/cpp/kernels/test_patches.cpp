// Twins of kernels/patches.hpp.
#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

constexpr Index reach = 20;  // The largest offset or shift.

void test_subtract(decltype(Table::subtract) kernel) {
  for (Index span = 0; span <= 5 * max_lanes; span += max_lanes) {
    in_case({{"span", span}});
    const auto keep = mask(span);
    auto plane = integers<float>(span);
    auto expected = plane;
    for (Index p = 0; p < span; ++p) expected[p] = keep[p] != 0 ? plane[p] - 2.5F : 0;
    kernel(plane.data(), keep.data(), span, 2.5F);
    EXPECT_EQUAL(plane, expected);
  }
}
TWIN(subtract, test_subtract);

void test_lag_sums(decltype(Table::lag_sums) kernel) {
  const Index lanes = active().lanes;
  const Index pitch = lanes + 3;
  const auto pixels = integers<float>(100 + lanes + 2 * reach);
  const float* in = pixels.data() + reach;
  for (int lefts = 0; lefts <= max_left_lags; ++lefts) {
    for (int rights = 1; rights <= max_right_lags; ++rights) {
      for (const Index count : {1, 2, 7, 255, 256, 257, 513}) {
        in_case({{"lefts", lefts}, {"rights", rights}, {"count", count}});
        const auto positions = integers<Index>(count, 0, 100);
        const auto left = integers<Index>(lefts, -reach, reach);
        const auto right = integers<Index>(rights, -reach, reach);
        auto out = integers<double>(max_left_lags * max_right_lags * pitch);
        auto expected = out;
        for (int i = 0; i < (lefts > 0 ? lefts : 1); ++i) {
          for (int j = 0; j < rights; ++j) {
            for (Index lane = 0; lane < lanes; ++lane) {
              double sum = 0;
              for (const Index p : positions) {
                sum += (lefts > 0 ? in[p + lane + left[i]] : 1) * in[p + lane + right[j]];
              }
              expected[(i * max_right_lags + j) * pitch + lane] = sum;
            }
          }
        }
        kernel(in, positions.data(), count, left.data(), lefts, right.data(), rights, out.data(),
               pitch);
        EXPECT_EQUAL(out, expected);
      }
    }
  }
}
TWIN(lag_sums, test_lag_sums);

void test_sign_sums(decltype(Table::sign_sums) kernel) {
  for (const Index span : {0, 16, 48, 1024, 1040, 2096}) {
    for (const Index taps : {1, 2, 3, 4, 5, 6, 7, 8, 15}) {
      for (const Index shift_count : {1, 2, 5}) {
        in_case({{"span", span}, {"taps", taps}, {"shifts", shift_count}});
        const auto in = integers<float>(span + reach);
        const auto offsets = integers<Index>(taps, 0, reach);
        const auto shifts = integers<Index>(shift_count, 0, reach);
        // Both start `reach` before the span. Nothing is kept whose samples would start outside it.
        auto means = integers<float>(reach + span);
        auto keep = mask(reach + span);
        for (Index i = 0; i < reach; ++i) keep[i] = keep[span + i] = 0;
        // Means that end in a half, and weights with an odd sum, leave no score at zero.
        for (float& mean : means) mean += 0.5F;
        auto weights = integers<float>(taps);
        for (float& weight : weights) weight *= 2;
        weights[0] += 1;

        auto out = integers<double>(taps);
        auto expected = out;
        for (Index p = 0; p < span; ++p) {
          if (keep[reach + p] == 0) continue;
          for (const Index shift : shifts) {
            const auto sample = [&](Index t) {
              return in[p + shift + offsets[t]] - means[reach + p];
            };
            double score = 0;
            for (Index t = 0; t < taps; ++t) score += weights[t] * sample(t);
            for (Index t = 0; t < taps; ++t) expected[t] += score > 0 ? sample(t) : -sample(t);
          }
        }
        kernel(in.data(), {offsets.data(), weights.data(), taps, 1}, means.data() + reach,
               keep.data() + reach, shifts.data(), shift_count, span, out.data());
        EXPECT_EQUAL(out, expected);
      }
    }
  }
}
TWIN(sign_sums, test_sign_sums);

}  // namespace
}  // namespace subspacenet::kernels
