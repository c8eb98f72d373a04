#include "subspacenet/model_file.hpp"

#include <pybind11/stl/filesystem.h>

#include "convert.hpp"

namespace subspacenet::bindings {
namespace {

/// Python picks the subclass of OSError from the number.
void translate_file_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const std::filesystem::filesystem_error& error) {
    const std::error_condition cause = error.code().default_error_condition();
    const py::tuple details =
        py::make_tuple(cause.value(), cause.message(), py::str(py::cast(error.path1())));
    PyErr_SetObject(PyExc_OSError, details.ptr());
  }
}

template <class Model>
void bind_save(py::module_& module) {
  module.def("save_model", save_model<Model>, "path"_a, "model"_a, "notes"_a,
             py::call_guard<Unlocked>());
}

}  // namespace

void bind_model_file(py::module_& module) {
  py::register_local_exception_translator(translate_file_error);
  bind_save<Network>(module);
  bind_save<Classifier>(module);
  bind_save<Decomposition>(module);
  bind_save<Matcher>(module);
  bind_save<Descriptors>(module);
  module.def(
      "load_model",
      [](const std::filesystem::path& path) {
        SavedModel saved = load_model(path);
        return std::pair(std::move(saved.model), std::move(saved.notes));
      },
      "path"_a, py::call_guard<Unlocked>());
}

}  // namespace subspacenet::bindings
