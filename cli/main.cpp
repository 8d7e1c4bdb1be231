#include <csignal>
#include <exception>
#include <new>
#include <string>
#include <variant>
#include <vector>

#include "arguments.hpp"
#include "bench.hpp"
#include "console.hpp"
#include "exit_status.hpp"
#include "interrupt.hpp"
#include "krylith/error.hpp"
#include "multiply.hpp"
#include "report.hpp"
#include "solve.hpp"

namespace krylith::cli {
namespace {

/// How the command ends. With --json, standard output is written only from here, so it is one object whatever happens.
struct Ending {
  std::string output;
  std::vector<std::string> notes = {};
  ExitStatus status = ExitStatus::done;
};

Ending run(const Help& help, bool json) { return {json ? to_json("help", help.text) : help.text}; }

Ending run(const SolveArguments& arguments, bool json) {
  const SolveReport report = run_solve(arguments);
  Ending ending{json ? to_json(report) : arguments.quiet ? "" : to_text(report)};
  if (!arguments.quiet) {
    for (const std::string& warning : report.result.warnings()) ending.notes.push_back("warning: " + warning);
  }
  if (const std::string failure = report.failure(); !failure.empty()) {
    ending.notes.push_back(failure);
    ending.status = report.interrupted ? ExitStatus::interrupted : ExitStatus::no_answer;
  }
  return ending;
}

Ending run(const MultiplyArguments& arguments, bool json) {
  const MultiplyReport report = run_multiply(arguments, json);
  const bool printed_y = arguments.output.empty();
  return {json ? to_json(report) : arguments.quiet || printed_y ? "" : to_text(report)};
}

Ending run(const BenchArguments& arguments, bool json) {
  const BenchReport report = run_bench(arguments);
  const std::string output = json ? to_json(report) : to_text(report);
  return report.benchmark.passed() ? Ending{output} : Ending{output, {report.failure()}, ExitStatus::no_answer};
}

Ending run(int argc, const char* const* argv) {
  const bool json = asks_for_json(argc, argv);
  const auto fail = [&](ExitStatus status, const std::string& message) {
    return Ending{json ? to_json("error", message) : "", {message}, status};
  };
  exit_on_interrupt(json ? to_json("error", "interrupted before there was a result") : "");
  try {
    return std::visit([&](const auto& command) { return run(command, json); }, parse_arguments(argc, argv));
  } catch (const InvalidArgument& error) {
    return fail(ExitStatus::bad_input, error.what());
  } catch (const FileError& error) {
    return fail(ExitStatus::bad_input, error.what());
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
