#include "commands/bench.hpp"

#include "matrix.hpp"
#include "paths.hpp"
#include "stopwatch.hpp"

namespace krylith::cli {

BenchReport run_bench(const BenchArguments& arguments) {
  check_output("--report", arguments.report, {arguments.matrix});
  const Executor exec = choose_executor(arguments);
  Stopwatch stopwatch(exec);
  const MatrixSource source(arguments);
  return with_scalar(arguments, source.is_complex(), [&]<class T>(std::type_identity<T>) {
    const Csr<T> A = moved_to(exec, source.read_on_host<T>(exec));
    const double read_seconds = stopwatch.lap();
    progress::show("timing the formats and kernels");
    const Benchmark timings = benchmark(A);
    return BenchReport{source.subject(A), timings, read_seconds};
  });
}

}  // namespace krylith::cli
