#include "subspacenet/decomposition.hpp"

#include "convert.hpp"

namespace subspacenet::bindings {
namespace {

Index count_of(const Decomposition& fitted) {
  return fitted.mean.empty() ? 0
                             : static_cast<Index>(fitted.components.size() / fitted.mean.size());
}

py::tuple fit(const py::array& images, std::pair<double, double> etas,
              const DecompositionSpec& spec, const Run& run) {
  const ImageView view = view_of(images);
  DecompositionFit found = run([&](const Execution& how) {
    return fit_decomposition(view, {etas.first, etas.second}, spec, how);
  });
  return py::make_tuple(std::move(found.decomposition), to_array(std::move(found.variances)),
                        found.total_variance, to_array(std::move(found.iterations)),
                        found.converged);
}

py::tuple sweep(const py::array& images, const py::array& probes,
                const std::vector<std::pair<double, double>>& etas, const DecompositionSpec& spec,
                const Run& run) {
  const ImageView train = view_of(images);
  const ImageView test = view_of(probes);
  std::vector<Etas> settings;
  settings.reserve(etas.size());
  for (const auto& [eta1, eta2] : etas) settings.push_back({eta1, eta2});
  EtaSweep found =
      run([&](const Execution& how) { return sweep_etas(train, test, settings, spec, how); });
  const auto count = static_cast<Index>(settings.size());
  return py::make_tuple(
      to_array(std::move(found.scores), {count, test.count, spec.components}),
      to_array(std::move(found.overlaps), {count, spec.components, spec.components}));
}

}  // namespace

void bind_decomposition(py::module_& module) {
  bind_enum<Deflation>(module, "Deflation",
                       {{"orthogonal", Deflation::orthogonal}, {"paper", Deflation::paper}});

  bind_class<Neighbours>(module, "Neighbours")
      .def(py::init([](std::vector<Index> grid, int channel_axis,
                       const Packed<std::int64_t>& offsets, const Packed<std::int32_t>& columns,
                       const Packed<double>& weights, const Packed<std::uint8_t>& mask) {
             return Neighbours{std::move(grid),    channel_axis,       to_vector(offsets),
                               to_vector(columns), to_vector(weights), to_vector(mask)};
           }),
           "grid"_a, "channel_axis"_a, "graph_offsets"_a, "graph_columns"_a, "graph_weights"_a,
           "mask"_a);

  bind_class<DecompositionSpec>(module, "DecompositionSpec")
      .def(py::init<Index, double, Deflation, double, int, Neighbours>(), "components"_a, "power"_a,
           "deflation"_a, "tolerance"_a, "most_iterations"_a, "neighbours"_a);

  bind_model<Decomposition>(module, "Decomposition")
      .def(py::init([](const Packed<double>& mean, const Packed<double>& components,
                       const Packed<std::uint8_t>& mask, std::vector<Index> shape,
                       int channel_axis) {
             return Decomposition{to_vector(mean), to_vector(components), to_vector(mask),
                                  std::move(shape), channel_axis};
           }),
           "mean"_a, "components"_a, "mask"_a, "shape"_a, "channel_axis"_a)
      .def_readonly("shape", &Decomposition::shape)
      .def_readonly("channel_axis", &Decomposition::channel_axis)
      .def_property_readonly("mean", [](const Decomposition& self) { return to_array(self.mean); })
      .def_property_readonly("mask", [](const Decomposition& self) { return to_array(self.mask); })
      .def_property_readonly("components",
                             [](const Decomposition& self) {
                               return to_array(
                                   self.components,
                                   {count_of(self), static_cast<Index>(self.mean.size())});
                             })
      .def(
          "transform",
          [](const Decomposition& self, const py::array& images, const Run& run) {
            const ImageView view = view_of(images);
            return to_array(run([&](const Execution& how) { return self.transform(view, how); }),
                            {view.count, count_of(self)});
          },
          "images"_a, "run"_a)
      .def(
          "reconstruct",
          [](const Decomposition& self, const Packed<double>& scores, const Run& run) {
            const std::vector<double> given = to_vector(scores);
            return to_array(
                run([&](const Execution& how) { return self.reconstruct(given, how); }));
          },
          "scores"_a, "run"_a);

  module.def("fit_decomposition", fit, "images"_a, "etas"_a, "spec"_a, "run"_a);
  module.def("sweep_etas", sweep, "images"_a, "probes"_a, "etas"_a, "spec"_a, "run"_a);
}

}  // namespace subspacenet::bindings
