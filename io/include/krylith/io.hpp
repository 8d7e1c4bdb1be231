#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "krylith/csr.hpp"
#include "krylith/dense.hpp"
#include "krylith/error.hpp"

// A file to be read may be compressed or in an archive, and the path "-" is standard input. Wrong content throws a
// FileError that names the file, the line and the cause.
//
// A file is written compressed, with a checksum, if its name ends in .gz, .bz2, .xz, .zst or .lz4, and "-" is standard
// output. A path that can't be opened throws FileError. A write that fails later throws WriteError, and leaves an
// earlier file whole.

namespace krylith {

/// Where a read or a write stands.
struct FileProgress {
  std::int64_t bytes = 0;
  std::optional<double> fraction = std::nullopt;  ///< none for a pipe that is read
};

/// A file that passes one of the limits is refused as soon as the excess is read.
struct ReadOptions {
  /// In bytes.
  std::int64_t max_line_length = std::int64_t{1} << 28;

  /// The most rows, and the most columns.
  std::int64_t max_order = 1'000'000'000;

  std::int64_t max_decompressed_bytes = 1'000'000'000'000;

  /// Called now and then, by one of the threads at work at a time. Returns true to go on, or false to throw Cancelled.
  std::function<bool(const FileProgress&)> progress = nullptr;

  /// The PetscScalar of the build that wrote a PETSc file: "float16", "float32", "float64", "float128", "complex64",
  /// "complex128" or "complex256". With "auto" it is inferred, and a file that leaves it in doubt is refused.
  std::string petsc_scalar = "auto";

  /// In a MATLAB or Octave file, such as "K" or "Problem.A". Needed only if several could be meant.
  std::string variable = {};
  std::string rhs_variable = {};

  /// What the lines of plain text are: a "table"'s rows, "triplets", or a graph's "edges". With "auto" a matrix's are
  /// inferred, and a file that leaves it in doubt is refused.
  std::string layout = "auto";

  /// Of triplets, edges and Matrix Market. For the first two it is 0 by default if any index is.
  std::optional<std::int64_t> index_base = std::nullopt;

  /// Whether to read one triangle as it is, from a file that has a line of sizes and doesn't state its symmetry.
  bool may_be_triangle = false;
};

/// Sets a member that is a number or a text by its name. Throws InvalidArgument.
void set_option(ReadOptions& options, std::string_view name, std::string_view value);

struct WriteOptions {
  /// As for reading. A cancelled write leaves an earlier file whole.
  std::function<bool(const FileProgress&)> progress = nullptr;
};

/// A file that has been opened but not yet parsed, for callers who choose the scalar type by what it holds.
/// A second read opens it again, so a pipe can be read only once. Use it from one thread at a time.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path, ReadOptions options = {});

  /// Such as "Matrix Market".
  const std::string& format() const;

  /// The opening comments or the title, up to 64 KiB. They may be any bytes.
  const std::string& comments() const;

  /// The one that is read from a MATLAB or Octave file. Otherwise empty.
  const std::string& variable() const;

  bool is_complex() const;

  /// Whether it stores every value, and not a list of entries.
  bool is_dense() const;

  struct Size {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
  };

  /// As its header states. Plain text has none.
  std::optional<Size> size() const;

  /// These parse on the executor's threads, or for a GPU on all of the CPU's.
  template <Scalar T, Index I = std::int32_t>
  Csr<T, I> read_matrix(const Executor& exec) const;

  template <Scalar T>
  Dense<T> read_dense(const Executor& exec) const;

  /// The one that is stored with the matrix, if any. Asking before the matrix has been read counts as a read.
  std::optional<InputFile> right_hand_side() const;

  /// For a file that is given as b: the right-hand side among a MATLAB or Octave file's variables, or else itself.
  InputFile as_right_hand_side() const;

  /// Whether it is plain text that `read_dense` takes for a table, though it may list a matrix's entries.
  bool could_be_triplets(const Executor& exec) const;

 private:
  class Impl;
  explicit InputFile(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

/// Any format of docs/files.md, with any symmetry expanded.
template <Scalar T, Index I = std::int32_t>
Csr<T, I> read_matrix(const std::filesystem::path& path, const Executor& exec, const ReadOptions& options = {}) {
  return InputFile(path, options).read_matrix<T, I>(exec);
}

/// Likewise. Plain text is taken for a table, and of several variables the right-hand side is, unless one is named.
template <Scalar T>
Dense<T> read_dense(const std::filesystem::path& path, const Executor& exec, const ReadOptions& options = {}) {
  const InputFile file(path, options);
  return (options.variable.empty() ? file.as_right_hand_side() : file).read_dense<T>(exec);
}

/// Exactly, and by the path's extension: as .npz or .mat, densely as .npy, .txt, .csv or .tsv, or else as Matrix
/// Market.
template <Scalar T, Index I>
void write_matrix(const std::filesystem::path& path, const Csr<T, I>& A, const WriteOptions& options = {});

/// Exactly, and by the path's extension: as .mtx, .npy, .npz or .mat, or else as plain text.
template <Scalar T>
void write_dense(const std::filesystem::path& path, const Dense<T>& x, const WriteOptions& options = {});

/// Your own text, with the same care for an earlier file.
void write_text(const std::filesystem::path& path, std::string_view text);

/// Throws the FileError that opening `path` for a write would, so that it can be reported before a long computation.
/// Changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace krylith
