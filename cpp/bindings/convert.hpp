// Conversions between NumPy and the engine.
#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>
#include <utility>
#include <vector>

#include "run.hpp"
#include "subspacenet/model_file.hpp"

namespace subspacenet::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

template <class T>
using Packed = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Pair = std::pair<Index, Index>;
using Triple = std::array<Index, 3>;

void bind_network(py::module_& module);
void bind_descriptors(py::module_& module);
void bind_classifier(py::module_& module);
void bind_matching(py::module_& module);
void bind_model_file(py::module_& module);
void bind_decomposition(py::module_& module);

/// Views an (n, height, width, channels) array in place.
ImageView view_of(const py::array& images);

inline py::tuple to_tuple(Shape shape) {
  return py::make_tuple(shape.height, shape.width, shape.channels);
}

/// Hands a vector or a Buffer over to NumPy without a copy.
template <class Storage>
py::array to_array(Storage storage, std::vector<Index> shape = {}) {
  auto owned = std::make_unique<Storage>(std::move(storage));
  if (shape.empty()) shape = {static_cast<Index>(owned->size())};
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<Storage*>(held); });
  return py::array(shape, owned.release()->data(), owner);
}

template <class T>
std::vector<T> to_vector(const Packed<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Values, columns, offsets and width, as SciPy's CSR has them.
inline py::tuple to_csr(SparseRows rows) {
  return py::make_tuple(to_array(std::move(rows.values)),
                        rows.wide_columns.size() > 0 ? to_array(std::move(rows.wide_columns))
                                                     : to_array(std::move(rows.columns)),
                        to_array(std::move(rows.offsets)), rows.width);
}

/// Under pickle protocols 0 and 1, Python's default would build a bare pybind11 object, which
/// aborts the process. Protocol 2's recipe works under all, or raises a TypeError.
template <class T>
py::class_<T> bind_class(py::module_& module, const char* name) {
  return py::class_<T>(module, name).def("__reduce_ex__", [](const py::object& self, int) {
    return py::handle(reinterpret_cast<PyObject*>(&PyBaseObject_Type))
        .attr("__reduce_ex__")(self, 2);
  });
}

/// A model, which is pickled as its file.
template <class Model>
py::class_<Model> bind_model(py::module_& module, const char* name) {
  return bind_class<Model>(module, name)
      .def(py::pickle([](const Model& self) { return py::bytes(encode_model(self)); },
                      [](const py::bytes& bytes) {
                        return std::get<Model>(decode_model(std::string_view(bytes)).model);
                      }));
}

template <class Enum>
void bind_enum(py::module_& module, const char* name,
               std::initializer_list<std::pair<const char*, Enum>> values) {
  py::native_enum<Enum> bound(module, name, "enum.Enum");
  for (const auto& [word, value] : values) bound.value(word, value);
  bound.finalize();
}

}  // namespace subspacenet::bindings
