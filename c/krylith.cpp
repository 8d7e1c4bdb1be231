#include "krylith.h"

#include <fmt/format.h>

#include <limits>
#include <optional>
#include <sstream>
#include <variant>

#include "calls.hpp"
#include "krylith/csr.hpp"
#include "krylith/error.hpp"
#include "krylith/solver.hpp"

namespace kl = krylith;
using namespace kl::c;

namespace {

using AnySolver = std::variant<kl::Solver<double>, kl::Solver<float>, kl::Solver<std::complex<double>>,
                               kl::Solver<std::complex<float>>>;

kl::SolveOptions parse_options(const char* text) {
  kl::SolveOptions options;
  for_each_setting(text, [&](const auto& name, const auto& value) { kl::set_option(options, name, value); });
  return options;
}

kl::Overrides parse_overrides(const char* text) {
  kl::Overrides overrides;
  for_each_setting(text, [&](const auto& name, const auto& value) { kl::set_option(overrides, name, value); });
  return overrides;
}

kl::Executor executor_of(const krylith_csr& A) {
  if (A.executor == KRYLITH_CUDA) return kl::Executor::cuda(A.device, static_cast<CUstream_st*>(A.stream));
  if (A.executor != KRYLITH_CPU) refuse("executor", A.executor, "KRYLITH_CPU or KRYLITH_CUDA");
  return kl::Executor::cpu(A.threads);
}

AnySolver solver_for(const krylith_csr& A, const kl::Executor& exec, const kl::SolveOptions& options) {
  return with_types(A, [&]<class T, class I>(T, I) -> AnySolver {
    return kl::Solver<T>(kl::Csr<T, I>::view(exec, A.rows, A.cols, static_cast<const I*>(A.row_offsets),
                                             static_cast<const I*>(A.columns), static_cast<const T*>(A.values),
                                             A.index_base == 1 ? kl::IndexBase::one : kl::IndexBase::zero),
                         options);
  });
}

/// The library's message would call it "the viewed array".
template <class T, class Pointer>
kl::Dense<T> view_named(std::string_view name, const kl::Executor& exec, Pointer* data, std::int64_t rows,
                        std::int64_t cols) {
  try {
    return kl::Dense<T>::view(exec, data, rows, cols);
  } catch (const kl::InvalidArgument& error) {
    throw kl::InvalidArgument(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace

struct krylith_solver {
  kl::Executor exec;
  std::int64_t rows;
  std::int64_t cols;
  AnySolver of_scalar;
  std::optional<kl::Result> result = std::nullopt;
  mutable std::string explanation = {};  ///< written when it is first asked for, so that a solve allocates nothing
};

namespace {

const kl::Result* result_of(const krylith_solver* solver) {
  return solver != nullptr && solver->result ? &*solver->result : nullptr;
}

}  // namespace

krylith_code krylith_create(krylith_solver** solver, const krylith_csr* A, const char* options) {
  return guarded([&] {
    present(solver, "solver") = nullptr;
    const kl::Executor exec = executor_of(present(A, "A"));
    *solver = new krylith_solver{exec, A->rows, A->cols, solver_for(*A, exec, parse_options(options))};
    return KRYLITH_OK;
  });
}

krylith_code krylith_solve(krylith_solver* solver, const void* b, void* x) {
  return krylith_solve_many(solver, 1, b, x);
}

krylith_code krylith_solve_many(krylith_solver* solver, int64_t count, const void* b, void* x) {
  return krylith_solve_with(solver, count, b, x, nullptr);
}

krylith_code krylith_solve_with(krylith_solver* solver, int64_t count, const void* b, void* x, const char* options) {
  return guarded([&] {
    present(solver, "solver").result.reset();
    solver->explanation.clear();
    if (b == x && b != nullptr) throw kl::InvalidArgument("b and x are the same array; x needs one of its own");
    const kl::Overrides overrides = parse_overrides(options);
    const bool is_plain = overrides.transpose == kl::Op::none;
    const std::int64_t rows = is_plain ? solver->rows : solver->cols;
    const std::int64_t cols = is_plain ? solver->cols : solver->rows;
    solver->result = std::visit(
        [&]<class T>(kl::Solver<T>& typed) {
          return typed.solve(view_named<T>("b", solver->exec, static_cast<const T*>(b), rows, count),
                             view_named<T>("x", solver->exec, static_cast<T*>(x), cols, count), overrides);
        },
        solver->of_scalar);
    return solver->result->converged() ? KRYLITH_OK : fail(KRYLITH_NOT_CONVERGED, krylith_explanation(solver));
  });
}

krylith_code krylith_refresh(krylith_solver* solver) {
  return guarded([&] {
    std::visit([](auto& typed) { typed.refresh(); }, present(solver, "solver").of_scalar);
    return KRYLITH_OK;
  });
}

void krylith_destroy(krylith_solver* solver) { delete solver; }

int64_t krylith_iterations(const krylith_solver* solver) {
  const kl::Result* result = result_of(solver);
  return result != nullptr ? result->iterations() : -1;
}

double krylith_relative_residual(const krylith_solver* solver) {
  const kl::Result* result = result_of(solver);
  return result != nullptr ? result->relative_residual() : std::numeric_limits<double>::quiet_NaN();
}

double krylith_error_estimate(const krylith_solver* solver) {
  const kl::Result* result = result_of(solver);
  return result != nullptr ? result->error_estimate() : std::numeric_limits<double>::quiet_NaN();
}

const char* krylith_status(const krylith_solver* solver) {
  const kl::Result* result = result_of(solver);
  return result != nullptr ? to_string(result->status()).data() : "";  // a whole literal, so it ends in a null
}

const char* krylith_explanation(const krylith_solver* solver) {
  const kl::Result* result = result_of(solver);
  if (result == nullptr) return "";
  guarded([&] {
    if (solver->explanation.empty()) solver->explanation = (std::ostringstream() << *result).str();
    return KRYLITH_OK;
  });
  return solver->explanation.c_str();
}

const char* krylith_message() { return message.data(); }

int krylith_gpu_count() { return kl::Executor::gpu_count(); }
