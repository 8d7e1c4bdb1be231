#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "calls.hpp"
#include "krylith/csr.hpp"
#include "krylith/solver.hpp"

// What stands behind a krylith_solver, and what it is made from.

namespace krylith::c {

using AnySolver =
    std::variant<Solver<double>, Solver<float>, Solver<std::complex<double>>, Solver<std::complex<float>>>;

inline SolveOptions parse_options(const char* text) {
  SolveOptions options;
  for_each_setting(text, [&](const auto& name, const auto& value) { set_option(options, name, value); });
  return options;
}

inline Executor executor_of(const krylith_csr& A) {
  if (A.executor == KRYLITH_CUDA) return Executor::cuda(A.device, static_cast<CUstream_st*>(A.stream));
  if (A.executor != KRYLITH_CPU) refuse("executor", A.executor, "KRYLITH_CPU or KRYLITH_CUDA");
  return Executor::cpu(A.threads);
}

template <Scalar T, Index I>
Csr<T, I> view_of(const krylith_csr& A, const Executor& exec) {
  return Csr<T, I>::view(exec, A.rows, A.cols, static_cast<const I*>(A.row_offsets), static_cast<const I*>(A.columns),
                         static_cast<const T*>(A.values), A.index_base == 1 ? IndexBase::one : IndexBase::zero);
}

}  // namespace krylith::c

struct krylith_solver {
  krylith::Executor exec;
  std::int64_t rows;
  std::int64_t cols;
  krylith::c::AnySolver of_scalar;

  /// Over MPI: runs work so that what one rank throws is thrown on all.
  std::function<void(const std::function<void()>& work)> together = nullptr;

  std::optional<krylith::Result> result = std::nullopt;
  mutable std::string explanation = {};  ///< written when it is first asked for, so that a solve allocates nothing
};
