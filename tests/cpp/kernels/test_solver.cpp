// Twins of kernels/solver.hpp.
#include <algorithm>
#include <cmath>

#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

/// Calls `test(count, depth, pitch)` for matrices of many shapes.
template <class Test>
void for_each_matrix(Test test) {
  for (const Index count : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 19}) {
    for (const Index depth : sizes) {
      in_case({{"rows", count}, {"depth", depth}});
      test(count, depth, depth + pick(0, 2));
    }
  }
}

template <class T>
void test_project(void (*kernel)(Rows<T>, const double*, Index, double*)) {
  for_each_matrix([&](Index count, Index depth, Index pitch) {
    const auto rows = reals<T>(count * pitch);
    const auto x = reals(depth);
    std::vector<double> expected(count);
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0; k < depth; ++k) expected[i] += rows[i * pitch + k] * x[k];
    }
    auto out = reals(count);
    kernel({rows.data(), count, pitch}, x.data(), depth, out.data());
    EXPECT_NEAR(out, expected, double_rounding);
  });
}
TWIN(project_f32, test_project<float>);
TWIN(project_f64, test_project<double>);

template <class T>
void test_accumulate(void (*kernel)(Rows<T>, const double*, Index, double*)) {
  for (const Index percent_skipped : {0, 40, 100}) {
    for_each_matrix([&](Index count, Index depth, Index pitch) {
      auto rows = reals<T>(count * pitch);
      auto weights = reals(count);
      auto sum = reals(depth);
      auto expected = sum;
      for (Index i = 0; i < count; ++i) {
        if (pick(0, 99) < percent_skipped) {
          weights[i] = 0;
          std::fill_n(rows.begin() + i * pitch, pitch, NAN);  // Shows if the row is used after all.
        } else {
          for (Index k = 0; k < depth; ++k) expected[k] += weights[i] * rows[i * pitch + k];
        }
      }
      kernel({rows.data(), count, pitch}, weights.data(), depth, sum.data());
      EXPECT_NEAR(sum, expected, double_rounding);
    });
  }
}
TWIN(accumulate_f32, test_accumulate<float>);
TWIN(accumulate_f64, test_accumulate<double>);

void test_to_unit_length(decltype(Table::to_unit_length) kernel) {
  for (const Index size : sizes) {
    in_case({{"zeros", size}});
    EXPECT(!kernel(std::vector<double>(size).data(), size));
    if (size == 0) continue;
    for (const Index exponent : {-200, 0, 200}) {  // Whose squares underflow and overflow.
      in_case({{"size", size}, {"exponent", exponent}});
      auto x = reals(size);
      const Index negligible = pick(0, size - 1);
      if (size > 1) x[negligible] = 1e-70;
      double squares = 0;
      for (const double value : x) squares += value * value;
      auto expected = x;
      for (double& value : expected) value /= std::sqrt(squares);
      for (double& value : x) value *= std::pow(10.0, exponent);
      EXPECT(kernel(x.data(), size));
      EXPECT_NEAR(x, expected, double_rounding);
      if (size > 1) EXPECT_EQUAL(x[negligible], 0);
    }
  }
}
TWIN(to_unit_length, test_to_unit_length);

void test_spread(decltype(Table::spread) kernel) {
  constexpr Index reach = 20;
  for (Index size = 0; size <= 3 * max_lanes; size += max_lanes) {
    for (Index count = 0; count <= 12; count += 2) {
      for (const bool has_base : {false, true}) {
        in_case({{"size", size}, {"offsets", count}, {"has base", has_base}});
        const auto in = reals(size + 2 * reach);
        const auto offsets = integers<Index>(count, -reach, reach);
        const auto gain = reals(size);
        const auto base = has_base ? reals(size) : std::vector<double>(size);
        auto expected = base;
        double expected_dot = 0;
        for (Index i = 0; i < size; ++i) {
          for (const Index offset : offsets) expected[i] += gain[i] * in[reach + i + offset];
          expected_dot += expected[i] * base[i];
        }
        auto out = reals(size);
        const double dot = kernel(in.data() + reach, offsets.data(), count, gain.data(),
                                  has_base ? base.data() : nullptr, size, out.data());
        EXPECT_NEAR(out, expected, double_rounding);
        EXPECT_NEAR(dot, expected_dot, double_rounding);
      }
    }
  }
}
TWIN(spread, test_spread);

template <class T>
void test_scale_by(void (*kernel)(const T*, const T*, Index, T*)) {
  for (const Index size : sizes) {
    in_case({{"size", size}});
    const auto x = reals<T>(size);
    const auto factors = reals<T>(size);
    auto out = reals<T>(size);
    auto expected = out;
    for (Index i = 0; i < size; ++i) expected[i] = x[i] * factors[i];
    kernel(x.data(), factors.data(), size, out.data());
    EXPECT_EQUAL(out, expected);
  }
}
TWIN(multiply, test_scale_by<float>);
TWIN(scale_by, test_scale_by<double>);

void test_descend(decltype(Table::descend) kernel) {
  constexpr double step = 0.3;
  constexpr double inverse_before = 0.07;
  for (const Index size : sizes) {
    in_case({{"size", size}});
    const auto product = reals(size);
    auto x = reals(size);
    auto residual = reals(size);
    auto direction = reals(size);
    auto expected_x = x;
    auto expected_residual = residual;
    auto expected_direction = direction;
    double expected_squares = 0;
    for (Index i = 0; i < size; ++i) {
      expected_x[i] += step * direction[i];
      expected_residual[i] -= step * product[i];
      expected_squares += expected_residual[i] * expected_residual[i];
    }
    for (Index i = 0; i < size; ++i) {
      expected_direction[i] =
          expected_residual[i] + expected_squares * inverse_before * direction[i];
    }
    const double squares = kernel(step, inverse_before, product.data(), size, x.data(),
                                  residual.data(), direction.data());
    EXPECT_NEAR(squares, expected_squares, double_rounding);
    EXPECT_NEAR(x, expected_x, double_rounding);
    EXPECT_NEAR(residual, expected_residual, double_rounding);
    EXPECT_NEAR(direction, expected_direction, double_rounding);
  }
}
TWIN(descend, test_descend);

}  // namespace
}  // namespace subspacenet::kernels
