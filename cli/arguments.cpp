#include "arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "krylith/error.hpp"
#include "krylith/format.hpp"
#include "krylith/gallery.hpp"
#include "krylith/solver.hpp"

namespace krylith::cli {
namespace {

constexpr int max_threads = 1024;

/// Accepts the values for which `accepts` holds. `kind` completes the sentence "'value' is not ...".
template <class Predicate>
CLI::Validator accept(const std::string& kind, Predicate accepts) {
  return {[=](const std::string& text) { return accepts(text) ? "" : fmt::format("'{}' is not {}", text, kind); }, ""};
}

/// NaN if it is none, which then fails every comparison. CLI11's own ranges would let a NaN through.
long double to_number(const std::string& text) {
  long double value = 0;
  return CLI::detail::lexical_cast(text, value) ? value : std::numeric_limits<long double>::quiet_NaN();
}

/// A whole number that fits `value`. It is passed on in plain digits, since CLI11 refuses 1e4 and reads 010 as octal.
template <class Integer>
void add_count(CLI::App& command, const std::string& flag, Integer& value, const std::string& help, int least,
               Integer most = std::numeric_limits<Integer>::max()) {
  command.add_option(flag, value, help)->transform([=](const std::string& text) {
    const long double n = to_number(text);
    if (n >= least && n <= most && n == std::floor(n)) return std::to_string(static_cast<Integer>(n));
    throw CLI::ValidationError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  });
}

CLI::Option* add_choice(CLI::App& command, const std::string& flag, const std::vector<std::string>& names) {
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  const auto listed = [=](const std::string& name) { return std::ranges::count(names, name) > 0; };
  return command.add_option(flag, list)->type_name("NAME")->check(accept("available; choose from " + list, listed));
}

void add_choice(CLI::App& command, const std::string& flag, const std::vector<std::string>& names, std::string& value) {
  add_choice(command, flag, names)->each([&](const std::string& name) { value = name; });
}

CLI::Option* add_file(CLI::App& command, const std::string& name, std::string& path, const std::string& help) {
  // Where the name was forgotten, CLI11 takes the next flag for it.
  const auto is_name =
      accept("a file name", [](std::string_view text) { return !text.empty() && !text.starts_with("--"); });
  return command.add_option(name, path, help)->type_name("FILE")->check(is_name);
}

template <class Enum>
std::vector<std::string> names_of(const std::vector<Enum>& choices) {
  std::vector<std::string> names(choices.size());
  std::ranges::transform(choices, names.begin(), [](Enum choice) { return to_string(choice); });
  return names;
}

void add_switch_off(CLI::App& command, const std::string& flag, bool& value, const std::string& help) {
  command.add_flag_callback(flag, [&value] { value = false; }, help);
}

void add_files(CLI::App& command, SolveArguments& arguments) {
  add_file(command, "RHS", arguments.rhs, "A column for each system. Without it, b = A x* for a known x*");
  add_file(command, "--guess", arguments.guess, "Start from this x, and not from zero");
  add_file(command, "--null-space", arguments.null_space, "For a singular A: remove this space from b and x")
      ->type_name("constant|FILE");
  add_file(command, "-o,--output", arguments.output, "Write x, as .mtx, .npy or text, even if it hasn't converged");
  add_file(command, "--history", arguments.history, "Write the residual at each iteration, as CSV");
}

void add_method(CLI::App& command, SolveArguments& arguments) {
  add_choice(command, "--solver", solver_names(), arguments.options.solver);
  add_choice(command, "--preconditioner", preconditioner_names(), arguments.options.preconditioner);
  add_count(command, "--restart", arguments.options.restart, "The length of a GMRES cycle (30)", 1);
  add_count(command, "--shadow-vectors", arguments.options.shadow_vectors, "IDR's s, up to 8 (4)", 1);
  add_switch_off(command, "--no-direct", arguments.options.allow_direct, "Never fall back to a direct factorisation");
}

void add_factors(CLI::App& command, FactorOptions& options) {
  const auto share = accept("a number from 0 to 1",
                            [](const std::string& text) { return to_number(text) >= 0 && to_number(text) <= 1; });
  command.add_option("--drop-tolerance", options.drop_tolerance, "For ilut: drop entries below this share (1e-4)")
      ->check(share);
  command.add_option("--fill-limit", options.fill_limit, "For ilut: keep at most so many times A's entries (10)")
      ->check(accept("a number, 1 or more", [](const std::string& text) { return to_number(text) >= 1; }));
  command
      .add_option("--pivot-threshold", options.pivot_threshold,
                  "For ilut and direct: exchange pivots below this share (0.01, 1e-6)")
      ->check(share);
  const std::vector orderings = {Ordering::automatic, Ordering::natural, Ordering::rcm, Ordering::amd};
  add_choice(command, "--ordering", names_of(orderings))->each([&options, orderings](const std::string& name) {
    options.ordering = *named(orderings, name);
  });
  add_switch_off(command, "--no-equilibration", options.equilibration, "Factorise without scaling rows and columns");
  add_switch_off(command, "--no-matching", options.matching,
                 "Factorise without bringing large entries to the diagonal");
}

void add_amg(CLI::App& command, SolveArguments& arguments) {
  add_count(command, "--block-size", arguments.block_size,
            "For amg and block-jacobi: the unknowns of each node (detected)", 1);
  add_file(command, "--near-null-space", arguments.near_null_space, "For amg: vectors that A nearly annihilates")
      ->excludes(add_file(command, "--coordinates", arguments.coordinates,
                          "For amg: the nodes' positions, whose rigid-body modes are those vectors"));
}

void settle_amg(SolveArguments& arguments) {
  SolveOptions& options = arguments.options;
  if (options.preconditioner == "block-jacobi")
    options.block_jacobi.block_size = std::exchange(arguments.block_size, 0);
  options.amg.block_size = arguments.block_size;
  if (arguments.may_use_amg()) return;
  if (arguments.block_size == 0 && arguments.near_null_space.empty() && arguments.coordinates.empty()) return;
  throw InvalidArgument(
      "--near-null-space and --coordinates need --preconditioner amg or auto, and --block-size those or block-jacobi");
}

void add_stopping_rule(CLI::App& command, SolveOptions& options) {
  const auto tolerance = accept("a finite number, 0 or more", [](const std::string& text) {
    return to_number(text) >= 0 && to_number(text) <= std::numeric_limits<double>::max();
  });
  command.add_option("--rtol", options.rtol, "Stop at |b - Ax| <= rtol |b| (1e-8; 1e-5 in float)")->check(tolerance);
  command.add_option("--atol", options.atol, "Or at |b - Ax| <= atol (0)")->check(tolerance);
  add_count(command, "--max-iterations", options.max_iterations, "Give an attempt up after so many iterations (10000)",
            0);
  command.add_option("--time-limit", options.time_limit, "Give up after so many seconds of solving")
      ->check(accept("a number of seconds, 0 or more", [](const std::string& text) { return to_number(text) >= 0; }));
}

void add_storage(CLI::App& command, MatrixArguments& arguments) {
  std::vector<std::string> storages = names_of(formats());
  storages.insert(storages.begin(), "auto");
  storages.emplace_back("packed");
  add_choice(command, "--format", storages, arguments.format);
  add_choice(command, "--kernel", names_of(kernels()))->each([&](const std::string& name) {
    arguments.kernel = *named(kernels(), name);
  });
  command.add_flag("--quiet", arguments.quiet, "Print no summary, notes or warnings");
  command.callback([&] {
    if (arguments.format == "auto" || arguments.format == "csr" || arguments.kernel == Kernel::automatic) return;
    throw CLI::ValidationError(fmt::format("--kernel is for csr, but --format is {}; drop one", arguments.format));
  });
}

/// `statuses` are those below 2.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose, std::string_view statuses,
                      MatrixArguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  add_file(command, "MATRIX", arguments.matrix, "A Matrix Market file, - for standard input, or gallery:NAME:SIZE")
      ->required();
  command.add_option("--device", arguments.device, "auto, cpu, cuda, cuda:N, reference")->type_name("NAME");
  add_count(command, "--threads", arguments.threads, "The number of CPU threads (OpenMP's choice)", 1, max_threads);
  std::vector<std::string> precisions = {"double", "float"};
  if (name == "solve") precisions.emplace_back("mixed");
  add_choice(command, "--precision", precisions, arguments.precision);
  command.add_flag("--json")->description("Print one JSON object")->disable_flag_override();
  command.footer(
      fmt::format("The gallery: {}.\n"
                  "Exit status: {}, 2 bad usage or input,\n"
                  "3 out of memory, a failed write or a device error, 130 interrupted.",
                  fmt::join(gallery_names(), ", "), statuses));
  return command;
}

void add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App& command = add_command(app, "solve", "Solve Ax = b", "0 converged, 1 not converged", arguments);
  add_files(command, arguments);
  add_method(command, arguments);
  add_amg(command, arguments);
  add_factors(command, arguments.options.factor);
  add_stopping_rule(command, arguments.options);
  add_storage(command, arguments);
  add_count(command, "--repeat", arguments.repeat, "Set up and solve so many times; report the median times", 1);
}

void add_multiply(CLI::App& app, MultiplyArguments& arguments) {
  CLI::App& command = add_command(app, "multiply", "Compute Y = A X", "0 done", arguments);
  add_file(command, "X", arguments.x, "One column or several, as .mtx, .npy or text")->required();
  add_file(command, "-o,--output", arguments.output, "Write Y as .mtx, .npy or text, and not to standard output");
  const auto add_op = [&](const std::string& flag, Op op, const std::string& help) {
    return command.add_flag_callback(flag, [&arguments, op] { arguments.op = op; }, help);
  };
  add_op("--transpose", Op::transpose, "Multiply by A's transpose")
      ->excludes(add_op("--conjugate-transpose", Op::conjugate_transpose, "Multiply by its conjugate transpose"));
  add_storage(command, arguments);
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  SolveArguments solve;
  MultiplyArguments multiply;
  BenchArguments bench;
  CLI::App app("Sparse linear solvers for the GPU and the CPU", "krylith");
  app.option_defaults()->take_last();
  app.set_version_flag("--version", "krylith " KRYLITH_VERSION);
  app.add_flag("--json")->description("Print one JSON object")->disable_flag_override();
  add_solve(app, solve);
  add_multiply(app, multiply);
  add_command(app, "bench", "Time every format and kernel on a matrix", "0 done, 1 a product was wrong", bench);
  app.require_subcommand(0, 1);
  app.allow_extras();

  const auto chosen = [&] { return app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name(); };
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return Help{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return Help{fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    throw InvalidArgument(fmt::format("{} (see krylith {} --help)", error.what(), chosen()));
  }
  constexpr std::string_view advice = "try krylith solve MATRIX [RHS], or see krylith --help";
  if (const auto unknown = app.remaining(); !unknown.empty()) {
    throw InvalidArgument(fmt::format("there is no command '{}'; {}", unknown.front(), advice));
  }
  if (chosen().empty()) throw InvalidArgument(fmt::format("no command was given; {}", advice));
  if (chosen() == "multiply") return multiply;
  if (chosen() == "bench") return bench;
  settle_amg(solve);
  solve.options.mixed_precision = solve.precision == "mixed";
  solve.options.history = !solve.history.empty();
  solve.options.pack = solve.format == "auto";
  if (solve.null_space == "constant") {
    solve.options.null_space = NullSpace::constant();
    solve.null_space.clear();
  }
  return solve;
}

bool asks_for_json(int argc, const char* const* argv) {
  return std::any_of(argv, argv + argc, [](std::string_view argument) { return argument == "--json"; });
}

}  // namespace krylith::cli
