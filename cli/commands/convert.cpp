#include "commands/convert.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "matrix.hpp"
#include "paths.hpp"
#include "stopwatch.hpp"
#include "wording.hpp"

namespace krylith::cli {
namespace {

/// The library has a format for any name, but here the name is all that says what is wanted. A pipe or a device
/// needs no extension.
void check_extension(const std::string& path) {
  const std::vector<std::string> known = {".mtx", ".mm", ".npz", ".npy", ".mat", ".txt", ".csv", ".tsv"};
  const std::string extension = format_extension(path);
  if (std::ranges::count(known, extension) > 0 || is_pipe_or_device(path)) return;
  throw InvalidArgument(fmt::format("can't tell a format from the name {}; end it with one of {}{}", path,
                                    fmt::join(known, ", "), suggestion(extension, known)));
}

template <Scalar T>
ConvertReport convert(const MatrixSource& source, Stopwatch& stopwatch, const Executor& exec,
                      const ConvertArguments& arguments) {
  const std::optional<InputFile>& file = source.file();
  const auto report_on = [&](std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
    ConvertReport report{arguments.matrix, file ? file->format() : "", arguments.output, rows, cols, nnz, is_complex<T>,
                         stopwatch.lap()};
    report.leaves_right_hand_side = source.has_right_hand_side() && arguments.rhs.empty();
    if (!arguments.rhs.empty() && !(file && file->right_hand_side()))
      throw InvalidArgument(fmt::format("no right-hand side is stored in {}; drop --rhs", arguments.matrix));
    return report;
  };
  if (file && file->is_dense() && arguments.mirror == Mirror::none) {
    if (file->could_be_triplets(exec)) {
      throw InvalidArgument(
          fmt::format("the lines of {} could be the rows of a table, or a matrix's triplets; pass "
                      "--layout table or --layout triplets",
                      arguments.matrix));
    }
    const Dense<T> table = file->read_dense<T>(exec);
    const ConvertReport report = report_on(table.rows(), table.cols(), table.rows() * table.cols());
    write_dense(arguments.output, table, writing(arguments.output, /*may_cancel=*/true));
    return report;
  }
  const Csr<T> A = source.read_on_host<T>(exec);
  const ConvertReport report = report_on(A.rows(), A.cols(), A.nnz());
  write_matrix(arguments.output, A, writing(arguments.output, /*may_cancel=*/true));
  return report;
}

}  // namespace

ConvertReport run_convert(const ConvertArguments& arguments) {
  if (arguments.output != "-") {
    check_output("OUT", arguments.output, {arguments.matrix});
    check_extension(arguments.output);
  }
  check_output("--rhs", arguments.rhs, {arguments.matrix, arguments.output});
  const Executor exec = Executor::cpu(arguments.threads);
  Stopwatch stopwatch(exec);
  const MatrixSource source(arguments);
  ConvertReport report = with_scalar(arguments, source.is_complex(), [&]<class T>(std::type_identity<T>) {
    return convert<T>(source, stopwatch, exec, arguments);
  });
  if (!arguments.rhs.empty()) {
    const InputFile b = *source.file()->right_hand_side();
    with_scalar(arguments, b.is_complex(), [&]<class T>(std::type_identity<T>) {
      write_dense(arguments.rhs, b.read_dense<T>(exec), writing(arguments.rhs, /*may_cancel=*/true));
    });
  }
  report.write_seconds = stopwatch.lap();
  return report;
}

}  // namespace krylith::cli
