#include "subspacenet/descriptors.hpp"

#include "convert.hpp"

namespace subspacenet::bindings {
namespace {

using Blocks = std::vector<std::pair<Traits, Pooling>>;

Descriptors fit(const py::array& images, const Blocks& blocks, Pair size, Index cell,
                bool learn_colour_axis, const Run& run) {
  const ImageView view = view_of(images);
  DescriptorSpec spec{{}, cell, learn_colour_axis, {size.first, size.second}};
  for (const auto& [traits, pooling] : blocks) spec.blocks.push_back({traits, pooling});
  return run([&](const Execution& how) {
    Descriptors fitted = fit_descriptors(view, spec, how);
    balance_blocks(fitted, view, how);
    return fitted;
  });
}

}  // namespace

void bind_descriptors(py::module_& module) {
  bind_enum<Traits>(module, "Traits",
                    {{"oriented", Traits::oriented},
                     {"mirror_free", Traits::mirror_free},
                     {"rotation_free", Traits::rotation_free},
                     {"rotation_free_colour", Traits::rotation_free_colour},
                     {"colour", Traits::colour},
                     {"marks", Traits::marks}});
  bind_enum<Pooling>(module, "Pooling",
                     {{"whole", Pooling::whole},
                      {"middle", Pooling::middle},
                      {"core", Pooling::core},
                      {"rings", Pooling::rings},
                      {"grid_2", Pooling::grid_2},
                      {"grid_3", Pooling::grid_3},
                      {"grid_6_means", Pooling::grid_6_means},
                      {"foreground", Pooling::foreground},
                      {"unlike_border", Pooling::unlike_border},
                      {"unusual", Pooling::unusual},
                      {"extremes", Pooling::extremes}});

  bind_class<Brightness>(module, "Brightness");
  bind_model<Descriptors>(module, "Descriptors")
      .def_property_readonly("input", [](const Descriptors& self) { return to_tuple(self.input); })
      .def("block_sizes", &Descriptors::block_sizes)
      .def(
          "transform",
          [](const Descriptors& self, const py::array& images, const Run& run) {
            const ImageView view = view_of(images);
            return to_array(run([&](const Execution& how) { return self.transform(view, how); }),
                            {view.count, self.feature_count()});
          },
          "images"_a, "run"_a);
  module.def(
      "with_area",
      [](Pair size, double side, Index cell) {
        const Size scaled = with_area({size.first, size.second}, side, cell);
        return Pair(scaled.height, scaled.width);
      },
      "size"_a, "side"_a, "cell"_a);
  module.def("fit_descriptors", fit, "images"_a, "blocks"_a, "size"_a, "cell"_a,
             "learn_colour_axis"_a, "run"_a);
}

}  // namespace subspacenet::bindings
