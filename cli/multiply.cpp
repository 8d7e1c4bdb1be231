#include "multiply.hpp"

#include <fmt/core.h>

#include "interrupt.hpp"
#include "matrix.hpp"
#include "paths.hpp"
#include "stopwatch.hpp"

namespace krylith::cli {
namespace {

template <Scalar T>
MultiplyReport multiply(const Csr<T>& matrix, const Dense<T>& x, Stopwatch& stopwatch,
                        const MultiplyArguments& arguments, bool json) {
  const bool transposed = arguments.op != Op::none;
  if (const std::int64_t needed = transposed ? matrix.rows() : matrix.cols(); x.rows() != needed) {
    throw InvalidArgument(fmt::format("{} is {} x {}, but must have {} rows, as {} is {} x {}{}", arguments.x, x.rows(),
                                      x.cols(), needed, arguments.matrix, matrix.rows(), matrix.cols(),
                                      transposed ? " and is transposed" : ""));
  }
  const double read_seconds = stopwatch.lap();
  const auto [A, kernel, packing] = store(!transposed                     ? matrix
                                          : arguments.op == Op::transpose ? transpose(matrix)
                                                                          : conjugate_transpose(matrix),
                                          arguments);
  const auto y = Dense<T>::uninitialized(A.executor(), A.rows(), x.cols());
  A.apply(x, y);
  MultiplyReport report{
      subject_of(matrix, arguments), A.name(), kernel, packing, y.rows(), y.cols(), read_seconds, stopwatch.lap()};

  if (!arguments.output.empty()) {
    defer_interrupt();  // so that no half-written file is left behind
    write_dense(arguments.output, y);
  } else if (json) {
    const std::vector<T> entries = y.to_vector();
    report.y.emplace(entries.begin(), entries.end());
  } else {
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
  const InputFile x(arguments.x);
  return with_scalar(arguments, matrix.is_complex() || x.is_complex(), [&]<class T>(std::type_identity<T>) {
    const Csr<T> A = moved_to(exec, matrix.read_on_host<T>(exec));
    return multiply(A, x.read_dense<T>(exec), stopwatch, arguments, json);
  });
}

}  // namespace krylith::cli
