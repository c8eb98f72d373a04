#include "convert.hpp"
#include "kernels/peak.hpp"

namespace subspacenet::bindings {
namespace {

template <class T, class... Others>
PixelType pixel_type(const py::array& images) {
  if (py::isinstance<py::array_t<T>>(images)) return pixel_type_of<T>();
  if constexpr (sizeof...(Others) > 0) return pixel_type<Others...>(images);
  throw py::type_error("The engine cannot read this pixel type.");
}

}  // namespace

ImageView view_of(const py::array& images) {
  if (images.ndim() != 4) throw py::value_error("Expected (n, height, width, channels).");
  return {images.data(),
          pixel_type<std::uint8_t, float, double, std::uint16_t, std::int16_t, std::int32_t,
                     std::int64_t>(images),
          images.shape(0),
          {images.shape(1), images.shape(2), images.shape(3)},
          {images.strides(0), images.strides(1), images.strides(2), images.strides(3)}};
}

}  // namespace subspacenet::bindings

PYBIND11_MODULE(_engine, module) {
  using namespace subspacenet;
  using namespace subspacenet::bindings;
  bind_class<Run>(module, "Run")
      .def(py::init<int, py::object>(), "threads"_a = 0, "progress"_a = py::none());
  module.def("default_threads", default_threads);
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set, "name"_a);
  module.def(
      "multiply_add_peak", [](const Run& run) { return run(measure_multiply_add_peak); }, "run"_a);
  bind_network(module);
  bind_descriptors(module);
  bind_classifier(module);
  bind_decomposition(module);
  bind_matching(module);
  bind_model_file(module);
}
