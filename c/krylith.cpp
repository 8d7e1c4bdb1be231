#include "krylith.h"

#include <fmt/format.h>

#include <limits>
#include <sstream>
#include <variant>

#include "calls.hpp"
#include "krylith/error.hpp"
#include "krylith/solver.hpp"
#include "solver.hpp"

namespace kl = krylith;
using namespace kl::c;

namespace {

kl::Overrides parse_overrides(const char* text) {
  kl::Overrides overrides;
  for_each_setting(text, [&](const auto& name, const auto& value) { kl::set_option(overrides, name, value); });
  return overrides;
}

AnySolver solver_for(const krylith_csr& A, const kl::Executor& exec, const kl::SolveOptions& options) {
  return with_types(
      A, [&]<class T, class I>(T, I) -> AnySolver { return kl::Solver<T>(view_of<T, I>(A, exec), options); });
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

kl::Result solve(krylith_solver& solver, std::int64_t count, const void* b, void* x, const char* options) {
  // Arrays without entries may have one address.
  if (b == x && b != nullptr && solver.rows > 0)
    throw kl::InvalidArgument("b and x are the same array; x needs one of its own");
  const kl::Overrides overrides = parse_overrides(options);
  const bool is_plain = overrides.transpose == kl::Op::none;
  const std::int64_t rows = is_plain ? solver.rows : solver.cols;
  const std::int64_t cols = is_plain ? solver.cols : solver.rows;
  return std::visit(
      [&]<class T>(kl::Solver<T>& typed) {
        return typed.solve(view_named<T>("b", solver.exec, static_cast<const T*>(b), rows, count),
                           view_named<T>("x", solver.exec, static_cast<T*>(x), cols, count), overrides);
      },
      solver.of_scalar);
}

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
    const auto work = [&] { solver->result = solve(*solver, count, b, x, options); };
    solver->together ? solver->together(work) : work();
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
