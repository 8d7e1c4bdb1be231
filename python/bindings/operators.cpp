#include <array>

#include "bindings.hpp"
#include "buffers.hpp"
#include "interpreter.hpp"
#include "krylith/csr.hpp"
#include "krylith/packed.hpp"

namespace krylith::python {
namespace {

struct AnyMatrix : AnyOperator {
  OfAnyScalar<Sparse> csr;
  std::string description;
  std::vector<Buffer> viewed;
};

/// It views the buffers that are on `exec`, and copies the others.
AnyMatrix make_matrix(const Executor& exec, std::int64_t rows, std::int64_t cols, std::string_view dtype,
                      const Buffer& row_offsets, const Buffer& columns, const Buffer& values, bool copies_values,
                      bool packs) {
  const bool is_local = home_of(values, exec) == exec;
  std::vector<Buffer> viewed;
  if (is_local) viewed = {row_offsets, columns};
  if (is_local && !copies_values) viewed.push_back(values);

  const Detached detached(exec);
  return with_types(dtype, columns.itemsize() == 8 ? "int64" : "int32", [&]<class T, class I>(T, I) -> AnyMatrix {
    const Array<T> entries = array_on<T>(exec, values);
    const Sparse<T> A = Csr<T, I>::from_arrays(rows, cols, array_on<I>(exec, row_offsets), array_on<I>(exec, columns),
                                               is_local && copies_values ? entries.to(exec) : entries);
    if (!packs) return {{Operator<T>(A)}, A, A.describe(), std::move(viewed)};
    const Packed<T> packed = pack(A);
    return {{Operator<T>(packed)}, A, packed.describe(), std::move(viewed)};
  });
}

void assign_values(AnyMatrix& matrix, const Buffer& values) {
  const Executor& exec = matrix.executor();
  const Detached detached(exec);
  std::visit(
      [&]<class T>(Sparse<T>& A) {
        copy(dense_on<T>(exec, values), Dense<T>::view(exec, A.values().data(), A.nnz(), 1, {}, Validate::no));
      },
      matrix.csr);
}

/// `new_input()` gives a pair: an array of the function's own, and its buffer. The function never sees the solver's
/// memory, so it may keep or change its input. Both callables are borrowed, which leaves cycles visible to Python.
AnyOperator make_callable(const Executor& exec, std::int64_t rows, std::int64_t cols, std::string_view dtype,
                          nb::handle new_input, nb::handle function) {
  return with_scalar(dtype, [&]<class T>(T) -> AnyOperator {
    return {Operator<T>(exec, rows, cols, [=](const Dense<T>& x, Dense<T>& y) {
      const Attached attached;
      const nb::object input = call(new_input);
      store(x, nb::cast<Buffer>(input[1]));
      const auto output = nb::cast<Buffer>(call(function, nb::object(input[0])));
      copy(dense_on<T>(exec, output), y);
      exec.synchronize();
    })};
  });
}

void apply(const AnyOperator& any, const Buffer& x, const Buffer& y, bool is_adjoint) {
  const Executor& exec = any.executor();
  const Detached detached(exec);
  std::visit(
      [&]<class T>(const Operator<T>& A) {
        write_on<T>(exec, y, [&](const Dense<T>& product) {
          A.apply(dense_on<T>(exec, x), product, is_adjoint ? Op::conjugate_transpose : Op::none);
        });
      },
      any.of_scalar);
}

void refresh(AnyOperator& any) {
  const Detached detached(any.executor());
  std::visit([](auto& A) { A.refresh(); }, any.of_scalar);
}

}  // namespace

void bind_operators(nb::module_& core) {
  nb::class_<AnyOperator>(core, "Operator")
      .def_prop_ro("name",
                   [](const AnyOperator& any) { return std::visit([](auto& A) { return A.name(); }, any.of_scalar); })
      .def("apply", apply)
      .def("refresh", refresh);
  nb::class_<AnyMatrix, AnyOperator>(core, "Matrix")
      .def_ro("description", &AnyMatrix::description)
      .def("assign_values", assign_values);
  core.def("make_matrix", make_matrix);
  core.def("make_callable", make_callable);
}

}  // namespace krylith::python
