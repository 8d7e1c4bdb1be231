#include "bindings.hpp"
#include "buffers.hpp"
#include "interpreter.hpp"
#include "krylith/batch.hpp"

namespace krylith::python {
namespace {

/// Each buffer has a row for each system.
BatchResult solve_any_batch(const AnyMatrix& matrix, const Buffer& values, const Buffer& b, const Buffer& x,
                            SolveOptions options) {
  const Executor& exec = matrix.executor();
  options.progress = interruptible();
  const Detached detached(exec);
  return std::visit(
      [&]<class T>(const Sparse<T>& A) {
        const auto by_columns = [&](const Buffer& buffer) { return view_of<T>(buffer, exec).transposed(); };
        BatchResult result;
        write_on<T>(exec, by_columns(x), [&](const Dense<T>& answers) {
          result = solve_batch(A, on(exec, by_columns(values)), on(exec, by_columns(b)), answers, options);
        });
        return result;
      },
      matrix.as_given());
}

template <class Element>
nb::bytes bytes_of(const std::vector<Element>& elements) {
  return nb::bytes(elements.data(), elements.size() * sizeof(Element));
}

}  // namespace

void bind_batches(nb::module_& core) {
  static_assert(sizeof(Status) == sizeof(std::int32_t));
  nb::class_<BatchResult>(core, "BatchResult")
      .def_prop_ro("statuses", [](const BatchResult& result) { return bytes_of(result.statuses); })
      .def_prop_ro("relative_residuals", [](const BatchResult& result) { return bytes_of(result.relative_residuals); })
      .def_prop_ro("error_estimates", [](const BatchResult& result) { return bytes_of(result.error_estimates); })
      .def_ro("solved_apart", &BatchResult::solved_apart)
      .def_ro("first_failure", &BatchResult::first_failure)
      .def_ro("accuracy_warning", &BatchResult::accuracy_warning);
  core.def("status_name", [](int status) { return to_string(static_cast<Status>(status)); });
  core.def("solve_batch", solve_any_batch);
}

}  // namespace krylith::python
