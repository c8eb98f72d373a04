// Twins of kernels/bands.hpp.
#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>

#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

/// Small integers, in the margin too.
struct Pixels {
  Index height, width, pitch;
  std::vector<float> values;

  Pixels(Index rows, Index columns)
      : height(rows),
        width(columns),
        pitch((width + max_lanes - 1) / max_lanes * max_lanes + 2 * plane_margin),
        values(integers<float>((height + 2 * plane_margin) * pitch, -3, 3)) {}

  [[nodiscard]] const float& at(Index y, Index x) const {
    return values[(y + plane_margin) * pitch + x + plane_margin];
  }
  [[nodiscard]] Plane plane() const { return {&at(0, 0), height, width, pitch}; }
};

/// Calls `check(pixels, side)` for cells of every side, in rows on either side of each vector
/// width.
template <class Test>
void for_each_plane(Test check) {
  for (const Index side : {1, 2, 4, 8, 16}) {
    for (const Index rows : {1, 3}) {
      for (const Index columns : sizes) {
        if (columns == 0 || columns * side > 80) continue;
        in_case({{"side", side}, {"rows of cells", rows}, {"columns of cells", columns}});
        check(Pixels(rows * side, columns * side), side);
      }
    }
  }
}

/// `run(scratch, out)` must write the means over cells of `value(map, y, x)`, and nothing between.
template <class Run, class Value>
void check_means(const Pixels& in, Index side, Index maps, Run run, Value value) {
  const Index rows = in.height / side;
  const Index columns = in.width / side;
  const Index pitch = columns + pick(0, 2);
  const Index stride = rows * pitch + pick(0, 2);
  auto means = integers<float>((maps - 1) * stride + (rows - 1) * pitch + columns);
  auto expected = means;
  for (Index map = 0; map < maps; ++map) {
    for (Index row = 0; row < rows; ++row) {
      for (Index column = 0; column < columns; ++column) {
        double sum = 0;
        for (Index i = 0; i < side * side; ++i)
          sum += value(map, row * side + i / side, column * side + i % side);
        expected[map * stride + row * pitch + column] =
            static_cast<float>(sum / static_cast<double>(side * side));
      }
    }
  }
  std::vector<float> scratch(band_scratch_rows * in.pitch, std::numeric_limits<float>::quiet_NaN());
  run(scratch.data(), CellMeans{means.data(), side, pitch, stride});
  EXPECT_EQUAL(means, expected);
}

void test_cell_means(decltype(Table::cell_means) kernel) {
  for_each_plane([&](const Pixels& in, Index side) {
    check_means(
        in, side, 1, [&](float* scratch, CellMeans out) { kernel(in.plane(), scratch, out); },
        [&](Index, Index y, Index x) { return in.at(y, x); });
  });
}
TWIN(cell_means, test_cell_means);

void test_spot_energies(decltype(Table::spot_energies) kernel) {
  for_each_plane([&](const Pixels& in, Index side) {
    const Pixels blurred(in.height, in.width);
    check_means(
        in, side, 2,
        [&](float* scratch, CellMeans out) { kernel(in.plane(), &blurred.at(0, 0), scratch, out); },
        [&](Index map, Index y, Index x) {
          const float spot = in.at(y, x) - blurred.at(y, x);
          return (spot > 0) == (map == 0) ? spot * spot : 0;
        });
  });
}
TWIN(spot_energies, test_spot_energies);

/// The row of `BandTaps` whose frequency is zero.
constexpr int still = band_angles / 2;

/// Any numbers serve, but sines are zero at the centre and at frequency zero.
BandTaps integer_taps() {
  BandTaps taps{};
  for (int k = 0; k <= still; ++k) {
    taps.leak[k] = static_cast<float>(pick(-2, 2));
    for (int t = 0; t <= band_reach; ++t) {
      taps.cosine[k][t] = static_cast<float>(pick(-2, 2));
      if (t > 0 && k < still) taps.sine[k][t] = static_cast<float>(pick(-2, 2));
    }
  }
  return taps;
}

/// One tap of an angle's complex filter. Past a quarter turn, the wave runs from right to left.
std::complex<double> filter_at(const BandTaps& taps, Index angle, Index dy, Index dx) {
  const auto wave = [&](Index k, Index t) {
    return std::complex<double>(taps.cosine[k][std::abs(t)],
                                t < 0 ? -taps.sine[k][-t] : taps.sine[k][t]);
  };
  const Index k = angle <= still ? angle : band_angles - angle;
  return wave(still - k, dy) * wave(k, angle <= still ? dx : -dx) -
         static_cast<double>(taps.leak[k]) * wave(still, dy) * wave(still, dx);
}

void test_band_energies(decltype(Table::band_energies) kernel) {
  constexpr Index span = 2 * band_reach + 1;
  for_each_plane([&](const Pixels& in, Index side) {
    const BandTaps taps = integer_taps();
    std::vector<std::complex<double>> filters;
    for (Index angle = 0; angle < band_angles; ++angle) {
      for (Index dy = -band_reach; dy <= band_reach; ++dy) {
        for (Index dx = -band_reach; dx <= band_reach; ++dx)
          filters.push_back(filter_at(taps, angle, dy, dx));
      }
    }
    for (const Index step : {1, 2}) {
      in_case({{"side", side}, {"height", in.height}, {"width", in.width}, {"step", step}});
      check_means(
          in, side, band_angles,
          [&](float* scratch, CellMeans out) { kernel(in.plane(), step, taps, scratch, out); },
          [&](Index angle, Index y, Index x) {
            const std::complex<double>* tap = &filters[angle * span * span];
            std::complex<double> sum;
            for (Index dy = -band_reach; dy <= band_reach; ++dy) {
              for (Index dx = -band_reach; dx <= band_reach; ++dx)
                sum += *tap++ * static_cast<double>(in.at(y + dy * step, x + dx * step));
            }
            return sum.real() * sum.real() + sum.imag() * sum.imag();
          });
    }
  });
}
TWIN(band_energies, test_band_energies);

void test_log_roots(decltype(Table::log_roots) kernel) {
  for (const float floor : {1e-20F, 0.01F, 1.0F}) {
    for (const Index size : sizes) {
      for (const Index exponent : {-120, -20, -2, 0, 1, 3, 20, 126}) {
        in_case({{"size", size}, {"exponent", exponent}});
        auto values = reals<float>(size);
        for (float& value : values)
          value = pick(0, 9) == 0 ? 0 : std::ldexp(std::abs(value), static_cast<int>(exponent));
        const std::vector<double> before(values.begin(), values.end());
        kernel(values.data(), size, floor);
        for (Index i = 0; i < size; ++i) {
          const double expected = std::log(floor + std::sqrt(before[i]));
          EXPECT_NEAR(values[i], expected, 3e-7 * (1 + std::abs(expected)));
        }
      }
    }
  }
}
TWIN(log_roots, test_log_roots);

void check_product(decltype(Table::small_product) kernel, Strided a, Index rows, Index depth,
                   Index width) {
  in_case({{"rows", rows},
           {"depth", depth},
           {"width", width},
           {"row step", a.row_step},
           {"column step", a.column_step}});
  const auto left = integers<float>((rows - 1) * a.row_step + (depth - 1) * a.column_step + 1);
  const auto right = integers<float>(depth * width);
  std::vector<float> expected(rows * width);
  for (Index i = 0; i < rows; ++i) {
    for (Index k = 0; k < depth; ++k) {
      for (Index j = 0; j < width; ++j)
        expected[i * width + j] += left[i * a.row_step + k * a.column_step] * right[k * width + j];
    }
  }
  auto product = integers<float>(rows * width);
  a.data = left.data();
  kernel(a, rows, depth, right.data(), width, product.data());
  EXPECT_EQUAL(product, expected);
}

void test_small_product(decltype(Table::small_product) kernel) {
  for (Index rows = 1; rows <= 17; ++rows) {
    for (const Index depth : {1, 2, 7, 33}) {
      for (Index width = max_lanes; width <= 4 * max_lanes; width += max_lanes) {
        check_product(kernel, {nullptr, depth + pick(0, 2), 1}, rows, depth, width);
        check_product(kernel, {nullptr, 1, rows + pick(0, 2)}, rows, depth, width);  // Transposed.
        check_product(kernel, {nullptr, 0, 1}, rows, depth, width);  // One row, repeated.
      }
    }
  }
}
TWIN(small_product, test_small_product);

}  // namespace
}  // namespace subspacenet::kernels
