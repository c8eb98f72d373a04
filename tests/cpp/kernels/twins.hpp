// Each kernel is compared with its twin: the same sum as a plain loop, written in the test.
//
// To cover a new entry of `Table`, write a function that takes it, in any file of this folder:
//
//     void test_negate(decltype(Table::negate) kernel) {
//       for (const Index size : sizes) {
//         in_case({{"size", size}});
//         auto x = reals(size);
//         auto expected = x;
//         for (double& value : expected) value = -value;
//         kernel(x.data(), size);
//         EXPECT_EQUAL(x, expected);
//       }
//     }
//     TWIN(negate, test_negate);
//
// Buffers are no larger than the contract asks, so that the address sanitizer sees an overrun.
// Outputs start as noise and are compared whole, which shows a stray or a missing write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "kernels/kernels.hpp"

namespace subspacenet::kernels {

/// Has `test` called with `Table::entry`, once for each instruction set.
#define TWIN(entry, test)                    \
  const bool JOINED(registered_, __LINE__) = \
      add_twin({#entry, offsetof(Table, entry), [](const Table& table) { test(table.entry); }})
#define JOINED(a, b) PASTED(a, b)
#define PASTED(a, b) a##b

struct Twin {
  const char* name;
  std::size_t offset;
  void (*test)(const Table&);
};
bool add_twin(const Twin& twin);

/// Names the case that the next checks belong to, for the message if one fails.
void in_case(std::initializer_list<std::pair<const char*, Index>> parameters);

#define EXPECT(condition) EXPECT_EQUAL(static_cast<bool>(condition), true)
#define EXPECT_EQUAL(actual, expected) EXPECT_NEAR(actual, expected, 0)
/// Numbers, or vectors of them, must differ by no more than `tolerance`.
#define EXPECT_NEAR(actual, expected, tolerance) \
  expect_near(actual, expected, tolerance, {__FILE__, __LINE__, #actual})

struct Check {
  const char* file;
  int line;
  const char* text;
  Index index = -1;  ///< Within a vector.
};
void expect_near(double actual, double expected, double tolerance, Check check);

template <class T>
void expect_near(const std::vector<T>& actual, const std::vector<T>& expected, double tolerance,
                 Check check) {
  expect_near(actual.size(), expected.size(), 0, check);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    check.index = static_cast<Index>(i);
    expect_near(actual[i], expected[i], tolerance, check);
  }
}

/// Lengths on either side of every vector width and unrolled step.
constexpr Index sizes[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 131};

/// A number from `low` to `high` inclusive. Every test starts from the same seed.
Index pick(Index low, Index high);

/// Sums of products of small integers are exact in any order, so float kernels need no tolerance.
template <class T>
std::vector<T> integers(Index count, Index low = -9, Index high = 9) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(pick(low, high));
  return values;
}

/// Numbers from -1 to 1 that a float cannot hold, for kernels that promise double precision.
template <class T = double>
std::vector<T> reals(Index count) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(pick(-999'999'937, 999'999'937) / 999'999'937.0);
  return values;
}
/// Above the rounding in sums of such doubles, and far below that of floats.
constexpr double double_rounding = 1e-12;

/// Zeros and -1s.
inline std::vector<std::int32_t> mask(Index count) { return integers<std::int32_t>(count, -1, 0); }

}  // namespace subspacenet::kernels
