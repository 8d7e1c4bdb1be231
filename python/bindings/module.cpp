#include <bit>
#include <optional>

#include "bindings.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/detail/parallel_for.hpp"

namespace krylith::python {
namespace {

/// A message may quote a file, whose bytes PyErr_SetString would refuse.
void raise_as(PyObject* type, const Error& error) { PyErr_Format(type, "%s", error.what()); }

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidArgument& error) {
    raise_as(PyExc_ValueError, error);
  } catch (const OutOfMemory& error) {
    raise_as(PyExc_MemoryError, error);
  } catch (const FileError& error) {
    raise_as(PyExc_OSError, error);
  } catch (const Error& error) {
    raise_as(PyExc_RuntimeError, error);
  }
}

/// A DeviceScope for a `with` statement.
struct CurrentGpu {
  explicit CurrentGpu(int its_device) : device(its_device) {}

  int device;
  std::optional<detail::DeviceScope> scope;
};

void bind_executor(nb::module_& core) {
  nb::class_<CurrentGpu>(core, "CurrentGpu")
      .def(nb::init<int>())
      .def("__enter__", [](CurrentGpu& self) { self.scope.emplace(self.device); })
      .def("__exit__", [](CurrentGpu& self, const nb::args& /*exception*/) { self.scope.reset(); });
  nb::class_<Executor>(core, "Executor")
      .def_static("cpu", &Executor::cpu)
      .def_static("cuda", [](int device) { return Executor::cuda(device); })
      .def_prop_ro("name", &Executor::name);
  core.def("wait_for_stream", [](int device, std::uintptr_t stream) {
    const nb::gil_scoped_release released;
    Executor::cuda(device, std::bit_cast<CUstream_st*>(stream)).synchronize();
  });
  core.def("gpu_count", &Executor::gpu_count,
           "How many GPUs `device` can name. 0 without a driver or CUDA, or if all are too old for this build.");
}

}  // namespace
}  // namespace krylith::python

NB_MODULE(_core, core) {
  core.attr("version") = KRYLITH_VERSION;
  nanobind::set_leak_warnings(false);  // a daemon thread may hold a solver at exit
  nanobind::register_exception_translator(krylith::python::translate);
  krylith::detail::prepare_threads_for_forks();  // as by multiprocessing

  krylith::python::bind_executor(core);
  krylith::python::bind_operators(core);
  krylith::python::bind_ranks(core);
  krylith::python::bind_results(core);
  krylith::python::bind_solvers(core);
  krylith::python::bind_batches(core);
  krylith::python::bind_sources(core);
}
