#include <csignal>
#include <exception>
#include <new>
#include <string>
#include <variant>
#include <vector>

#include "arguments.hpp"
#include "commands/bench.hpp"
#include "commands/compare.hpp"
#include "commands/convert.hpp"
#include "commands/info.hpp"
#include "commands/multiply.hpp"
#include "commands/solve.hpp"
#include "console.hpp"
#include "exit_status.hpp"
#include "interrupt.hpp"
#include "krylith/error.hpp"
#include "paths.hpp"
#include "progress.hpp"
#include "ranks.hpp"
#include "report/report_html.hpp"
#include "report/report_json.hpp"
#include "report/report_text.hpp"
#include "wording.hpp"

namespace krylith::cli {
namespace {

/// How the command ends. With --json, standard output is written only from here, so it is one object whatever happens.
struct Ending {
  std::string output;
  std::vector<std::string> notes = {};
  ExitStatus status = ExitStatus::done;
};

/// Runs a command, and shows what it did as its flags ask.
class Runner {
 public:
  Runner(bool json, std::string command_line) : json_(json), command_line_(std::move(command_line)) {}

  Ending operator()(const Help& help) const { return {json_ ? to_json("help", help.text) : help.text}; }

  Ending operator()(ListOptions /*command*/) const { return summary(list_options(), /*quiet=*/false); }

  template <class Arguments>
  Ending operator()(const Arguments& arguments) const {
    if (json_) check_apart_from_json(outputs_of(arguments));
    if (!arguments.quiet && ranks::is_first()) progress::enable();
    return run(arguments);
  }

 private:
  Ending run(const SolveArguments& arguments) const {
    const SolveReport report = run_solve(arguments);
    const Ending ending = warned(with_page(report, arguments), report.warnings, arguments.quiet);
    return failing(ending, report.failure(), report.interrupted);
  }

  Ending run(const InfoArguments& arguments) const { return with_page(run_info(arguments), arguments); }

  Ending run(const CompareArguments& arguments) const {
    const CompareReport report = run_compare(arguments);
    const Ending ending = warned(with_page(report, arguments), report.warnings(), arguments.quiet);
    return failing(ending, report.failure(), report.interrupted);
  }

  Ending run(const BenchArguments& arguments) const {
    const BenchReport report = run_bench(arguments);
    return failing(with_page(report, arguments), report.failure(), /*interrupted=*/false);
  }

  Ending run(const MultiplyArguments& arguments) const {
    return summary(run_multiply(arguments, json_), arguments.quiet || arguments.output.empty());
  }

  Ending run(const ConvertArguments& arguments) const {
    const ConvertReport report = run_convert(arguments);
    Ending ending = summary(report, arguments.quiet || arguments.output == "-");
    if (report.leaves_right_hand_side && !arguments.quiet)
      ending.notes.emplace_back("a right-hand side is stored with the matrix; to convert it too, add --rhs FILE");
    return ending;
  }

  template <class Report>
  Ending summary(const Report& report, bool quiet) const {
    return {json_ ? to_json(report) : (quiet ? "" : to_text(report))};
  }

  template <class Report>
  Ending with_page(const Report& report, const MatrixArguments& arguments) const {
    defer_interrupt_to_write(arguments.report);
    if (!arguments.report.empty() && ranks::is_first()) write_text(arguments.report, to_html(report, command_line_));
    return summary(report, arguments.quiet);
  }

  static Ending warned(Ending ending, const std::vector<std::string>& warnings, bool quiet) {
    if (quiet) return ending;
    for (const std::string& warning : warnings) ending.notes.push_back("warning: " + warning);
    return ending;
  }

  static Ending failing(Ending ending, const std::string& failure, bool interrupted) {
    if (failure.empty()) return ending;
    ending.notes.push_back(failure);
    ending.status = interrupted ? ExitStatus::interrupted : ExitStatus::no_answer;
    return ending;
  }

  bool json_;
  std::string command_line_;
};

Ending run(int argc, const char* const* argv) {
  const bool json = has_flag("--json", argc, argv);
  const auto fail = [&](ExitStatus status, const std::string& message) {
    return Ending{json ? to_json("error", message) : "", {message}, status};
  };
  exit_on_interrupt(json ? to_json("error", "interrupted before there was a result") : "");
  try {
    if (has_flag("--distributed", argc, argv)) ranks::start();
    Ending ending;
    ranks::together([&] {
      ending =
          std::visit(Runner(json, "krylith " + shell_command({argv + 1, argv + argc})), parse_arguments(argc, argv));
    });
    return ending;
  } catch (const InvalidArgument& error) {
    return fail(ExitStatus::bad_input, error.what());
  } catch (const FileError& error) {
    return fail(ExitStatus::bad_input, error.what());
  } catch (const Cancelled& error) {
    return fail(ExitStatus::interrupted, std::string("interrupted: ") + error.what());
  } catch (const std::bad_alloc&) {
    return fail(ExitStatus::system_failure, "out of memory on the host; --precision float needs less");
  } catch (const std::exception& error) {
    return fail(ExitStatus::system_failure, error.what());
  }
}

ExitStatus deliver(Ending ending) {
  defer_interrupt();
  try {
    print(ending.output);
  } catch (const WriteError& error) {
    ending.notes.emplace_back(error.what());
    ending.status = ExitStatus::system_failure;
  }
  for (const std::string& message : ending.notes) note(message);
  ranks::stop();
  return ending.status;
}

}  // namespace
}  // namespace krylith::cli

int main(int argc, char** argv) {
  // A closed pipe and a limit on file sizes are failed writes, to be reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(krylith::cli::deliver(krylith::cli::run(argc, argv)));
}
