// The kernel table for one instruction set, which the build names in SUBSPACENET_TARGET.
#include "kernels/bands.hpp"
#include "kernels/correlate.hpp"
#include "kernels/histogram.hpp"
#include "kernels/patches.hpp"
#include "kernels/products.hpp"
#include "kernels/shorts.hpp"
#include "kernels/solver.hpp"

#define QUOTED(word) #word
#define NAME_OF(macro) QUOTED(macro)

namespace subspacenet::kernels {
namespace {

constexpr Table make_table() {
  Table table{};
  table.name = NAME_OF(SUBSPACENET_TARGET);
  table.lanes = lanes;

  table.correlate = correlate;
  table.correlate_signs = correlate_signs;

  table.subtract = subtract;
  table.multiply = scale_by<float>;
  table.lag_sums = lag_sums;
  table.sign_sums = sign_sums;

  table.cell_means = cell_means;
  table.spot_energies = spot_energies;
  table.band_energies = band_energies;
  table.log_roots = log_roots;
  table.small_product = small_product;

  table.count_8.count = count_codes<std::uint8_t>;
  table.count_8.compress = compress<std::uint8_t>;
  table.count_16.count = count_codes<std::uint16_t>;
  table.count_16.compress = compress<std::uint16_t>;

  table.dots_f32 = dots<float>;
  table.dots_f64 = dots<double>;

  table.gather_rows = gather_rows<false>;
  table.gather_harmonic = gather_rows<true>;
  table.scatter_rows = scatter_rows;
  table.sparse_dot = sparse_dot;
  table.sparse_add = sparse_add;
  table.add_scaled = add_scaled;

  table.project_f32 = project<float>;
  table.project_f64 = project<double>;
  table.accumulate_f32 = accumulate<float>;
  table.accumulate_f64 = accumulate<double>;
  table.round_to_shorts = round_to_shorts;
  table.project_shorts = project_shorts;
  table.to_unit_length = to_unit_length;
  table.spread = spread;
  table.scale_by = scale_by<double>;
  table.descend = descend;

  table.multiply_add_peak = multiply_add_peak;
  return table;
}

}  // namespace

// The compiler must fill it: code that ran at start-up could use instructions that the CPU lacks.
extern const Table SUBSPACENET_TARGET;
constexpr Table SUBSPACENET_TARGET = make_table();

}  // namespace subspacenet::kernels
