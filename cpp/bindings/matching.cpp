#include "subspacenet/matching.hpp"

#include <algorithm>

#include "convert.hpp"

namespace subspacenet::bindings {
namespace {

using Csr = std::tuple<Packed<float>, Packed<std::int32_t>, Packed<std::int64_t>, Index>;

SparseView sparse_view(const Csr& matrix) {
  const auto& [values, columns, offsets, width] = matrix;
  if (offsets.size() == 0 ||
      offsets.data()[offsets.size() - 1] > std::min(values.size(), columns.size()) ||
      width > INT32_MAX) {
    throw py::value_error("The features are not a CSR matrix of under 2^31 columns.");
  }
  return {offsets.size() - 1, width, offsets.data(), columns.data(), values.data()};
}

}  // namespace

void bind_matching(py::module_& module) {
  py::enum_<Pairing>(module, "Pairing")
      .value("product", Pairing::product)
      .value("cosine", Pairing::cosine)
      .value("chi_square", Pairing::chi_square);
  module.def(
      "pairwise",
      [](const Csr& a, const Csr& b, Pairing kind, const Run& run) {
        const SparseView left = sparse_view(a);
        const SparseView right = sparse_view(b);
        return to_array(run([&](const Execution& how) { return pairwise(left, right, kind, how); }),
                        {left.rows, right.rows});
      },
      "a"_a, "b"_a, "kind"_a, "run"_a);
  module.def(
      "project_on_sums",
      [](const Csr& x, const Csr& samples, const Packed<double>& weights, const Run& run) {
        const SparseView rows = sparse_view(x);
        const SparseView terms = sparse_view(samples);
        if (weights.ndim() != 2 || weights.shape(1) != terms.rows)
          throw py::value_error("Each sum needs one weight for each sample.");
        const Index count = weights.shape(0);
        return to_array(run([&](const Execution& how) {
                          return project_on_sums(rows, terms, weights.data(), count, how);
                        }),
                        {rows.rows, count});
      },
      "x"_a, "samples"_a, "weights"_a, "run"_a);
}

}  // namespace subspacenet::bindings
