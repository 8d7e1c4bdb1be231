#include "krylith/solver.hpp"

#include <fmt/core.h>

#include <atomic>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "solvers/choice.hpp"
#include "solvers/driver.hpp"
#include "solvers/options.hpp"
#include "solvers/packing.hpp"
#include "solvers/setup.hpp"

namespace krylith {
namespace {

using namespace detail;

/// The caller's options, checked, for a class that is its own `method`, or "auto" if it isn't.
SolveOptions options_for(std::string_view method, bool has_preconditioner, SolveOptions options) {
  check_options(options);
  if (has_preconditioner && options.preconditioner != "auto") {
    throw InvalidArgument(
        fmt::format("the preconditioner is given twice, as an operator and as \"{}\" in the options; "
                    "drop one",
                    options.preconditioner));
  }
  if (method == "auto") return options;
  if (options.solver != "auto" && options.solver != method) {
    throw InvalidArgument(
        fmt::format("the options name the solver \"{}\", but this class is {}; use Solver to choose by "
                    "name",
                    options.solver, method));
  }
  options.solver = method;
  if (options.preconditioner == "auto") options.preconditioner = "none";
  return options;
}

template <class T>
void check_operators(const Operator<T>& A, const std::optional<Operator<T>>& M) {
  if (A.rows() != A.cols()) {
    throw InvalidArgument(fmt::format("A is {} x {}, but these solvers need a square matrix", A.rows(), A.cols()));
  }
  if (!M) return;
  check_same_executor("M", M->executor(), "A", A.executor());
  if (M->rows() != A.rows() || M->cols() != A.cols()) {
    throw InvalidArgument(fmt::format("the preconditioner M is {} x {} but A is {} x {}; they must have the same shape",
                                      M->rows(), M->cols(), A.rows(), A.cols()));
  }
}

template <class T>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem) {
  if constexpr (has_cuda) {
    if (problem.A.executor().is_gpu()) return cuda::make_driver(problem);
  }
  return cpu::make_driver(problem);
}

template <class Impl>
Impl& present(const std::unique_ptr<Impl>& impl) {
  if (!impl) throw InvalidArgument("this solver has been moved from; use the one that it was moved to");
  return *impl;
}

/// Sole use of a solver, whose workspace a second solve would overwrite.
class Claim {
 public:
  explicit Claim(std::atomic_flag& busy) : busy_(busy) {
    if (busy.test_and_set())
      throw InvalidArgument("this solver is already at work, in a caller or another thread; make a second one");
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { busy_.clear(); }

 private:
  std::atomic_flag& busy_;
};

}  // namespace

template <Scalar T>
class Solver<T>::Impl {
 public:
  Impl(Operator<T> A, Operator<T> M, SolveOptions options)
      : A_(std::move(A)), M_(std::move(M)), options_(std::move(options)), packing_(A_, options_) {
    if (!options_.rtol) options_.rtol = default_rtol<T>;
    const MethodChoice method = options_.solver == "auto" ? choose_method(A_, M_) : MethodChoice{options_.solver, ""};
    options_.solver = method.name;
    setup_ = std::make_shared<Setup>(Setup{.solver = method.name,
                                           .preconditioner = M_.name(),
                                           .reason = method.reason,
                                           .in_float = std::is_same_v<Real<T>, float>});
  }

  Result solve(const Dense<T>& b, Dense<T>& x) {
    const Claim claim(busy_);
    check_product({"A", A_.executor(), A_.rows(), A_.cols()}, {"b", b}, {"x", x});
    check_writable({"x", x});
    try {
      return solve_with(packing_.current(), b, x);
    } catch (const OutOfMemory&) {
      if (!packing_.give_up()) throw;
    }
    return solve_with(packing_.current(), b, x);  // the packed copy may have taken the work vectors' room
  }

  void refresh() {
    const Claim claim(busy_);
    A_.refresh();
    M_.refresh();
  }

 private:
  Result solve_with(const OperatorImpl<Native<T>>& inner, const Dense<T>& b, Dense<T>& x) {
    if (&inner != inner_) {
      driver_ = make_driver<Native<T>>({inner, impl(M_), options_});
      Setup& setup = new_setup();
      setup.format = inner.name();
      setup.runner = driver_->runner();
      inner_ = &inner;
    }
    update_warnings();
    std::vector<Attempt>& attempts = driver_->solve(input(b), output(x), b.cols());

    std::vector<Outcome> others;
    for (std::size_t j = 1; j < attempts.size(); ++j) others.push_back(attempts[j].take_outcome());
    return Access::make<Result>(setup_, b.cols(), attempts.empty() ? Outcome{} : attempts[0].take_outcome(),
                                std::move(others));
  }

  void update_warnings() {
    std::vector<std::string> warnings = impl(M_).warnings();
    if (packing_.found_stale()) {
      warnings.emplace_back(
          "the matrix's values have changed since it was packed, so the solve used the matrix itself; call refresh()");
    }
    if (warnings != setup_->warnings) new_setup().warnings = std::move(warnings);
  }

  /// A copy to change, as earlier Results keep theirs.
  Setup& new_setup() { return *(setup_ = std::make_shared<Setup>(*setup_)); }

  Operator<T> A_;
  Operator<T> M_;
  SolveOptions options_;
  Packing<Native<T>> packing_;
  const OperatorImpl<Native<T>>* inner_ = nullptr;  ///< what the driver multiplies by
  std::unique_ptr<Driver<Native<T>>> driver_;
  std::shared_ptr<Setup> setup_;
  std::atomic_flag busy_;
};

template <Scalar T>
Solver<T>::Solver(std::string_view method, const Operator<T>& A, const std::optional<Operator<T>>& M,
                  SolveOptions options) {
  options = options_for(method, M.has_value(), std::move(options));
  check_operators(A, M);
  Operator<T> preconditioner = M ? *M : make_preconditioner(A, options.preconditioner);
  impl_ = std::make_unique<Impl>(A, std::move(preconditioner), std::move(options));
}

template <Scalar T>
Solver<T>::Solver(const Operator<T>& A, SolveOptions options) : Solver("auto", A, std::nullopt, std::move(options)) {}

template <Scalar T>
Solver<T>::Solver(const Operator<T>& A, const Operator<T>& M, SolveOptions options)
    : Solver("auto", A, M, std::move(options)) {}

template <Scalar T>
Solver<T>::Solver(Solver&& other) noexcept = default;

template <Scalar T>
Solver<T>& Solver<T>::operator=(Solver&& other) noexcept = default;

template <Scalar T>
Solver<T>::~Solver() = default;

template <Scalar T>
Result Solver<T>::solve(const Dense<T>& b, Dense<T> x) {
  return present(impl_).solve(b, x);
}

template <Scalar T>
void Solver<T>::refresh() {
  present(impl_).refresh();
}

#define KRYLITH_INSTANTIATE(T) template class Solver<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
