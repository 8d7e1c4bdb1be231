#include <atomic>
#include <functional>

#include "bindings.hpp"
#include "buffers.hpp"
#include "interpreter.hpp"
#include "krylith/csr.hpp"
#include "krylith/detail/parallel_for.hpp"
#include "krylith/packed.hpp"

namespace krylith::python {
namespace {

struct AnyMatrix : AnyOperator {
  OfAnyScalar<Sparse> csr;
  std::string description;
  std::vector<Buffer> viewed;
};

/// With `views`, the buffers are on `exec`. Otherwise they are copied.
AnyMatrix make_matrix(const Executor& exec, std::int64_t rows, std::int64_t cols, std::string_view dtype,
                      const Buffer& row_offsets, const Buffer& columns, const Buffer& values, bool views, bool packs) {
  std::vector<Buffer> viewed;
  if (views) viewed = {row_offsets, columns, values};
  const auto held = [&]<class Element>(Element, const Buffer& buffer) {
    const Array<Element> view = array_of<Element>(buffer, exec);
    return views ? view : view.to(exec);
  };

  const Detached detached(exec);
  return with_types(dtype, columns.itemsize() == 8 ? "int64" : "int32", [&]<class T, class I>(T, I) -> AnyMatrix {
    const Sparse<T> A =
        Csr<T, I>::from_arrays(rows, cols, held(I{}, row_offsets), held(I{}, columns), held(T{}, values));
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

/// It depends on the order of the bytes, and not on the number of threads.
std::size_t checksum(const Buffer& buffer) {
  const std::string_view bytes(static_cast<const char*>(buffer.data()), buffer.nbytes());
  constexpr std::size_t piece = 1 << 18;
  const Detached detached(Executor::cpu());
  std::atomic<std::size_t> sum = bytes.size();
  detail::parallel_for(Executor::cpu(), static_cast<std::int64_t>(bytes.size() / piece + 1), [&](std::int64_t k) {
    const std::size_t first = k * piece;
    sum += (first + 1) * std::hash<std::string_view>()(bytes.substr(first, piece));
  });
  return sum;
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
  core.def("checksum", checksum);
  core.def("make_callable", make_callable);
}

}  // namespace krylith::python
