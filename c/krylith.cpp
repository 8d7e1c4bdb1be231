#include "krylith.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>
#include <new>
#include <optional>
#include <sstream>
#include <variant>

#include "krylith/csr.hpp"
#include "krylith/error.hpp"
#include "krylith/solver.hpp"

namespace kl = krylith;

namespace {

using AnySolver = std::variant<kl::Solver<double>, kl::Solver<float>, kl::Solver<std::complex<double>>,
                               kl::Solver<std::complex<float>>>;

/// Of a fixed size, so that reporting a failure can't fail.
thread_local std::array<char, 2048> message;

krylith_code fail(krylith_code code, const char* cause) {
  std::snprintf(message.data(), message.size(), "%s", cause);
  return code;
}

template <class Work>
krylith_code guarded(const Work& work) {
  try {
    return work();
  } catch (const kl::InvalidArgument& error) {
    return fail(KRYLITH_INVALID_ARGUMENT, error.what());
  } catch (const kl::OutOfMemory& error) {
    return fail(KRYLITH_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(KRYLITH_OUT_OF_MEMORY, "out of memory on the host");
  } catch (const kl::DeviceError& error) {
    return fail(KRYLITH_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return fail(KRYLITH_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(KRYLITH_INTERNAL_ERROR, "an unknown exception");
  }
}

template <class T>
T& present(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw kl::InvalidArgument(fmt::format("{} is null", name));
  return *pointer;
}

[[noreturn]] void refuse(std::string_view member, int value, std::string_view choices) {
  throw kl::InvalidArgument(fmt::format("A.{} is {}, but must be {}", member, value, choices));
}

/// Calls set(name, value) for each "name=value".
template <class Set>
void for_each_setting(const char* settings, const Set& set) {
  if (settings == nullptr) return;
  std::string text = settings;
  std::ranges::replace(text, ',', ' ');
  for (const std::string_view spaced : {" =", "= "}) {  // Fortran pads the numbers that it writes
    for (std::size_t at = 0; (at = text.find(spaced)) != std::string::npos;) text.erase(at + spaced.find(' '), 1);
  }
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos)
      throw kl::InvalidArgument(fmt::format("the option \"{}\" must be written as name=value", word));
    set(word.substr(0, sign), word.substr(sign + 1));
  }
}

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

template <class T>
kl::Solver<T> solver_in(const krylith_csr& A, const kl::Executor& exec, const kl::SolveOptions& options) {
  if (A.index_base != 0 && A.index_base != 1) refuse("index_base", A.index_base, "0 or 1");
  const auto view = [&]<class I>(I) -> kl::Operator<T> {
    return kl::Csr<T, I>::view(exec, A.rows, A.cols, static_cast<const I*>(A.row_offsets),
                               static_cast<const I*>(A.columns), static_cast<const T*>(A.values),
                               A.index_base == 1 ? kl::IndexBase::one : kl::IndexBase::zero);
  };
  if (A.index_type == KRYLITH_INT64) return kl::Solver<T>(view(std::int64_t{}), options);
  if (A.index_type != KRYLITH_INT32) refuse("index_type", A.index_type, "KRYLITH_INT32 or KRYLITH_INT64");
  return kl::Solver<T>(view(std::int32_t{}), options);
}

AnySolver solver_for(const krylith_csr& A, const kl::Executor& exec, const kl::SolveOptions& options) {
  switch (A.scalar_type) {
    case KRYLITH_DOUBLE:
      return solver_in<double>(A, exec, options);
    case KRYLITH_FLOAT:
      return solver_in<float>(A, exec, options);
    case KRYLITH_COMPLEX_DOUBLE:
      return solver_in<std::complex<double>>(A, exec, options);
    case KRYLITH_COMPLEX_FLOAT:
      return solver_in<std::complex<float>>(A, exec, options);
    default:
      refuse("scalar_type", A.scalar_type,
             "KRYLITH_DOUBLE, KRYLITH_FLOAT, KRYLITH_COMPLEX_DOUBLE or KRYLITH_COMPLEX_FLOAT");
  }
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
