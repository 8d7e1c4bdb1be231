#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "krylith/csr.hpp"
#include "krylith/dense.hpp"
#include "krylith/error.hpp"

// A file to be read may be compressed, and the path "-" is standard input. Wrong content throws a FileError that
// names the file, the line and the cause.
//
// A file is written compressed if its name ends in .gz, .bz2, .xz or .zst, and "-" is standard output. A path that
// can't be opened throws FileError. A write that fails later throws WriteError, and leaves an earlier file whole.

namespace krylith {

/// A file that has been opened but not yet parsed, for callers who choose the scalar type by what it holds.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  bool is_complex() const;

  template <Scalar T, Index I = std::int32_t>
  Csr<T, I> read_matrix(const Executor& exec) const;

  template <Scalar T>
  Dense<T> read_dense(const Executor& exec) const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

/// A Matrix Market file, coordinate or array, with its symmetry expanded; or a dense matrix in a .npy file.
template <Scalar T, Index I = std::int32_t>
Csr<T, I> read_matrix(const std::filesystem::path& path, const Executor& exec) {
  return InputFile(path).read_matrix<T, I>(exec);
}

/// A dense or sparse Matrix Market file, a .npy file, or plain text with one row a line.
template <Scalar T>
Dense<T> read_dense(const std::filesystem::path& path, const Executor& exec) {
  return InputFile(path).read_dense<T>(exec);
}

/// As a Matrix Market coordinate file, with digits enough to round-trip.
template <Scalar T, Index I>
void write_matrix(const std::filesystem::path& path, const Csr<T, I>& A);

/// As a Matrix Market array (.mtx), a .npy file or plain text, by the path's extension.
template <Scalar T>
void write_dense(const std::filesystem::path& path, const Dense<T>& x);

/// Throws the FileError that opening `path` for a write would, so that it can be reported before a long computation.
/// Changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace krylith
