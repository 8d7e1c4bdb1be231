#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "bindings.hpp"
#include "buffers.hpp"
#include "interpreter.hpp"
#include "krylith/algebra.hpp"
#include "krylith/amg.hpp"
#include "krylith/coo.hpp"
#include "krylith/csr.hpp"
#include "krylith/detail/checksum.hpp"
#include "krylith/detail/parallel_for.hpp"
#include "krylith/packed.hpp"

namespace krylith::python {
namespace {

template <Scalar T, Index I>
AnyMatrix any_matrix(const Csr<T, I>& csr, bool packs, std::vector<Buffer> viewed = {}) {
  const Sparse<T>& A = csr;
  const CsrOfAnyIndex<T> typed = csr;
  if (!packs) return {{Operator<T>(A)}, A, typed, [A] { return A.describe(); }, std::move(viewed)};
  const Packed<T> packed = pack(A);
  return {{Operator<T>(packed)}, A, typed, [packed] { return packed.describe(); }, std::move(viewed)};
}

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
    const auto A = Csr<T, I>::from_arrays(rows, cols, held(I{}, row_offsets), held(I{}, columns), held(T{}, values));
    return any_matrix(A, packs, std::move(viewed));
  });
}

/// From copies of the buffers.
AnyMatrix assemble_matrix(const Executor& exec, std::int64_t rows, std::int64_t cols, std::string_view dtype,
                          const Buffer& row_indices, const Buffer& columns, const Buffer& values, bool packs) {
  const Detached detached(exec);
  return with_scalar(dtype, [&]<class T>(T) {
    const Sparse<T> triplets =
        Coo<T>::from_arrays(rows, cols, array_of<std::int32_t>(row_indices, exec).to(exec),
                            array_of<std::int32_t>(columns, exec).to(exec), array_of<T>(values, exec).to(exec));
    AnyMatrix matrix = any_matrix(assembled(triplets), packs);
    matrix.triplets = triplets;
    return matrix;
  });
}

void assign_values(AnyMatrix& matrix, const Buffer& values) {
  const Executor& exec = matrix.executor();
  const Detached detached(exec);
  std::visit(
      [&]<class T>(Sparse<T> A) {
        copy(dense_on<T>(exec, values), Dense<T>::view(exec, A.values().data(), A.nnz(), 1, {}, Validate::no));
      },
      matrix.as_given());
  if (matrix.triplets) std::visit([](auto& A) { A.refresh(); }, matrix.csr);
}

/// Of a contiguous buffer of whole words, where it is.
std::uint64_t checksum_in_place(const Buffer& buffer) {
  const Executor exec = executor_of(buffer);
  const Detached detached(exec);
  return detail::checksum(Array<float>::view(exec, static_cast<const float*>(buffer.data()),
                                             static_cast<std::int64_t>(buffer.nbytes() / sizeof(float)), Validate::no));
}

/// Hashes each word with its place by one wide multiplication. That keeps up with the memory, as it must before a
/// product, where std::hash takes three times as long. It doesn't depend on the number of threads.
std::uint64_t checksum(const Buffer& buffer, int threads) {
  const auto* bytes = static_cast<const char*>(buffer.data());
  const auto hash = [bytes](std::size_t first, std::size_t count) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    __extension__ using Uint128 = unsigned __int128;
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + first, count);
    const Uint128 product = Uint128{word ^ (first * golden_ratio)} * golden_ratio;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  };
  constexpr std::size_t word_size = sizeof(std::uint64_t);
  const std::size_t rest = buffer.nbytes() % word_size;
  const std::size_t end = buffer.nbytes() - rest;
  const Executor exec = Executor::cpu(threads);
  const Detached detached(exec);
  constexpr std::size_t piece = 1 << 17;
  std::atomic<std::uint64_t> sum = rest > 0 ? hash(end, rest) : 0;
  detail::parallel_for(exec, static_cast<std::int64_t>((end + piece - 1) / piece), [&](std::size_t k) {
    std::uint64_t own = 0;
    for (std::size_t first = k * piece, stop = std::min(first + piece, end); first < stop; first += word_size)
      own += hash(first, word_size);
    sum += own;
  });
  return sum;
}

/// `new_input(length)` gives a pair: an array of the function's own, and its buffer. The function never sees the
/// solver's memory, so it may keep or change its input.
template <Scalar T>
Operator<T>::Function calling(nb::handle function, nb::handle new_input) {
  return [=](const Dense<T>& x, Dense<T>& y) {
    const Attached attached;
    const nb::object input = call(new_input, x.rows());
    store(x, nb::cast<Buffer>(input[1]));
    const auto output = nb::cast<Buffer>(call(function, nb::object(input[0])));
    copy(dense_on<T>(y.executor(), output), y);
    y.executor().synchronize();
  };
}

/// The callables are borrowed, which leaves cycles visible to Python.
AnyOperator make_callable(const Executor& exec, std::int64_t rows, std::int64_t cols, std::string_view dtype,
                          nb::handle new_input, nb::handle function, nb::handle adjoint) {
  return with_scalar(dtype, [&]<class T>(T) -> AnyOperator {
    return {
        Operator<T>(exec, rows, cols, calling<T>(function, new_input), {.adjoint = calling<T>(adjoint, new_input)})};
  });
}

void apply(const AnyOperator& any, const Buffer& x, const Buffer& y, bool is_adjoint) {
  const Executor& exec = any.executor();
  const Detached detached(exec);
  std::visit(
      [&]<class T>(const Operator<T>& A) {
        write_on<T>(exec, view_of<T>(y, exec), [&](const Dense<T>& product) {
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
      .def_prop_ro(
          "amg_summary",
          [](const AnyOperator& any) { return std::visit([](auto& M) { return amg_summary(M); }, any.of_scalar); })
      .def("apply", apply)
      .def("refresh", refresh);
  nb::class_<AnyMatrix, AnyOperator>(core, "Matrix")
      .def_prop_ro("description", [](const AnyMatrix& A) { return A.describe(); })
      .def_prop_ro("nnz", [](const AnyMatrix& any) { return std::visit([](auto& A) { return A.nnz(); }, any.csr); })
      .def("assign_values", assign_values);
  core.def("make_matrix", make_matrix);
  core.def("assemble_matrix", assemble_matrix);
  core.def("checksum", checksum);
  core.def("checksum_in_place", checksum_in_place);
  core.def("make_callable", make_callable);
}

}  // namespace krylith::python
