#include "subspacenet/matching.hpp"

#include <algorithm>

#include "convert.hpp"
#include "matching/checks.hpp"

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

template <class T>
Buffer<T> copy_of(const T* values, Index count) {
  Buffer<T> copy(count);
  std::copy_n(values, count, copy.data());
  return copy;
}

SparseRows sparse_rows(const Csr& matrix) {
  const SparseView x = sparse_view(matrix);
  const Index entries = std::max<Index>(x.offsets[x.rows], 0);
  return {x.rows,
          x.width,
          copy_of(x.offsets, x.rows + 1),
          copy_of(x.columns, entries),
          {},
          copy_of(x.values, entries)};
}

py::tuple nearest(const Csr& probes, const Csr& gallery, Pairing metric, Index count,
                  const Run& run) {
  const SparseView asked = sparse_view(probes);
  const SparseView known = sparse_view(gallery);
  Nearest found =
      run([&](const Execution& how) { return nearest_rows(asked, known, metric, count, how); });
  return py::make_tuple(to_array(std::move(found.distances), {asked.rows, count}),
                        to_array(std::move(found.rows), {asked.rows, count}));
}

py::tuple spectrum(const Packed<double>& matrix, Index count, const Run& run) {
  if (matrix.ndim() != 2 || matrix.shape(0) != matrix.shape(1))
    throw py::value_error("The matrix must be square.");
  const Index size = matrix.shape(0);
  Spectrum found =
      run([&](const Execution& how) { return leading_spectrum(matrix.data(), size, count, how); });
  return py::make_tuple(to_array(std::move(found.values)),
                        to_array(std::move(found.vectors), {count, size}));
}

void bind_matcher(py::module_& module) {
  bind_class<Whitening>(module, "Whitening")
      .def(py::init(
               [](const Csr& samples, const Packed<double>& weights, const Packed<double>& offset) {
                 return Whitening{sparse_rows(samples), to_vector(weights), to_vector(offset)};
               }),
           "samples"_a, "weights"_a, "offset"_a)
      .def_property_readonly("samples", [](const Whitening& self) { return to_csr(self.samples); })
      .def_property_readonly("weights",
                             [](const Whitening& self) { return to_array(self.weights); })
      .def_property_readonly("offset", [](const Whitening& self) { return to_array(self.offset); });

  bind_model<Matcher>(module, "Matcher")
      .def(py::init([](Network network, std::optional<Whitening> whitening, Pairing metric,
                       const Csr& gallery, Labels labels) {
             Matcher matcher{std::move(network), std::move(whitening), metric, sparse_rows(gallery),
                             std::move(labels)};
             check_matcher(matcher);
             return matcher;
           }),
           "network"_a, "whitening"_a, "metric"_a, "gallery"_a, "labels"_a)
      .def_readonly("network", &Matcher::network)
      .def_readonly("whitening", &Matcher::whitening)
      .def_readonly("metric", &Matcher::metric)
      .def_property_readonly("gallery", [](const Matcher& self) { return to_csr(self.gallery); })
      .def_property_readonly("names", [](const Matcher& self) { return self.labels.names; })
      .def_property_readonly("indices",
                             [](const Matcher& self) { return to_array(self.labels.indices); });
}

}  // namespace

void bind_matching(py::module_& module) {
  bind_enum<Pairing>(module, "Pairing",
                     {{"product", Pairing::product},
                      {"cosine", Pairing::cosine},
                      {"chi_square", Pairing::chi_square}});
  bind_matcher(module);
  module.def("nearest_rows", nearest, "probes"_a, "gallery"_a, "metric"_a, "count"_a, "run"_a);
  module.def("leading_spectrum", spectrum, "matrix"_a, "count"_a, "run"_a);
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
