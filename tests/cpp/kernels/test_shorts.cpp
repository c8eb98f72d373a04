// Twins of kernels/shorts.hpp.
#include <algorithm>
#include <cmath>

#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

constexpr Index largest_short = 23000;

void test_round_to_shorts(decltype(Table::round_to_shorts) kernel) {
  for (const Index size : sizes) {
    for (const Index exponent : {-290, 0, 290}) {
      in_case({{"size", size}, {"exponent", exponent}});
      auto values = reals(size);
      double largest = 0;
      for (double& value : values) {
        value *= std::pow(10.0, exponent);
        largest = std::max(largest, std::abs(value));
      }
      const double step = largest / largest_short;
      auto out = integers<std::int16_t>(size);
      auto expected = out;
      for (Index i = 0; i < size; ++i) {
        expected[i] = static_cast<std::int16_t>(std::lround(values[i] / step));
      }
      EXPECT_NEAR(kernel(values.data(), size, out.data()), step, step * double_rounding);
      EXPECT_EQUAL(out, expected);
    }
    in_case({{"zeros", size}});
    auto out = integers<std::int16_t>(size);
    EXPECT_EQUAL(kernel(std::vector<double>(size).data(), size, out.data()), 0);
    EXPECT_EQUAL(out, std::vector<std::int16_t>(size));
  }
}
TWIN(round_to_shorts, test_round_to_shorts);

/// `tolerance` is a share of the largest possible product of two rows.
void check_shorts(decltype(Table::project_shorts) kernel, Index low, Index high, double tolerance) {
  for (const Index count : {0, 1, 2, 3, 4, 5, 9}) {
    for (const Index vectors : {0, 1, 2, 3, 33, 129}) {
      const Index pitch = vectors * short_lanes;
      in_case({{"rows", count}, {"pitch", pitch}, {"low", low}, {"high", high}});
      const auto rows = integers<std::int16_t>(count * pitch, low, high);
      const auto x = integers<std::int16_t>(pitch, low, high);
      std::vector<double> expected(count);
      for (Index i = 0; i < count; ++i) {
        for (Index k = 0; k < pitch; ++k) expected[i] += rows[i * pitch + k] * x[k];
      }
      auto out = reals(count);
      kernel({rows.data(), count, pitch}, x.data(), out.data());
      EXPECT_NEAR(out, expected, tolerance * pitch * high * high);
    }
  }
}

void test_project_shorts(decltype(Table::project_shorts) kernel) {
  check_shorts(kernel, -9, 9, 0);
  check_shorts(kernel, -largest_short, largest_short, 1e-6);
  check_shorts(kernel, largest_short, largest_short, 1e-5);  // The nearest to overflow.
}
TWIN(project_shorts, test_project_shorts);

}  // namespace
}  // namespace subspacenet::kernels
