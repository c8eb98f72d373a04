// Twins of kernels/products.hpp.
#include <type_traits>

#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

template <class T>
void test_dots(void (*kernel)(Rows<T>, Rows<T>, Index, double*, Index)) {
  const auto numbers = [](Index count) {
    return std::is_same_v<T, float> ? integers<T>(count) : reals<T>(count);
  };
  for (const Index m : {0, 1, 2, 3, 4, 5, 6, 7, 13}) {
    for (const Index n : {0, 1, 2, 3, 4, 5, 9}) {
      for (const Index depth : sizes) {
        in_case({{"rows of a", m}, {"rows of b", n}, {"depth", depth}});
        const Index a_pitch = depth + pick(0, 2);
        const Index b_pitch = depth + pick(0, 2);
        const Index out_pitch = n + pick(0, 2);
        const auto a = numbers(m * a_pitch);
        const auto b = numbers(n * b_pitch);
        auto out = reals(m * out_pitch);
        auto expected = out;
        for (Index i = 0; i < m; ++i) {
          for (Index j = 0; j < n; ++j) {
            double sum = 0;
            for (Index k = 0; k < depth; ++k) sum += a[i * a_pitch + k] * b[j * b_pitch + k];
            expected[i * out_pitch + j] += sum;
          }
        }
        kernel({a.data(), m, a_pitch}, {b.data(), n, b_pitch}, depth, out.data(), out_pitch);
        EXPECT_NEAR(out, expected, double_rounding);
      }
    }
  }
}
TWIN(dots_f32, test_dots<float>);
TWIN(dots_f64, test_dots<double>);

/// A sparse vector, whose columns come in any order and may repeat.
struct Sparse {
  static constexpr Index dimension = 23;
  Index count;
  std::vector<std::int32_t> columns;
  std::vector<float> values;

  explicit Sparse(Index entries, Index lowest_value = -9)
      : count(entries),
        columns(integers<std::int32_t>(entries, 0, dimension - 1)),
        values(integers<float>(entries, lowest_value, 9)) {}
};

/// Calls `test(count, width)`. The widths run past what fits in the registers of any set.
template <class Test>
void for_each_count_and_width(Test test) {
  for (const Index count : {0, 1, 2, 3, 4, 5, 7, 8, 9, 33}) {
    for (Index width = 0; width <= 28 * class_lanes; width += class_lanes) {
      in_case({{"count", count}, {"width", width}});
      test(count, width);
    }
  }
}

/// `term(value, weight)` is what one entry adds to one score. Neither number is below `lowest`.
void check_gather(decltype(Table::gather_rows) kernel, double (*term)(double, double), Index lowest,
                  double tolerance) {
  for_each_count_and_width([&](Index count, Index width) {
    const Sparse x(count, lowest);
    const auto weights = integers<float>(Sparse::dimension * width, lowest, 9);
    auto scores = integers<double>(width);
    auto expected = scores;
    for (Index i = 0; i < count; ++i) {
      for (Index c = 0; c < width; ++c) {
        expected[c] += term(x.values[i], weights[x.columns[i] * width + c]);
      }
    }
    kernel(x.columns.data(), x.values.data(), count, weights.data(), width, scores.data());
    EXPECT_NEAR(scores, expected, tolerance);
  });
}

void test_gather_rows(decltype(Table::gather_rows) kernel) {
  check_gather(kernel, [](double v, double w) { return v * w; }, -9, 0);
}
TWIN(gather_rows, test_gather_rows);

// One term in a hundred is 0 / 0.
void test_gather_harmonic(decltype(Table::gather_harmonic) kernel) {
  check_gather(kernel, [](double v, double w) { return v + w > 0 ? v * w / (v + w) : 0; }, 0, 1e-4);
}
TWIN(gather_harmonic, test_gather_harmonic);

void test_scatter_rows(decltype(Table::scatter_rows) kernel) {
  for_each_count_and_width([&](Index count, Index width) {
    const Sparse x(count);
    const auto row = integers<float>(width);
    auto weights = integers<float>(Sparse::dimension * width);
    auto expected = weights;
    for (Index i = 0; i < count; ++i) {
      for (Index c = 0; c < width; ++c) expected[x.columns[i] * width + c] += x.values[i] * row[c];
    }
    kernel(x.columns.data(), x.values.data(), count, row.data(), width, weights.data());
    EXPECT_EQUAL(weights, expected);
  });
}
TWIN(scatter_rows, test_scatter_rows);

void test_sparse_dot(decltype(Table::sparse_dot) kernel) {
  const auto dense = integers<float>(Sparse::dimension);
  for (const Index count : {0, 1, 7, 8, 9, 15, 16, 17, 511, 512, 513, 520, 1031}) {
    in_case({{"count", count}});
    const Sparse x(count);
    double expected = 0;
    for (Index i = 0; i < count; ++i) expected += x.values[i] * dense[x.columns[i]];
    EXPECT_EQUAL(kernel(x.columns.data(), x.values.data(), count, dense.data()), expected);
  }
}
TWIN(sparse_dot, test_sparse_dot);

void test_sparse_add(decltype(Table::sparse_add) kernel) {
  for (const Index count : sizes) {
    for (const std::int32_t first_column : {0, 1000}) {
      in_case({{"count", count}, {"first column", first_column}});
      Sparse x(count);
      auto dense = integers<float>(Sparse::dimension);
      auto expected = dense;
      for (Index i = 0; i < count; ++i) expected[x.columns[i]] += -1.5F * x.values[i];
      for (std::int32_t& column : x.columns) column += first_column;
      kernel(x.columns.data(), x.values.data(), count, -1.5F, dense.data(), first_column);
      EXPECT_EQUAL(dense, expected);
    }
  }
}
TWIN(sparse_add, test_sparse_add);

void test_add_scaled(decltype(Table::add_scaled) kernel) {
  for (const Index size : sizes) {
    in_case({{"size", size}});
    const auto x = reals(size);
    auto y = reals(size);
    auto expected = y;
    for (Index i = 0; i < size; ++i) expected[i] += 0.3 * x[i];
    kernel(x.data(), 0.3, size, y.data());
    EXPECT_NEAR(y, expected, double_rounding);
  }
}
TWIN(add_scaled, test_add_scaled);

// It has no result but its count of the work done.
void test_multiply_add_peak(decltype(Table::multiply_add_peak) kernel) {
  EXPECT(kernel(1) >= active().lanes);
  for (const Index rounds : {0, 2, 7}) EXPECT_EQUAL(kernel(rounds), rounds * kernel(1));
}
TWIN(multiply_add_peak, test_multiply_add_peak);

}  // namespace
}  // namespace subspacenet::kernels
