#include <exception>
#include <string>

#include "bindings.hpp"
#include "interpreter.hpp"

#ifdef KRYLITH_HAS_MPI
#include "krylith/mpi.hpp"
#endif

// A communicator comes as its Fortran handle, so the build needs nothing of mpi4py.

namespace krylith::python {

#ifdef KRYLITH_HAS_MPI
namespace {

/// Gives what `work` returns. An exception goes on unchanged where it arose.
nb::object together(int comm, nb::handle work) {
  nb::object value;
  std::exception_ptr own;
  try {
    const Detached detached(Executor::cpu());
    mpi::together(mpi::from_fortran(comm), [&] {
      const Attached attached;
      try {
        value = call(work);
      } catch (const nb::python_error& error) {
        own = std::current_exception();
        if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError)) throw;
        throw InvalidArgument(nb::str(error.value()).c_str());  // so that it is a bad argument on the others too
      }
    });
  } catch (const Error&) {
    if (own) std::rethrow_exception(own);
    throw;
  }
  return value;
}

double sum_over_ranks(int comm, double own) {
  const Detached detached(Executor::cpu());
  return mpi::sum(mpi::from_fortran(comm), own);
}

int threads_of_rank(int comm) {
  const Detached detached(Executor::cpu());
  return mpi::cpu_executor(mpi::from_fortran(comm)).threads();
}

struct DistributedMatrix : AnyOperator {
  std::int64_t first_row;
  std::int64_t global_nnz;
};

DistributedMatrix distributed_matrix(int comm, const AnyMatrix& rows) {
  const Detached detached(rows.executor());
  const auto from_rows = [&]<class T, class I>(const Csr<T, I>& own) {
    const auto A = mpi::Matrix<T>::from_rows(mpi::from_fortran(comm), own);
    return DistributedMatrix{{Operator<T>(A)}, A.first_row(), A.global_nnz()};
  };
  return std::visit([&](const auto& of_index) { return std::visit(from_rows, of_index); }, rows.typed_csr);
}

AnyOperator matrix_free(int comm, const AnyOperator& any) {
  const Detached detached(any.executor());
  return std::visit([&](const auto& local) { return AnyOperator{mpi::matrix_free(mpi::from_fortran(comm), local)}; },
                    any.of_scalar);
}

}  // namespace

void bind_ranks(nb::module_& core) {
  core.attr("has_mpi") = true;
  nb::class_<DistributedMatrix, AnyOperator>(core, "DistributedMatrix")
      .def_ro("first_row", &DistributedMatrix::first_row)
      .def_ro("global_nnz", &DistributedMatrix::global_nnz);
  core.def("together", together);
  core.def("sum_over_ranks", sum_over_ranks);
  core.def("threads_of_rank", threads_of_rank);
  core.def("distributed_matrix", distributed_matrix, nb::keep_alive<0, 2>());
  core.def("matrix_free", matrix_free);
}

#else

void bind_ranks(nb::module_& core) { core.attr("has_mpi") = false; }

#endif

}  // namespace krylith::python
