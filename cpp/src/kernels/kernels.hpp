// The vector loops, as a table of functions for each instruction set.
//
// target.cpp is compiled once for each set. Everything in it has internal linkage, and it uses
// neither Eigen nor the standard library's templates: the linker keeps only one copy of an inline
// function, and if it kept an AVX-512 copy, older CPUs would crash.
//
// Each entry of the table needs a scalar twin in tests/cpp/kernels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace subspacenet::kernels {

using Index = std::ptrdiff_t;

/// The most floats in a vector of any set. Spans are multiples of it, so no loop has a remainder.
constexpr Index max_lanes = 16;
/// The most filters that one sweep applies together.
constexpr int max_sweep_filters = 4;
/// The most offsets on each side of `lag_sums`.
constexpr int max_left_lags = 3, max_right_lags = 4;
/// The most bins that are kept for each column of codes.
constexpr Index max_column_bins = 128;
/// Rows of class weights are padded to a multiple of this.
constexpr Index class_lanes = 8;
/// Rows of 16-bit numbers are padded to a multiple of this.
constexpr Index short_lanes = 4 * max_lanes;

/// Filters that share their taps: filter f at p is the sum of weights[t][f] * in[p + offsets[t]].
struct Taps {
  const Index* offsets;
  const float* weights;  ///< (count, filters)
  Index count;           ///< One or more.
  int filters;
  /// On pairs of rows, the first `count` taps serve both. One or more follow for each alone.
  /// All their offsets are from the upper position.
  Index upper = 0, lower = 0;
};

/// Where filters are applied: everywhere in [begin, end) or, if there are `pairs`, on a vector from
/// each of those and on the vector `pitch` further on. The range is a whole number of vectors.
struct Positions {
  Index begin, end;
  const Index* pairs = nullptr;
  Index pair_count = 0, pitch = 0;
};

/// One row of equal blocks in a map of codes.
struct BlockRow {
  const std::int32_t* codes;  ///< The top left code of the first block.
  Index pitch, height, width, stride, blocks, bins;
  /// How many rows of codes these blocks share with those above, and with those below. No row is
  /// shared both ways.
  Index above, below;
  /// Whether the codes may be counted by column, which needs under 256 rows and a power of two of
  /// bins. Up to 7 entries past the last block are then read in each row, and must be valid codes.
  bool by_columns;
};

/// Row-major numbers. Row i starts at data + i * pitch.
template <class T>
struct Rows {
  const T* data;
  Index count, pitch;
};

/// Histograms of blocks whose number of codes fits in a `Count`.
template <class Count>
struct Counting {
  /// Writes (blocks, bins) counts. `carried` holds the counts of shared rows from one call to the
  /// next. It and `scratch` are as large as `counts` and, for counting by column, as the bins (16
  /// or more) of each column of codes and 9 more. May write 64 counts too many.
  void (*count)(const BlockRow& row, Count* carried, Count* scratch, Count* counts);
  /// Appends the positive counts and their positions, plus `first`, and returns how many there
  /// were. `counts` is followed by 64 zeros. May write 16 entries too many.
  Index (*compress)(const Count* counts, Index size, bool mostly_zero, std::uint32_t first,
                    std::uint32_t* columns, float* values);
};

/// How far band filters reach from their centre, and how many angles they have in half a turn.
constexpr int band_reach = 3, band_angles = 8;
/// The pixels around a `Plane` that may be read, in each direction.
constexpr Index plane_margin = 8;
/// The rows of a plane's pitch that the kernels on planes need as scratch.
constexpr Index band_scratch_rows = 2 * band_angles + 4;

/// Pixels with a margin. The pitch is the width, rounded up to `max_lanes`, and two margins.
struct Plane {
  const float* data;
  Index height, width, pitch;
};

/// Maps of means over square cells, whose side is a power of two that divides the plane's.
/// Map m's cell (y, x) is at data[m * stride + y * pitch + x].
struct CellMeans {
  float* data;
  Index side, pitch, stride;
};

/// Row k is a wave under a bell, from the centre outward, at the horizontal frequency of angle k.
/// The vertical frequency is that of row 4 - k, and row 4 has frequency zero.
struct BandTaps {
  float cosine[band_angles / 2 + 1][band_reach + 1];
  float sine[band_angles / 2 + 1][band_reach + 1];
  float leak[band_angles / 2 +
             1];  ///< Times the plain bell's response, it is taken off the cosine's.
};

/// A matrix whose entry (i, j) is at data[i * row_step + j * column_step].
struct Strided {
  const float* data;
  Index row_step, column_step;
};

struct Table {
  const char* name;
  Index lanes;

  /// Writes filter f's response to out[f][p], at each position p. `keep`, if given, is -1 where
  /// the response is wanted, and 0 where a zero is written in its place.
  void (*correlate)(const float* in, const Taps& taps, const Positions& positions,
                    const std::int32_t* keep, float* const* out);
  /// Sets bits[f] in codes[p] where that response is positive. `fresh` clears the codes first.
  void (*correlate_signs)(const float* in, const Taps& taps, const Positions& positions,
                          const std::int32_t* bits, bool fresh, std::int32_t* codes);

  /// Subtracts `level` from the kept entries, and sets the others to zero.
  void (*subtract)(float* plane, const std::int32_t* keep, Index span, float level);
  /// out[i] = x[i] * y[i]
  void (*multiply)(const float* x, const float* y, Index size, float* out);
  /// out[i * max_right_lags + j][lane] = sum over p in positions of in[p + lane + left[i]] *
  /// in[p + lane + right[j]]. Without left offsets, the first factor is 1. It needs one position
  /// or more.
  void (*lag_sums)(const float* in, const Index* positions, Index count, const Index* left,
                   int lefts, const Index* right, int rights, double* out, Index out_pitch);
  /// For PCA-L1. A sample is the taps at p + shift, less means[p], for each kept p and each of
  /// `shifts`. Adds sign(sample . weights) * sample over all samples to out[tap]. A zero product
  /// may take either sign. `means` and `keep` are read from minus the largest shift.
  void (*sign_sums)(const float* in, const Taps& taps, const float* means, const std::int32_t* keep,
                    const Index* shifts, Index shift_count, Index span, double* out);

  /// One map: the pixels.
  void (*cell_means)(const Plane& in, float* scratch, const CellMeans& out);
  /// Two maps: the squares of `in - blurred` where that is positive, and where it is negative.
  void (*spot_energies)(const Plane& in, const float* blurred, float* scratch,
                        const CellMeans& out);
  /// A map for each angle: the squared size of the response to taps that are `step` (1 or 2) apart.
  void (*band_energies)(const Plane& in, Index step, const BandTaps& taps, float* scratch,
                        const CellMeans& out);
  /// x becomes log(floor + sqrt(x)), for a positive floor.
  void (*log_roots)(float* values, Index size, float floor);
  /// Writes the (rows, width) product of `a` and the packed (depth, width) matrix `b`. The width is
  /// a multiple of `max_lanes`.
  void (*small_product)(Strided a, Index rows, Index depth, const float* b, Index width,
                        float* out);

  Counting<std::uint8_t> count_8;
  Counting<std::uint16_t> count_16;

  /// Adds a[i] . b[j], over `depth` entries, to out[i * out_pitch + j]. Lanes are added in double.
  void (*dots_f32)(Rows<float> a, Rows<float> b, Index depth, double* out, Index out_pitch);
  void (*dots_f64)(Rows<double> a, Rows<double> b, Index depth, double* out, Index out_pitch);

  /// Adds values[i] * weights[columns[i]] to `scores`, where a row of weights has `width` entries,
  /// a multiple of `class_lanes`.
  void (*gather_rows)(const std::int32_t* columns, const float* values, Index count,
                      const float* weights, Index width, double* scores);
  /// The same with v w / (v + w) in place of the product v w, for numbers that are not negative.
  /// It is zero where both are.
  void (*gather_harmonic)(const std::int32_t* columns, const float* values, Index count,
                          const float* weights, Index width, double* scores);
  /// Adds values[i] * `row` to weights[columns[i]].
  void (*scatter_rows)(const std::int32_t* columns, const float* values, Index count,
                       const float* row, Index width, float* weights);
  /// The product of a sparse vector and a dense one, and adding a multiple of one to the other.
  /// In `sparse_add`, dense[0] is column `first_column`.
  double (*sparse_dot)(const std::int32_t* columns, const float* values, Index count,
                       const float* dense);
  void (*sparse_add)(const std::int32_t* columns, const float* values, Index count, float factor,
                     float* dense, Index first_column);
  /// Adds factor * x to y.
  void (*add_scaled)(const double* x, double factor, Index count, double* y);

  /// out[i] = rows[i] . x
  void (*project_f32)(Rows<float> rows, const double* x, Index depth, double* out);
  void (*project_f64)(Rows<double> rows, const double* x, Index depth, double* out);
  /// Adds weights[i] * rows[i] to `sum`, and skips rows of zero weight.
  void (*accumulate_f32)(Rows<float> rows, const double* weights, Index depth, double* sum);
  void (*accumulate_f64)(Rows<double> rows, const double* weights, Index depth, double* sum);
  /// Writes the nearest multiples of a step that suits the largest value, and returns that step.
  /// That value becomes 23000 or -23000. If it is under 1e-300, the multiples come out too small.
  double (*round_to_shorts)(const double* values, Index size, std::int16_t* out);
  /// out[i] = rows[i] . x, for such numbers. Rows fill their pitch, a multiple of `short_lanes`.
  void (*project_shorts)(Rows<std::int16_t> rows, const std::int16_t* x, double* out);
  /// Scales x to unit length, with zeros for its negligible entries. Returns false, and leaves x
  /// alone, if no entry exceeds 1e-300 in magnitude.
  bool (*to_unit_length)(double* x, Index size);
  /// out[i] = base[i] + gain[i] * (the sum of in[i + offset] over an even number of offsets), and
  /// returns out . base. A null `base` is zero. `size` is a multiple of `max_lanes`.
  double (*spread)(const double* in, const Index* offsets, Index count, const double* gain,
                   const double* base, Index size, double* out);
  /// out[i] = x[i] * factors[i]
  void (*scale_by)(const double* x, const double* factors, Index size, double* out);
  /// One conjugate-gradient step along `direction`, which it then renews. Returns the squared
  /// residual; `inverse_before` is 1 over the last one.
  double (*descend)(double step, double inverse_before, const double* product, Index size,
                    double* x, double* residual, double* direction);

  /// Runs independent multiply-adds from registers, and returns their number. Timing it gives the
  /// core's peak.
  double (*multiply_add_peak)(Index rounds);
};

const Table& active();

}  // namespace subspacenet::kernels
