#pragma once

#include <complex>
#include <optional>
#include <string>
#include <type_traits>

#include "arguments.hpp"
#include "krylith/format.hpp"
#include "krylith/io.hpp"
#include "krylith/packed.hpp"
#include "progress.hpp"
#include "ranks.hpp"
#include "subject.hpp"

// From MatrixArguments to a matrix.

namespace krylith::cli {

/// The executor that --device and --threads name.
Executor choose_executor(const MatrixArguments& arguments);

/// A file of vectors, with the limits that the flags set, and with its progress shown.
InputFile open_file(const std::string& path, const MatrixArguments& arguments);

/// These show a write's progress, and let Ctrl-C cancel it if `may_cancel`.
WriteOptions writing(const std::string& path, bool may_cancel);

void check_height(const std::string& path, InputFile::Size size, std::int64_t rows, const std::string& needs);

/// The file's columns, which must have `rows` rows. But one row of so many values is a vector, as MATLAB and
/// spreadsheets save some. `needs` completes the message "PATH is 2 x 1, but ...".
template <Scalar T>
Dense<T> read_columns(const InputFile& file, const std::string& path, std::int64_t rows, const std::string& needs,
                      const Executor& host) {
  // Before the read where possible, since a sparse file may stand for very many values.
  if (const auto stated = file.size()) check_height(path, *stated, rows, needs);
  const Dense<T> read = file.read_dense<T>(host);
  check_height(path, {read.rows(), read.cols()}, rows, needs);
  return read.rows() == rows ? read : read.transposed().to(host);
}

/// `exec`, or the CPU if that is a GPU.
inline Executor host_for(const Executor& exec, const MatrixArguments& arguments) {
  return exec.is_gpu() ? ranks::cpu_executor(arguments.threads) : exec;
}

/// MATRIX, opened before the scalar type is chosen, since that depends on what it holds.
class MatrixSource {
 public:
  explicit MatrixSource(const MatrixArguments& arguments);

  /// None for the gallery, and on any rank but the first.
  const std::optional<InputFile>& file() const { return file_; }

  /// Once the matrix has been read. One that can't be opened counts too.
  bool has_right_hand_side() const;

  bool is_complex() const;

  /// This rank's rows: on `exec`, or on the CPU if that is a GPU.
  template <Scalar T>
  Csr<T> read_on_host(const Executor& exec) const;

  /// For the matrix that was read. It is surveyed if `--report` asks for a page.
  template <Scalar T>
  Subject subject(const Csr<T>& A) const;

  /// The positions of its nodes, if it is the gallery's elasticity.
  std::optional<Dense<double>> coordinates(const Executor& exec) const;

 private:
  const MatrixArguments& arguments_;
  std::optional<InputFile> file_;
};

template <class Matrix>
Matrix moved_to(const Executor& exec, const Matrix& on_host) {
  return exec.is_gpu() ? on_host.to(exec) : on_host;
}

/// Calls run(std::type_identity<T>()) for the scalar T that --precision and the files call for.
template <class Run>
auto with_scalar(const MatrixArguments& arguments, bool complex, const Run& run) {
  if (arguments.precision == "float") {
    return complex ? run(std::type_identity<std::complex<float>>()) : run(std::type_identity<float>());
  }
  return complex ? run(std::type_identity<std::complex<double>>()) : run(std::type_identity<double>());
}

template <Scalar T>
struct Stored {
  Operator<T> A;
  std::string kernel;
  std::string packing = {};  ///< the description of a packed matrix
};

/// As --format and --kernel ask.
template <Scalar T>
Stored<T> store(const Csr<T>& A, const MatrixArguments& arguments) {
  const bool by_eigen = A.executor() == Executor::reference();
  if (arguments.format == "packed") {
    const Packed<T> packed = pack(A);
    return {packed, "default", packed.describe()};
  }
  const Format format = named(formats(), arguments.format).value_or(Format::csr);
  if (format != Format::csr) return {to_format(A, format), by_eigen ? "eigen" : "default"};
  const Csr<T> chosen = A.with_kernel(arguments.kernel);
  return {ranks::join(chosen), std::string(by_eigen ? "eigen" : to_string(chosen.kernel()))};
}

}  // namespace krylith::cli
