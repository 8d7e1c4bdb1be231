#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "krylith/error.hpp"
#include "krylith/format.hpp"
#include "krylith/gallery.hpp"
#include "krylith/solver.hpp"
#include "named_options.hpp"
#include "option_kinds.hpp"
#include "ranks.hpp"

namespace krylith::cli {
namespace {

constexpr int max_threads = 1024;

void add_options(CLI::App& command, SolveArguments& arguments) {
  command.add_option("--set", "Set any option that krylith options lists. It may be repeated, and overrides a flag")
      ->type_name("NAME=VALUE")
      ->take_all()
      ->each([&arguments](const std::string& setting) {
        const std::size_t sign = setting.find('=');
        if (sign == std::string::npos) throw CLI::ValidationError(fmt::format("'{}' is not NAME=VALUE", setting));
        arguments.settings[setting.substr(0, sign)] = setting.substr(sign + 1);
      });
  for (const std::string name :
       {"solver", "preconditioner", "rtol", "atol", "max_iterations", "time_limit", "restart", "shadow_vectors",
        "factor.drop_tolerance", "factor.fill_limit", "factor.pivot_threshold", "factor.ordering"}) {
    std::string flag = "--" + name.substr(name.rfind('.') + 1);
    std::ranges::replace(flag, '_', '-');
    add_shorthand(command, flag, arguments.options, name);
  }
  add_switch_off(command, "--no-direct", arguments.options, "allow_direct");
  add_switch_off(command, "--no-equilibration", arguments.options, "factor.equilibration");
  add_switch_off(command, "--no-matching", arguments.options, "factor.matching");
}

void add_amg(CLI::App& command, SolveArguments& arguments) {
  add_count(command, "--block-size", arguments.block_size,
            "For amg and block-jacobi: the unknowns of each node (detected)", 1);
  add_file(command, "--near-null-space", arguments.near_null_space, "For amg: vectors that A nearly annihilates")
      ->excludes(add_file(command, "--coordinates", arguments.coordinates,
                          "For amg: the nodes' positions, whose rigid-body modes are those vectors"));
}

/// What `solve` and `compare` share.
void add_system(CLI::App& command, SolveArguments& arguments) {
  add_file(command, "RHS", arguments.rhs, "A column for each system. Without it, the one in MATRIX, or else b = A x*");
  add_file(command, "--null-space", arguments.null_space, "For a singular A: remove this space from b and x")
      ->type_name("constant|FILE");
  add_options(command, arguments);
  add_amg(command, arguments);
}

void apply_settings(SolveArguments& arguments) try {
  for (const auto& [name, value] : arguments.settings) set_checked(arguments.options, name, value);
} catch (const InvalidArgument& error) {
  throw InvalidArgument(fmt::format("--set: {}", error.what()));
}

void settle_block_size(SolveArguments& arguments) {
  const bool is_for_blocks = arguments.options.preconditioner == "block-jacobi";
  const bool has_vectors = !arguments.near_null_space.empty() || !arguments.coordinates.empty();
  if (!arguments.may_use_amg() && (has_vectors || (arguments.block_size > 0 && !is_for_blocks))) {
    throw InvalidArgument(
        "--near-null-space and --coordinates need --preconditioner amg or auto, and --block-size those or "
        "block-jacobi");
  }
  const std::string name = is_for_blocks ? "block_jacobi.block_size" : "amg.block_size";
  if (!arguments.settings.contains(name)) set_checked(arguments.options, name, std::to_string(arguments.block_size));
}

/// Brings the options and the command's own flags into agreement. --set has the last word.
void settle(SolveArguments& arguments) {
  SolveOptions& options = arguments.options;
  const bool needs_history = !arguments.history.empty() || !arguments.report.empty();
  options.history = needs_history;
  options.mixed_precision = arguments.precision == "mixed";
  options.pack = arguments.format == "auto";
  options.mirror = arguments.mirror;
  if (arguments.null_space == "constant") {
    options.null_space = NullSpace::constant();
    arguments.null_space.clear();
  }
  apply_settings(arguments);
  settle_block_size(arguments);

  // A is mirrored as it is read, since a generated b and the report are those of the whole matrix.
  arguments.mirror = std::exchange(options.mirror, Mirror::none);
  if (arguments.precision != "float") arguments.precision = options.mixed_precision ? "mixed" : "double";
  if (needs_history && !options.history)
    throw InvalidArgument("--history and --report need the history that --set turns off; drop one");
  if (!arguments.null_space.empty() && arguments.settings.contains("null_space"))
    throw InvalidArgument("the null space is given twice, by --null-space and by --set; drop one");
  const bool is_plain_csr =
      (arguments.format == "auto" || arguments.format == "csr") && arguments.kernel == Kernel::automatic;
  if (ranks::have_started() && !is_plain_csr)
    throw InvalidArgument("with --distributed each rank chooses its storage; drop --kernel, and any --format but csr");
}

void add_storage(CLI::App& command, MatrixArguments& arguments) {
  std::vector<std::string> storages = names_of(formats());
  storages.insert(storages.begin(), "auto");
  storages.emplace_back("packed");
  add_choice(command, "--format", storages, arguments.format);
  add_choice(command, "--kernel", names_of(kernels()))->each([&](const std::string& name) {
    arguments.kernel = *named(kernels(), name);
  });
  command.callback([&] {
    if (arguments.format == "auto" || arguments.format == "csr" || arguments.kernel == Kernel::automatic) return;
    throw CLI::ValidationError(fmt::format("--kernel is for csr, but --format is {}; drop one", arguments.format));
  });
}

void add_reading(CLI::App& command, ReadOptions& options) {
  command.add_option("--variable", options.variable, "The matrix, in a MATLAB or Octave file")->type_name("NAME");
  command.add_option("--rhs-variable", options.rhs_variable, "The right-hand side, in such a file")->type_name("NAME");
  add_choice(command, "--layout", {"auto", "table", "triplets", "edges"}, options.layout);
  add_choice(command, "--index-base", {"0", "1"})->each([&](const std::string& base) {
    set_option(options, "index_base", base);
  });
  add_choice(command, "--petsc-scalar",
             {"auto", "float16", "float32", "float64", "float128", "complex64", "complex128", "complex256"},
             options.petsc_scalar);
  for (const char* const flag : {"--variable", "--rhs-variable", "--layout", "--index-base", "--petsc-scalar"})
    command.get_option(flag)->group("What a file holds");
}

void add_limits(CLI::App& command, ReadOptions& limits) {
  const auto add = [&](const std::string& flag, std::int64_t& limit, std::string_view what) {
    add_count(command, flag, limit, fmt::format("Refuse a file with more {} ({})", what, limit), 1);
    command.get_option(flag)->group("Limits on files");
  };
  add("--max-order", limits.max_order, "rows or columns");
  add("--max-line-length", limits.max_line_length, "bytes on a line");
  add("--max-decompressed-bytes", limits.max_decompressed_bytes, "bytes once decompressed");
}

void add_json(CLI::App& command) {
  command.add_flag("--json")->description("Print one JSON object")->disable_flag_override();
}

/// What --help says of a command.
struct Synopsis {
  std::string name;
  std::string purpose;
  std::string_view statuses;  ///< those below 2
  std::vector<std::string_view> examples;
};

std::string examples_text(const std::vector<std::string_view>& examples) {
  return fmt::format("Examples:\n  krylith {}\n", fmt::join(examples, "\n  krylith "));
}

CLI::App& add_command(CLI::App& app, const Synopsis& synopsis, MatrixArguments& arguments) {
  const std::string& name = synopsis.name;
  CLI::App& command = *app.add_subcommand(name, synopsis.purpose);
  add_file(command, name == "convert" ? "IN" : "MATRIX", arguments.matrix,
           "A .mtx, .rb, .npz, .mat, text, PETSc or hypre file, - for standard input, or gallery:NAME:SIZE")
      ->required();
  if (name != "convert")
    command.add_option("--device", arguments.device, "auto, cpu, cuda, cuda:N, reference")->type_name("NAME");
  add_count(command, "--threads", arguments.threads, "The number of CPU threads (OpenMP's choice)", 1, max_threads);
  std::vector<std::string> precisions = {"double", "float"};
  if (name == "solve" || name == "compare") precisions.emplace_back("mixed");
  add_choice(command, "--precision", precisions, arguments.precision);
  const std::vector mirrors = {Mirror::symmetric, Mirror::hermitian};
  add_choice(command, "--mirror", names_of(mirrors))
      ->description("symmetric or hermitian: the file holds one triangle of such a matrix")
      ->each([&arguments, mirrors](const std::string& kind) { arguments.mirror = *named(mirrors, kind); });
  add_json(command);
  command.add_flag("--quiet", arguments.quiet, "Print no summary, notes, warnings or progress");
  if (name != "convert" && name != "multiply")
    add_file(command, "--report", arguments.report, "Write a self-contained HTML page with plots");
  add_reading(command, arguments.reading);
  add_limits(command, arguments.reading);
  command.footer(
      fmt::format("{}\nThe gallery: {}.\n"
                  "Exit status: {}, 2 bad usage or input,\n"
                  "3 out of memory, a failed write or a device error, 130 interrupted.",
                  examples_text(synopsis.examples), fmt::join(gallery_names(), ", "), synopsis.statuses));
  return command;
}

void add_ranks(CLI::App& command, SolveOptions& options) {
  CLI::Option* distributed =
      command.add_flag("--distributed")->description("Under mpirun, split the rows over the ranks");
  distributed->each([](const std::string& /*value*/) {
    if (!ranks::have_started()) throw CLI::ValidationError("it takes no value");  // `main` looks for the bare flag
  });
  add_shorthand(command, "--overlap", options, "schwarz.overlap")->needs(distributed);
  add_shorthand(command, "--aggregates", options, "schwarz.aggregates")->needs(distributed);
}

void add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App& command = add_command(app,
                                  {"solve",
                                   "Solve Ax = b",
                                   "0 converged, 1 not converged",
                                   {"solve A.mtx b.txt -o x.npy", "solve bcsstk16.tar.gz --report solve.html",
                                    "solve gallery:convection7:50 --solver gmres --preconditioner ilu0 --rtol 1e-10",
                                    "solve A.mtx --preconditioner amg --set amg.strength=0.5"}},
                                  arguments);
  add_system(command, arguments);
  add_file(command, "--guess", arguments.guess, "Start from this x, and not from zero");
  add_file(command, "-o,--output", arguments.output, "Write x, as .mtx, .npy or text, even if it hasn't converged");
  add_file(command, "--history", arguments.history, "Write the residual at each iteration, as CSV");
  add_storage(command, arguments);
  add_count(command, "--repeat", arguments.repeat, "Set up and solve so many times; report the median times", 1);
  add_ranks(command, arguments.options);
}

void add_compare(CLI::App& app, CompareArguments& arguments) {
  CLI::App& command =
      add_command(app,
                  {"compare",
                   "Rank methods and preconditioners by their time to solution",
                   "0 one converged, 1 none did",
                   {"compare A.mtx b.txt --report compare.html", "compare A.npz --solver gmres --time-limit 60"}},
                  arguments);
  arguments.options.time_limit = CompareOptions().time_limit;
  add_system(command, arguments);
  command.get_option("--time-limit")
      ->description(fmt::format("The seconds for each pair, with its set-up ({})", arguments.options.time_limit));
  command.add_option("--patience", arguments.patience, "Stop a pair at so many times the fastest one's time (10)")
      ->check(accept("a number, 1 or more", [](const std::string& text) { return to_number(text) >= 1; }));
}

void add_multiply(CLI::App& app, MultiplyArguments& arguments) {
  CLI::App& command = add_command(
      app,
      {"multiply", "Compute Y = A X", "0 done", {"multiply A.mtx x.txt", "multiply A.npz X.npy --transpose -o Y.npy"}},
      arguments);
  add_file(command, "X", arguments.x, "One column or several, as .mtx, .npy or text")->required();
  add_file(command, "-o,--output", arguments.output, "Write Y as .mtx, .npy or text, and not to standard output");
  const auto add_op = [&](const std::string& flag, Op op, const std::string& help) {
    return command.add_flag_callback(flag, [&arguments, op] { arguments.op = op; }, help);
  };
  add_op("--transpose", Op::transpose, "Multiply by A's transpose")
      ->excludes(add_op("--conjugate-transpose", Op::conjugate_transpose, "Multiply by its conjugate transpose"));
  add_storage(command, arguments);
}

void add_convert(CLI::App& app, ConvertArguments& arguments) {
  CLI::App& command =
      add_command(app,
                  {"convert",
                   "Convert a matrix or a vector to another file format",
                   "0 done",
                   {"convert A.mtx.gz A.npz", "convert illc1033.rra A.mtx --rhs b.npy", "convert b.csv b.npy"}},
                  arguments);
  add_file(command, "OUT", arguments.output, "A .mtx, .npz, .npy, .mat, .txt, .csv or .tsv file, perhaps .gz, or -")
      ->required();
  add_file(command, "--rhs", arguments.rhs, "Also write the right-hand side that is stored in IN");
}

/// For the first of the words that no command or flag took.
std::string suggestion_for(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::App* each : command.get_subcommands(nullptr)) names.push_back(each->get_name());
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::vector<std::string> unknown = command.remaining();
  return unknown.empty() ? "" : suggestion(unknown.front().substr(0, unknown.front().find('=')), names);
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  SolveArguments solve;
  InfoArguments info;
  CompareArguments compare;
  ConvertArguments convert;
  MultiplyArguments multiply;
  BenchArguments bench;
  CLI::App app("Sparse linear solvers for the GPU and the CPU", "krylith");
  app.option_defaults()->take_last();
  app.set_version_flag("--version", "krylith " KRYLITH_VERSION);
  add_json(app);
  add_solve(app, solve);
  add_command(app,
              {"info",
               "Describe a matrix, and say how it would be stored and solved",
               "0 done",
               {"info A.mtx", "info bcsstk16.tar.gz --report info.html"}},
              info);
  add_compare(app, compare);
  add_convert(app, convert);
  add_multiply(app, multiply);
  add_command(app,
              {"bench",
               "Time every format and kernel on a matrix",
               "0 done, 1 a product was wrong",
               {"bench A.mtx", "bench gallery:diffusion7:64 --report bench.html"}},
              bench);
  add_json(*app.add_subcommand("options", "List the options that --set takes, with their ranges and defaults"));
  app.footer(examples_text(
      {"info A.mtx", "solve A.mtx b.txt -o x.txt", "compare A.mtx --report compare.html", "solve --help"}));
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
    throw InvalidArgument(fmt::format("{}{} (see krylith {} --help)", error.what(),
                                      chosen().empty() ? "" : suggestion_for(*app.get_subcommands()[0]), chosen()));
  }
  constexpr std::string_view advice = "(try krylith solve MATRIX [RHS], or see krylith --help)";
  if (const auto unknown = app.remaining(); !unknown.empty())
    throw InvalidArgument(fmt::format("there is no command '{}'{} {}", unknown.front(), suggestion_for(app), advice));
  if (chosen().empty()) throw InvalidArgument(fmt::format("no command was given {}", advice));
  if (chosen() == "options") return ListOptions();
  if (chosen() == "info") return info;
  if (convert.output == "/dev/stdout") convert.output = "-";
  if (chosen() == "convert") return convert;
  if (chosen() == "multiply") return multiply;
  if (chosen() == "bench") return bench;
  settle(chosen() == "solve" ? solve : compare);
  return chosen() == "solve" ? Command(solve) : Command(compare);
}

bool has_flag(std::string_view flag, int argc, const char* const* argv) {
  return std::find(argv, argv + argc, flag) != argv + argc;
}

}  // namespace krylith::cli
