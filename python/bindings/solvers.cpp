#include <optional>

#include "bindings.hpp"
#include "buffers.hpp"
#include "interpreter.hpp"
#include "krylith/solver.hpp"

namespace krylith::python {
namespace {

AmgOptions::Vectors copy_for(const AnyOperator& any, const Buffer& vectors) {
  const Detached detached(any.executor());
  return std::visit(
      [&]<class T>(const Operator<T>& A) -> AmgOptions::Vectors {
        return view_of<T>(vectors, A.executor()).to(A.executor());
      },
      any.of_scalar);
}

AnyOperator make_any_preconditioner(const AnyOperator& any, SolveOptions options) {
  options.progress = interruptible();
  const Detached detached(any.executor());
  return std::visit([&](const auto& A) { return AnyOperator{make_preconditioner(A, options)}; }, any.of_scalar);
}

/// Borrows an observer for one solve. It may be gone by the time that the solver runs as an operator.
class Observed {
 public:
  Observed(nb::handle& slot, nb::handle observer) : slot_(slot) {
    slot_ = observer.is_none() ? nb::handle() : observer;
  }
  Observed(const Observed&) = delete;
  Observed& operator=(const Observed&) = delete;
  ~Observed() { slot_ = nb::handle(); }

 private:
  nb::handle& slot_;
};

class AnySolver {
 public:
  AnySolver(const AnyOperator& A, const AnyOperator* M, SolveOptions options)
      : exec_(A.executor()), solver_(set_up(A, M, std::move(options))) {}

  // The progress callback points to it.
  AnySolver(const AnySolver&) = delete;
  AnySolver& operator=(const AnySolver&) = delete;

  /// `observer(iterations, relative_residual, seconds)` returns whether to go on. With `by_rows`, each right-hand side
  /// is a row of the buffers.
  Result solve(const Buffer& b, const std::optional<Buffer>& guess, const Buffer& x, nb::handle observer,
               const Overrides* overrides, bool by_rows) {
    const Observed observed(observer_, observer);
    const Detached detached(exec_);
    const auto solve_in = [&]<class V>(V, auto& solver) {
      const auto view = [&](const Buffer& buffer) {
        return by_rows ? view_of<V>(buffer, exec_).transposed() : view_of<V>(buffer, exec_);
      };
      std::optional<Result> result;
      write_on<V>(exec_, view(x), [&](const Dense<V>& answer) {
        guess ? copy(on(exec_, view(*guess)), answer) : fill(answer, 0);
        result = solver.solve(on(exec_, view(b)), answer, overrides != nullptr ? *overrides : Overrides{});
      });
      return *std::move(result);
    };
    return std::visit(
        [&]<class T>(Solver<T>& solver) {
          return b.dtype() == nb::dtype<T>() ? solve_in(T{}, solver) : solve_in(std::complex<Real<T>>{}, solver);
        },
        solver_);
  }

  void store_current_x(const Buffer& x) {
    const Detached detached(exec_);
    std::visit([&](auto& solver) { store(solver.current_x(), x); }, solver_);
  }

  void refresh() {
    const Detached detached(exec_);
    std::visit([](auto& solver) { solver.refresh(); }, solver_);
  }

  AnyOperator as_operator() const {
    return std::visit([]<class T>(const Solver<T>& solver) { return AnyOperator{Operator<T>(solver)}; }, solver_);
  }

 private:
  OfAnyScalar<Solver> set_up(const AnyOperator& any, const AnyOperator* M, SolveOptions options) {
    options.progress = [this](const Progress& progress) { return report(progress); };
    const Detached detached(exec_);
    return std::visit(
        [&]<class T>(const Operator<T>& A) -> OfAnyScalar<Solver> {
          return M == nullptr ? Solver<T>(A, options) : Solver<T>(A, std::get<Operator<T>>(M->of_scalar), options);
        },
        any.of_scalar);
  }

  bool report(const Progress& progress) {
    signals_.check();
    if (!observer_.is_valid() || progress.iterations == 0) return true;
    const Attached attached;
    return nb::cast<bool>(call(observer_, progress.iterations, progress.relative_residual, progress.seconds));
  }

  Executor exec_;
  Signals signals_;
  nb::handle observer_;  ///< of the solve under way
  OfAnyScalar<Solver> solver_;
};

template <class Options>
void set_by_name(Options& options, std::string_view name, std::string_view value) {
  set_option(options, name, value);
}

void bind_options(nb::module_& core) {
  nb::class_<Overrides>(core, "Overrides").def(nb::init<>()).def("set", set_by_name<Overrides>);
  nb::class_<SolveOptions>(core, "Options")
      .def(nb::init<>())
      .def("set", set_by_name<SolveOptions>)
      .def("for_one_solve", for_one_solve)
      .def("set_null_space",
           [](SolveOptions& options, const AnyOperator& A, const Buffer& vectors) {
             std::visit([&](const auto& basis) { options.null_space = basis; }, copy_for(A, vectors));
           })
      .def("set_near_null_space", [](SolveOptions& options, const AnyOperator& A,
                                     const Buffer& vectors) { options.amg.near_null_space = copy_for(A, vectors); })
      .def("set_fields",
           [](SolveOptions& options, const AnyOperator& A, const Buffer& fields) {
             const Detached detached(A.executor());
             options.block.fields = array_of<std::int32_t>(fields, A.executor()).to(A.executor());
           })
      .def("set_gradient",
           [](SolveOptions& options, const AnyOperator& A, const AnyMatrix& gradient) {
             const Detached detached(A.executor());
             options.ams.gradient = to_csr(std::get<Sparse<double>>(gradient.csr)).to(A.executor());
           })
      .def("set_coordinates", [](SolveOptions& options, const AnyOperator& A, const Buffer& coordinates) {
        const Detached detached(A.executor());
        options.ams.coordinates = view_of<double>(coordinates, A.executor()).to(A.executor());
      });
  nb::class_<OptionInfo>(core, "OptionInfo")
      .def_ro("name", &OptionInfo::name)
      .def_ro("type", &OptionInfo::type)
      .def_ro("choices", &OptionInfo::choices)
      .def_ro("range", &OptionInfo::range)
      .def_ro("value", &OptionInfo::value)
      .def_ro("help", &OptionInfo::help);
  core.def("list_options", [] { return list_options(); });
  core.def("solver_names", solver_names, "What `solver` accepts, \"auto\" first.");
  core.def("preconditioner_names", preconditioner_names, "The names that `preconditioner` accepts, \"auto\" first.");
}

}  // namespace

void bind_solvers(nb::module_& core) {
  bind_options(core);
  core.def("make_preconditioner", make_any_preconditioner, nb::keep_alive<0, 1>());
  nb::class_<AnySolver>(core, "Solver")
      .def(nb::init<const AnyOperator&, const AnyOperator*, SolveOptions>(), nb::arg("A"), nb::arg("M").none(),
           nb::arg("options"), nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("solve", &AnySolver::solve, nb::arg("b"), nb::arg("guess").none(), nb::arg("x"), nb::arg("observer").none(),
           nb::arg("overrides").none(), nb::arg("by_rows") = false)
      .def("store_current_x", &AnySolver::store_current_x)
      .def("as_operator", &AnySolver::as_operator, nb::keep_alive<0, 1>())
      .def("refresh", &AnySolver::refresh);
}

}  // namespace krylith::python
