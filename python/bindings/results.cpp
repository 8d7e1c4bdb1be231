#include <nanobind/stl/complex.h>

#include <sstream>

#include "bindings.hpp"
#include "krylith/result.hpp"

namespace krylith::python {
namespace {

template <class Value>
std::string printed(const Value& value) {
  return (std::ostringstream() << value).str();
}

void bind_amg_summary(nb::module_& core) {
  nb::class_<AmgSummary::Level>(core, "AmgLevel")
      .def_ro("rows", &AmgSummary::Level::rows)
      .def_ro("nnz", &AmgSummary::Level::nnz);
  nb::class_<AmgSummary>(core, "AmgSummary")
      .def_ro("levels", &AmgSummary::levels)
      .def_ro("grid_complexity", &AmgSummary::grid_complexity)
      .def_ro("operator_complexity", &AmgSummary::operator_complexity)
      .def_ro("bytes", &AmgSummary::bytes)
      .def_ro("block_size", &AmgSummary::block_size)
      .def_prop_ro("coarsening", [](const AmgSummary& summary) { return to_string(summary.coarsening); })
      .def_prop_ro("smoother", [](const AmgSummary& summary) { return to_string(summary.smoother); })
      .def_prop_ro("precision", [](const AmgSummary& summary) { return to_string(summary.precision); })
      .def_ro("warnings", &AmgSummary::warnings)
      .def_ro("has_vertex_level", &AmgSummary::has_vertex_level)
      .def_ro("has_recovered_rotations", &AmgSummary::has_recovered_rotations)
      .def_ro("is_upwinded", &AmgSummary::is_upwinded)
      .def_prop_ro("table", printed<AmgSummary>);
}

void bind_factor_summary(nb::module_& core) {
  nb::class_<Inertia>(core, "Inertia")
      .def_ro("positive", &Inertia::positive)
      .def_ro("negative", &Inertia::negative)
      .def_ro("zero", &Inertia::zero);
  nb::class_<FactorSummary>(core, "FactorSummary")
      .def_ro("method", &FactorSummary::method)
      .def_ro("entries", &FactorSummary::entries)
      .def_ro("operations", &FactorSummary::operations)
      .def_ro("bytes", &FactorSummary::bytes)
      .def_ro("in_float", &FactorSummary::in_float)
      .def_ro("on_host", &FactorSummary::on_host)
      .def_ro("is_singular", &FactorSummary::is_singular)
      .def_ro("inertia", &FactorSummary::inertia)
      .def_ro("log_determinant", &FactorSummary::log_determinant)
      .def_ro("sign", &FactorSummary::sign)
      .def_prop_ro("text", printed<FactorSummary>);
}

void bind_attempt(nb::module_& core) {
  nb::class_<Attempt>(core, "Attempt")
      .def_ro("solver", &Attempt::solver)
      .def_ro("preconditioner", &Attempt::preconditioner)
      .def_prop_ro("options", [](const Attempt& attempt) { return changed_options(attempt.options); })
      .def_ro("reason", &Attempt::reason)
      .def_prop_ro("status",
                   [](const Attempt& attempt) {
                     return attempt.status ? std::optional(to_string(*attempt.status)) : std::nullopt;
                   })
      .def_ro("cut_short", &Attempt::cut_short)
      .def_ro("ending", &Attempt::ending)
      .def_ro("iterations", &Attempt::iterations)
      .def_ro("relative_residual", &Attempt::relative_residual)
      .def_ro("error_estimate", &Attempt::error_estimate)
      .def_ro("normal_residual", &Attempt::normal_residual)
      .def_ro("history", &Attempt::history)
      .def_prop_ro("explanation", printed<Attempt>);
}

}  // namespace

void bind_results(nb::module_& core) {
  bind_amg_summary(core);
  bind_factor_summary(core);
  bind_attempt(core);
  nb::class_<Result>(core, "Result")
      .def_prop_ro("status", [](const Result& result) { return to_string(result.status()); })
      .def_prop_ro("explanation", printed<Result>)
      .def_prop_ro("iterations", &Result::iterations)
      .def_prop_ro("relative_residual", &Result::relative_residual)
      .def_prop_ro("error_estimate", &Result::error_estimate)
      .def_prop_ro("accuracy_warning", &Result::accuracy_warning)
      .def_prop_ro("normal_residual", &Result::normal_residual)
      .def_prop_ro("removed_fraction", &Result::removed_fraction)
      .def_prop_ro("condition_estimate", &Result::condition_estimate)
      .def_prop_ro("history", &Result::history)
      .def_prop_ro("solver", &Result::solver)
      .def_prop_ro("preconditioner", &Result::preconditioner)
      .def_prop_ro("attempts", &Result::attempts)
      .def_prop_ro("amg_summary", &Result::amg_summary)
      .def_prop_ro("factor_summary", &Result::factor_summary)
      .def_prop_ro("warnings", &Result::warnings);
}

}  // namespace krylith::python
