#include "commands/multiply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "console.hpp"
#include "finite.hpp"
#include "matrix.hpp"
#include "paths.hpp"
#include "stopwatch.hpp"

namespace krylith::cli {
namespace {

template <Scalar T>
MultiplyReport multiply(const MatrixSource& source, const InputFile& file, const Executor& exec, Stopwatch& stopwatch,
                        const MultiplyArguments& arguments, bool json) {
  const bool transposed = arguments.op != Op::none;
  const Csr<T> matrix = moved_to(exec, source.read_on_host<T>(exec));
  const std::int64_t needed = transposed ? matrix.rows() : matrix.cols();
  const std::string needs = fmt::format("must have {} rows, as {} is {} x {}{}", needed, arguments.matrix,
                                        matrix.rows(), matrix.cols(), transposed ? " and is transposed" : "");
  const Dense<T> x = moved_to(exec, read_columns<T>(file, arguments.x, needed, needs, host_for(exec, arguments)));
  const double read_seconds = stopwatch.lap();
  const auto [A, kernel, packing] = store(!transposed                     ? matrix
                                          : arguments.op == Op::transpose ? transpose(matrix)
                                                                          : conjugate_transpose(matrix),
                                          arguments);
  const auto y = Dense<T>::uninitialized(A.executor(), A.rows(), x.cols());
  A.apply(x, y);
  MultiplyReport report{source.subject(matrix), A.name(),       kernel, packing, y.rows(), y.cols(),
                        read_seconds,           stopwatch.lap()};

  const bool is_in_report = json && arguments.output.empty();
  if (is_in_report || !arguments.quiet) {
    const std::vector<T> entries = y.to_vector();
    if (!arguments.quiet && !std::ranges::all_of(entries, is_finite<T>))
      note("Y overflowed, and holds infinities or NaNs");
    if (is_in_report) report.y.emplace(entries.begin(), entries.end());
  }
  if (!arguments.output.empty()) {
    write_dense(arguments.output, y, writing(arguments.output, /*may_cancel=*/true));
  } else if (!json) {
    progress::clear();
    write_dense("-", y);
  }
  return report;
}

}  // namespace

MultiplyReport run_multiply(const MultiplyArguments& arguments, bool json) {
  check_inputs({arguments.matrix, arguments.x});
  check_output("-o", arguments.output, {arguments.matrix, arguments.x});
  const Executor exec = choose_executor(arguments);

  Stopwatch stopwatch(exec);
  const MatrixSource matrix(arguments);
  const InputFile x = open_file(arguments.x, arguments);
  return with_scalar(arguments, matrix.is_complex() || x.is_complex(), [&]<class T>(std::type_identity<T>) {
    return multiply<T>(matrix, x, exec, stopwatch, arguments, json);
  });
}

}  // namespace krylith::cli
