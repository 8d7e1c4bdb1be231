#include "krylith/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <iterator>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "solvers/choice.hpp"
#include "solvers/driver.hpp"
#include "solvers/options.hpp"
#include "solvers/packing.hpp"
#include "solvers/projected_preconditioner.hpp"
#include "solvers/projector.hpp"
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
      : A_(std::move(A)), M_(std::move(M)), options_(std::move(options)) {
    constexpr bool in_float = std::is_same_v<Real<T>, float>;
    if (!options_.rtol) options_.rtol = default_rtol<T>;
    const MethodChoice method = options_.solver == "auto" ? choose_method(A_, M_) : MethodChoice{options_.solver, ""};
    options_.solver = method.name;
    if (!options_.null_space.empty())
      projector_ = std::make_unique<Projector<T>>(std::exchange(options_.null_space, {}), A_);
    if (impl(M_).is_costly()) options_.pack = false;
    if (impl(M_).is_costly() && projector_) projected_.emplace(impl(M_), *projector_);
    packing_ = Packing<Native<T>>::of(A_, options_);
    driver_ = make_driver<Native<T>>({inner(), projected_ ? *projected_ : impl(M_), options_, projector_.get()});
    setup_ = std::make_shared<Setup>(Setup{method.name,
                                           M_.name(),
                                           std::string(inner().name()),
                                           std::string(driver_->runner()),
                                           method.reason,
                                           {},
                                           in_float,
                                           projector_ != nullptr});
  }

  Result solve(const Dense<T>& b, Dense<T>& x) {
    const Claim claim(busy_);
    check_product({"A", A_.executor(), A_.rows(), A_.cols()}, {"b", b}, {"x", x});
    check_writable({"x", x});
    make_room(b.cols());
    if (packing_) packing_->follow_values();
    update_setup(b.cols());
    const Dense<T>& rhs = projector_ ? projector_->consistent_part(b) : b;
    std::vector<Attempt>& attempts = driver_->solve(input(rhs), output(x), b.cols());

    const auto outcome = [&](std::int64_t j) {
      Outcome taken = attempts[j].take_outcome();
      if (projector_) taken.removed_fraction = projector_->removed_fraction(j);
      return taken;
    };
    std::vector<Outcome> others;
    for (std::int64_t j = 1; j < b.cols(); ++j) others.push_back(outcome(j));
    return Access::make<Result>(setup_, b.cols(), attempts.empty() ? Outcome{} : outcome(0), std::move(others));
  }

  void refresh() {
    const Claim claim(busy_);
    A_.refresh();
    M_.refresh();
  }

 private:
  /// What the method multiplies by.
  const OperatorImpl<Native<T>>& inner() const { return packing_ ? *packing_ : impl(A_); }

  /// The work vectors come before a packed copy.
  void make_room(std::int64_t columns) {
    const auto reserve = [&] {
      driver_->reserve(columns);
      if (projector_) projector_->reserve(columns);
    };
    try {
      reserve();
    } catch (const OutOfMemory&) {
      if (!packing_ || !packing_->give_up()) throw;
      reserve();
    }
  }

  void update_setup(std::int64_t columns) {
    std::vector<std::string> warnings = impl(M_).warnings();
    if (packing_) std::ranges::move(packing_->warnings(), std::back_inserter(warnings));
    // At every solve, since A's values may change without a refresh.
    if (projector_ && columns > 0) {
      if (auto warning = projector_->check_against(A_)) warnings.push_back(*std::move(warning));
    }
    if (warnings == setup_->warnings && inner().name() == setup_->format && driver_->runner() == setup_->runner) return;
    setup_ = std::make_shared<Setup>(*setup_);  // earlier Results keep theirs
    setup_->warnings = std::move(warnings);
    setup_->format = inner().name();
    setup_->runner = driver_->runner();
  }

  Operator<T> A_;
  Operator<T> M_;
  SolveOptions options_;
  std::unique_ptr<Projector<T>> projector_;
  std::optional<ProjectedPreconditioner<T>> projected_;
  std::unique_ptr<Packing<Native<T>>> packing_;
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
