#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "bindings.hpp"
#include "buffers.hpp"
#include "interpreter.hpp"
#include "krylith/gallery.hpp"
#include "krylith/io.hpp"
#include "krylith/ordering.hpp"
#include "krylith/rigid_body_modes.hpp"

namespace krylith::python {
namespace {

/// NumPy shares the host array, and may write it: nothing else will use it.
template <class T>
nb::object as_numpy(const Array<T>& array) {
  auto kept = std::make_unique<Array<T>>(array);
  T* const data = kept->data();
  const nb::capsule owner(kept.release(), [](void* pointer) noexcept { delete static_cast<Array<T>*>(pointer); });
  return nb::ndarray<nb::numpy, T>(data, {static_cast<std::size_t>(array.size())}, owner).cast();
}

/// What scipy.sparse.csr_array takes.
template <class T, class I>
nb::tuple as_scipy_arguments(const Csr<T, I>& A) {
  return nb::make_tuple(nb::make_tuple(as_numpy(A.values()), as_numpy(A.columns()), as_numpy(A.row_offsets())),
                        nb::make_tuple(A.rows(), A.cols()));
}

template <class Work>
auto without_gil(const Work& work) {
  const Detached detached(Executor::cpu());
  return work();
}

nb::tuple generate(std::string_view name, std::int64_t size, std::string_view dtype, std::string_view index_dtype) {
  return with_types(dtype, index_dtype, [&]<class T, class I>(T, I) {
    return as_scipy_arguments(without_gil([&] { return gallery<T, I>(name, size, Executor::cpu()); }));
  });
}

void open_file(InputFile* file, const std::filesystem::path& path, const std::map<std::string, std::string>& settings) {
  ReadOptions options{.progress = interruptible()};
  for (const auto& [name, value] : settings) set_option(options, name, value);
  new (file) InputFile(without_gil([&] { return InputFile(path, options); }));
}

nb::tuple matrix_in(const InputFile& file, std::string_view dtype, std::string_view index_dtype) {
  return with_types(dtype, index_dtype, [&]<class T, class I>(T, I) {
    return as_scipy_arguments(without_gil([&] { return file.read_matrix<T, I>(Executor::cpu()); }));
  });
}

/// The values, column after column, and the shape.
nb::tuple table_in(const InputFile& file, std::string_view dtype) {
  return with_scalar(dtype, [&]<class T>(T) -> nb::tuple {
    const Dense<T> table = without_gil([&] { return file.read_dense<T>(Executor::cpu()); });
    return nb::make_tuple(as_numpy(Array<T>::from_vector(Executor::cpu(), table.to_vector())),
                          nb::make_tuple(table.rows(), table.cols()));
  });
}

void store_rigid_body_modes(const Buffer& coordinates, std::string_view dtype, const Buffer& modes) {
  const Executor exec = executor_of(coordinates);
  const Detached detached(exec);
  with_scalar(dtype, [&]<class T>(T) { store(rigid_body_modes(view_of<T>(coordinates, exec)), modes); });
}

template <Ordering By>
nb::object ordering_of(const AnyMatrix& matrix) {
  const auto order = [&](const auto& A) {
    const Detached detached(A.executor());
    return (By == Ordering::amd ? amd_ordering(A) : nested_dissection_ordering(A)).to(Executor::cpu());
  };
  return as_numpy(std::visit(order, matrix.csr));
}

}  // namespace

void bind_sources(nb::module_& core) {
  core.def("store_rigid_body_modes", store_rigid_body_modes);
  core.def("amd_ordering", ordering_of<Ordering::amd>);
  core.def("nested_dissection_ordering", ordering_of<Ordering::nested_dissection>);
  core.def("gallery", generate);
  core.def("gallery_names", gallery_names, "What `gallery` accepts.");
  nb::class_<InputFile>(core, "InputFile")
      .def("__init__", open_file)
      .def_prop_ro("is_complex", &InputFile::is_complex)
      .def("read_matrix", matrix_in)
      .def("read_dense", table_in)
      .def("right_hand_side", [](const InputFile& file) { return without_gil([&] { return file.right_hand_side(); }); })
      .def("as_right_hand_side", &InputFile::as_right_hand_side);
}

}  // namespace krylith::python
