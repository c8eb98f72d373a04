// Twins of kernels/correlate.hpp.
#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

/// Random filters, and a plane to apply them to.
struct Sweep {
  static constexpr Index reach = 20;  ///< The largest offset.
  Index size;                         ///< All positions are from 0 to this.
  std::vector<float> pixels, weights;
  std::vector<Index> offsets, pairs;
  Taps taps;
  Positions positions;

  Sweep(int filters, Index count, Index vectors, bool in_pairs) {
    const Index lanes = active().lanes;
    const Index upper = in_pairs ? pick(1, 4) : 0;
    const Index lower = in_pairs ? pick(1, 4) : 0;
    offsets = integers<Index>(count + upper + lower, -reach, reach);
    weights = integers<float>((count + upper + lower) * filters, -3, 3);
    taps = {offsets.data(), weights.data(), count, filters, upper, lower};
    const Index begin = pick(0, 3);
    positions = {begin, begin + vectors * lanes};
    size = positions.end;
    if (in_pairs) {
      // As at the end of a row, a vector may step back over the one before it.
      for (Index i = 0; i < vectors; ++i) pairs.push_back(begin + i * lanes - pick(0, begin));
      pairs.push_back(0);  // Unused, but keeps the pointer from being null.
      positions = {0, 0, pairs.data(), vectors, size};
      size *= 2;
    }
    pixels = integers<float>(size + 2 * reach, -3, 3);
  }

  [[nodiscard]] const float* in() const { return pixels.data() + reach; }

  /// Calls `use(filter, position, response)` for every response.
  template <class Use>
  void respond(Use use) const {
    for (int f = 0; f < taps.filters; ++f) {
      const auto sum = [&](Index p, Index first, Index count) {
        float total = 0;
        for (Index t = first; t < first + count; ++t) {
          total += weights[t * taps.filters + f] * in()[p + offsets[t]];
        }
        return total;
      };
      for (Index p = positions.begin; p < positions.end; ++p) use(f, p, sum(p, 0, taps.count));
      for (Index i = 0; i < positions.pair_count; ++i) {
        for (Index p = pairs[i]; p < pairs[i] + active().lanes; ++p) {
          const float shared = sum(p, 0, taps.count);
          use(f, p, shared + sum(p, taps.count, taps.upper));
          use(f, p + positions.pitch, shared + sum(p, taps.count + taps.upper, taps.lower));
        }
      }
    }
  }
};

/// Calls `test(sweep, flag)` with both values of a flag, for sweeps that take every path.
template <class Test>
void for_each_sweep(const char* flag_name, Test test) {
  for (int filters = 1; filters <= max_sweep_filters; ++filters) {
    for (const Index taps : {1, 2, 3, 4, 5, 6, 7, 8, 25}) {
      for (const Index vectors : {0, 1, 2, 3, 4, 5, 7, 8, 11, 19}) {
        for (const bool in_pairs : {false, true}) {
          const Sweep sweep(filters, taps, vectors, in_pairs);
          for (const bool flag : {false, true}) {
            in_case({{"filters", filters},
                     {"taps", taps},
                     {"vectors", vectors},
                     {"in pairs", in_pairs},
                     {flag_name, flag}});
            test(sweep, flag);
          }
        }
      }
    }
  }
}

void test_correlate(decltype(Table::correlate) kernel) {
  for_each_sweep("masked", [&](const Sweep& sweep, bool masked) {
    const auto keep = mask(sweep.size);
    auto out = integers<float>(sweep.taps.filters * sweep.size);
    auto expected = out;
    sweep.respond([&](int f, Index p, float response) {
      expected[f * sweep.size + p] = masked && keep[p] == 0 ? 0 : response;
    });
    std::vector<float*> planes(sweep.taps.filters);
    for (int f = 0; f < sweep.taps.filters; ++f) planes[f] = out.data() + f * sweep.size;
    kernel(sweep.in(), sweep.taps, sweep.positions, masked ? keep.data() : nullptr, planes.data());
    EXPECT_EQUAL(out, expected);
  });
}
TWIN(correlate, test_correlate);

// Many responses are exactly zero, which is not positive.
void test_correlate_signs(decltype(Table::correlate_signs) kernel) {
  for_each_sweep("fresh", [&](const Sweep& sweep, bool fresh) {
    std::vector<std::int32_t> bits(sweep.taps.filters);
    for (int f = 0; f < sweep.taps.filters; ++f) bits[f] = 1 << (7 * f + pick(0, 6));
    auto codes = integers<std::int32_t>(sweep.size, 0, 1 << 28);
    auto expected = codes;
    if (fresh) sweep.respond([&](int, Index p, float) { expected[p] = 0; });
    sweep.respond([&](int f, Index p, float response) {
      if (response > 0) expected[p] |= bits[f];
    });
    kernel(sweep.in(), sweep.taps, sweep.positions, bits.data(), fresh, codes.data());
    EXPECT_EQUAL(codes, expected);
  });
}
TWIN(correlate_signs, test_correlate_signs);

}  // namespace
}  // namespace subspacenet::kernels
