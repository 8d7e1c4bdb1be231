#include "solvers/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/control.hpp"
#include "core/listing.hpp"
#include "krylith/error.hpp"
#include "krylith/solver.hpp"

namespace krylith::detail {
namespace {

template <class Number>
void require(bool holds, std::string_view name, Number value, std::string_view rule) {
  if (!holds) throw InvalidArgument(fmt::format("{} is {}, but must be {}", name, value, rule));
}

void require_listed(std::string_view kind, const std::string& name, const std::vector<std::string>& names) {
  if (std::ranges::find(names, name) != names.end()) return;
  throw InvalidArgument(fmt::format("there is no {} named \"{}\"; choose from {}", kind, name, comma_separated(names)));
}

}  // namespace

void check_options(const SolveOptions& options) {
  require_listed("solver", options.solver, solver_names());
  require_listed("preconditioner", options.preconditioner, preconditioner_names());
  const double rtol = options.rtol.value_or(0);
  require(rtol >= 0 && std::isfinite(rtol), "rtol", rtol, "finite and at least 0");
  require(options.atol >= 0 && std::isfinite(options.atol), "atol", options.atol, "finite and at least 0");
  require(options.max_iterations >= 0, "max_iterations", options.max_iterations, "at least 0");
  require(options.restart >= 1, "restart", options.restart, "at least 1");
  require(options.time_limit >= 0, "time_limit", options.time_limit, "at least 0 seconds");
  require(options.batch >= 0 && options.batch <= max_batch, "batch", options.batch, fmt::format("0 to {}", max_batch));
}

}  // namespace krylith::detail
