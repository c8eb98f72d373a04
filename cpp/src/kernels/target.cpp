// The kernel table for one instruction set, which the build names in SUBSPACENET_TARGET.
#include "kernels/correlate.hpp"
#include "kernels/histogram.hpp"
#include "kernels/patches.hpp"
#include "kernels/products.hpp"
#include "kernels/shorts.hpp"
#include "kernels/solver.hpp"

#define QUOTED(word) #word
#define NAME_OF(macro) QUOTED(macro)

namespace subspacenet::kernels {

extern const Table SUBSPACENET_TARGET;
const Table SUBSPACENET_TARGET = {
    NAME_OF(SUBSPACENET_TARGET),
    lanes,
    correlate,
    correlate_signs,
    subtract,
    scale_by<float>,
    lag_sums,
    sign_sums,
    {count_codes<std::uint8_t>, compress<std::uint8_t>},
    {count_codes<std::uint16_t>, compress<std::uint16_t>},
    dots<float>,
    dots<double>,
    gather_rows<false>,
    gather_rows<true>,
    scatter_rows,
    sparse_dot,
    sparse_add,
    add_scaled,
    project<float>,
    project<double>,
    accumulate<float>,
    accumulate<double>,
    round_to_shorts,
    project_shorts,
    to_unit_length,
    spread,
    scale_by<double>,
    descend,
    multiply_add_peak,
};

}  // namespace subspacenet::kernels
