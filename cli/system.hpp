#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "interrupt.hpp"
#include "krylith/amg.hpp"
#include "krylith/csr.hpp"
#include "krylith/dense.hpp"
#include "krylith/io.hpp"
#include "matrix.hpp"
#include "stopwatch.hpp"

namespace krylith::cli {

template <Scalar T>
struct System {
  Csr<T> A;  ///< this rank's rows, like the vectors
  Dense<T> b;
  Dense<T> guess;
  SolveOptions options;  ///< the flags', with what their files hold
  RightHandSide source_of_b;
  double read_seconds = 0;
};

/// The files of a system, opened before the scalar type is chosen, since that depends on what they hold.
class SystemFiles {
 public:
  explicit SystemFiles(const SolveArguments& arguments);

  bool is_complex() const;

  const MatrixSource& matrix() const { return matrix_; }

  /// Without a file for it, b is the one stored with A, or else A times the known solution. Nothing, if T is real and
  /// a complex b turns up behind A: `is_complex` then says so.
  template <Scalar T>
  std::optional<System<T>> read(const Executor& exec);

 private:
  /// This rank's `rows` of a file that the first has open.
  template <Scalar T>
  Dense<T> read_vectors(const std::optional<InputFile>& file, const std::string& path, std::string_view role,
                        std::int64_t rows, const Executor& exec) const;

  /// On the first rank, if there are any and they are of use.
  std::optional<Dense<double>> read_nodes(const Executor& exec) const;
  AmgOptions read_amg_options(const Executor& exec, std::int64_t rows, const std::optional<Dense<double>>& nodes) const;

  const SolveArguments& arguments_;
  MatrixSource matrix_;
  std::optional<InputFile> rhs_;
  std::optional<InputFile> guess_;
  std::optional<InputFile> null_space_;
  std::optional<InputFile> near_null_space_;
  std::optional<InputFile> coordinates_;
};

/// The files that a system is read from.
std::vector<std::string> inputs_of(const SolveArguments& arguments);

/// Says where b came from, unless the command named it.
void note_source_of_b(RightHandSide source, const SolveArguments& arguments);

/// Values too small for float are read as zero, and a b with no others would be solved by x = 0 without a word.
template <Scalar T>
std::optional<std::string> warning_of_vanished_b(const Dense<T>& b);

/// Reads the system in the scalar type that it calls for, and returns run(system, its MatrixSource).
template <class Report, class Run>
Report with_system(const SolveArguments& arguments, const Run& run) {
  const Executor exec = choose_executor(arguments);
  Stopwatch stopwatch(exec);
  SystemFiles files(arguments);
  const auto read_and_run = [&]<class T>(std::type_identity<T>) -> std::optional<Report> {
    std::optional<System<T>> system = files.read<T>(exec);
    if (!system) return std::nullopt;
    system->read_seconds = stopwatch.lap();
    defer_interrupt();
    note_source_of_b(system->source_of_b, arguments);
    return run(*system, files.matrix());
  };
  for (;;) {
    if (std::optional<Report> report = with_scalar(arguments, files.is_complex(), read_and_run))
      return *std::move(report);
  }
}

/// |x - x*| / |x*| on the first rank, for the known solution x*. x's part in a null space is arbitrary, and is taken to
/// be x*'s.
template <Scalar T>
double solution_error(const System<T>& system, const Dense<T>& x);

}  // namespace krylith::cli
