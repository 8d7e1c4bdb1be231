#include "solvers/setup/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/listing.hpp"
#include "core/option_table.hpp"
#include "krylith/error.hpp"
#include "krylith/solver.hpp"
#include "preconditioners/amg/input.hpp"

namespace krylith {
namespace detail {
namespace {

void name_method(const MethodInfo* method, bool has_operator, SolveOptions& options) {
  if (has_operator && preconditioner_in(options) != nullptr) {
    throw InvalidArgument(
        fmt::format("the preconditioner is given twice, as an operator and as \"{}\" in the options; drop one",
                    options.preconditioner));
  }
  if (method == nullptr) return;
  if (method_in(options) != nullptr && method_in(options) != method) {
    throw InvalidArgument(
        fmt::format("the options name the solver \"{}\", but this class is {}; use Solver to choose by name",
                    options.solver, method->name));
  }
  options.solver = method->name;
  if (preconditioner_in(options) == nullptr && !has_operator) options.preconditioner = preconditioners::none->name;
}

void check_least_squares(const SolveOptions& options, Shape shape) {
  if (method_in(options) != nullptr && !takes_any_shape(method_in(options))) {
    throw InvalidArgument(fmt::format("A is {} x {}, but {} needs a square matrix; use lsmr for least squares",
                                      shape.rows, shape.cols, options.solver));
  }
  if (preconditioner_in(options) != nullptr && !is_diagonal(preconditioner_in(options))) {
    throw InvalidArgument(
        fmt::format("least squares takes the preconditioner none, or jacobi, which scales A's columns, but not {}",
                    options.preconditioner));
  }
  if (!options.null_space.empty()) throw InvalidArgument("least squares needs no null_space, and takes none; drop it");
}

void check_reduction(const SolveOptions& options, bool has_operator) {
  if (method_in(options) != methods::cg && method_in(options) != methods::cocg)
    throw InvalidArgument(
        "reduce is for the solvers cg and cocg; name one, or drop it, as the automatic choice reduces by itself");
  const auto refuse_if = [](bool holds, std::string_view other) {
    if (holds) throw InvalidArgument(fmt::format("reduce doesn't work together with {}; drop one of them", other));
  };
  refuse_if(has_operator, "a preconditioner that is given as an operator");
  refuse_if(options.mixed_precision, "mixed_precision");
  refuse_if(!options.null_space.empty(), "null_space");
}

void check_for_ranks(const SolveOptions& options, const RowDistribution& of_A,
                     const std::optional<RowDistribution>& of_M, const std::string& name_of_M) {
  if (of_M && of_M->is_split() && of_M->ranks != of_A.ranks)
    throw InvalidArgument("the preconditioner M is distributed, but A isn't on its communicator; make M from this A");
  if (!of_A.is_split()) return;
  if (method_in(options) != nullptr && method_in(options)->is_least_squares) {
    throw InvalidArgument(
        fmt::format("the solver {} doesn't run over several ranks; use gmres, or one process", options.solver));
  }
  if (options.mixed_precision) throw InvalidArgument("mixed precision doesn't run over several ranks; drop it");
  const auto text = [](auto value) { return fmt::format("{}", value); };
  of_A.require_same({{"solver", options.solver},
                     {"preconditioner", of_M ? (of_M->is_split() ? "a distributed " + name_of_M : "a local operator")
                                             : options.preconditioner},
                     {"rtol", options.rtol ? text(*options.rtol) : "the default"},
                     {"atol", text(options.atol)},
                     {"max_iterations", text(options.max_iterations)},
                     {"restart", text(options.restart)},
                     {"batch", text(options.batch)},
                     {"guess_history", text(options.guess_history.value_or(0))},
                     {"on_refresh", text(to_string(options.on_refresh))},
                     {"shadow_vectors", text(options.shadow_vectors)},
                     {"null_space", options.null_space.empty() ? "empty" : "given"},
                     {"amg.near_null_space", options.amg.near_null_space ? "given" : "empty"}});
  require_same_options(options, of_A);
}

}  // namespace

void require_same_options(const SolveOptions& options, const RowDistribution& distribution) {
  if (!distribution.is_split()) return;
  distribution.require_same({{"the set of options", changed_from_defaults(options, "time_limit")},
                             {"block.fields", options.block.fields ? "given" : "empty"}});
}

template <Scalar T>
SolveOptions settled_options(const MethodInfo* method, const Operator<T>& A, const std::optional<Operator<T>>& M,
                             SolveOptions options) {
  if (M && !Access::shared_impl(*M))
    throw InvalidArgument("the preconditioner has been moved from; use the one that it was moved to");
  if (impl(A).traits().is_variable) {
    throw InvalidArgument(
        "A contains an inner iteration, which is neither exact nor linear, so x couldn't be checked; use Direct within "
        "A, "
        "or use that iteration only in the preconditioner");
  }
  check_options(options);
  AmgOptions for_whole = options.amg;
  if (preconditioner_in(options) == preconditioners::block) for_whole.block_size = 0;  // it is a field's
  check_amg_options(for_whole, A.executor(), A.rows(), impl(A).distribution());
  name_method(method, M.has_value(), options);
  const Shape shape{A.rows(), A.cols()};
  method = method_in(options);
  if (is_least_squares(method, shape)) check_least_squares(options, shape);
  const PreconditionerInfo* const named = preconditioner_in(options);
  if (method == methods::direct && (M || (named != nullptr && named != preconditioners::none)))
    throw InvalidArgument("the direct solver takes no preconditioner; drop it");
  if (M) check_same_executor("M", M->executor(), "A", A.executor());
  if (M && (M->rows() != A.cols() || M->cols() != A.cols())) {
    throw InvalidArgument(fmt::format("the preconditioner M is {} x {} but A is {} x {}; M must be {} x {}", M->rows(),
                                      M->cols(), A.rows(), A.cols(), A.cols(), A.cols()));
  }
  if (is_least_squares(method, shape) || std::is_same_v<Real<T>, float>) options.mixed_precision = false;
  const RowDistribution distribution = impl(A).distribution();
  check_for_ranks(options, distribution, M ? std::optional(impl(*M).distribution()) : std::nullopt, M ? M->name() : "");
  // Only one rank looks at the clock while it factorises for all.
  if (distribution.is_split()) options.time_limit = -distribution.ranks->largest(-options.time_limit);
  if (options.reduce) check_reduction(options, M.has_value());
  return options;
}

#define KRYLITH_INSTANTIATE(T)                                                                                    \
  template SolveOptions settled_options(const MethodInfo*, const Operator<T>&, const std::optional<Operator<T>>&, \
                                        SolveOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace detail

using detail::Option;

std::string_view to_string(OnRefresh action) {
  constexpr std::array names{"auto", "keep", "renew", "rebuild"};
  return names.at(static_cast<std::size_t>(action));
}

SolveOptions for_one_solve(SolveOptions options, std::int64_t columns) {
  if (!options.guess_history) options.guess_history = 0;
  if (!options.expected_solves) options.expected_solves = std::clamp<std::int64_t>(columns, 1, INT_MAX);
  return options;
}

void set_option(SolveOptions& options, std::string_view name, std::string_view value) {
  bool is_found = false;
  detail::for_each_option(options, [&](const Option& option) {
    if (option.name() != name) return;
    option.set(value);
    is_found = true;
  });
  if (is_found) return;
  throw InvalidArgument(
      fmt::format("there is no option named \"{}\"; choose from {}", name, detail::comma_separated(option_names())));
}

void set_option(Overrides& overrides, std::string_view name, std::string_view value) {
  const auto parsed = [&] {
    SolveOptions options;
    set_option(options, name, value);
    return options;
  };
  if (name == "rtol") {
    overrides.rtol = parsed().rtol;
  } else if (name == "atol") {
    overrides.atol = parsed().atol;
  } else if (name == "max_iterations") {
    overrides.max_iterations = parsed().max_iterations;
  } else if (name == "transpose") {
    constexpr std::array<std::string_view, 3> choices{"false", "true", "conjugate"};
    const auto* const found = std::ranges::find(choices, value);
    if (found == choices.end())
      throw InvalidArgument(fmt::format("transpose is \"{}\", but must be false, true or conjugate", value));
    overrides.transpose = static_cast<Op>(found - choices.begin());
  } else {
    throw InvalidArgument(fmt::format(
        "one solve has no option named \"{}\"; choose from rtol, atol, max_iterations and transpose", name));
  }
}

static OptionInfo info_of(const Option& option) {
  return {option.name(), std::string(option.type()), option.choices(), option.is_numeric() ? option.range.text() : "",
          option.text(), std::string(option.help)};
}

std::vector<OptionInfo> list_options(SolveOptions options) {
  std::vector<OptionInfo> all;
  detail::for_each_option(options, [&](const Option& option) { all.push_back(info_of(option)); });
  return all;
}

std::vector<OptionInfo> changed_options(SolveOptions options) {
  static const std::vector<OptionInfo> defaults = list_options();
  std::vector<OptionInfo> changed;
  detail::for_each_option(options, [&, k = std::size_t{0}](const Option& option) mutable {
    if (option.text() != defaults[k++].value) changed.push_back(info_of(option));
  });
  return changed;
}

std::vector<std::string> option_names() {
  std::vector<std::string> names;
  for (OptionInfo& option : list_options()) names.push_back(std::move(option.name));
  return names;
}

void check_options(const SolveOptions& options) { detail::check_ranges(options); }

}  // namespace krylith
