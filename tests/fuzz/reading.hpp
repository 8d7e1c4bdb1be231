#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <stdexcept>
#include <string>
#include <string_view>

#include "krylith/io.hpp"

namespace krylith::test {

/// Nothing catches this, so the fuzzer reports it.
inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

template <class T>
bool are_finite(const std::vector<T>& values) {
  return std::ranges::all_of(values, [](T x) { return std::isfinite(std::real(x)) && std::isfinite(std::imag(x)); });
}

/// A file may be refused, but only by a FileError.
template <class Read>
void unless_refused(const Read& read) {
  try {
    read();
  } catch (const FileError& error) {
    require(*error.what() != '\0', "a refusal gives its cause");
  }
}

template <class T, class I>
void read_as(const InputFile& file) {
  const Executor exec = Executor::cpu(1);
  unless_refused([&] {
    const auto A = file.read_matrix<T, I>(exec);
    Csr<T, I>::from_arrays(A.rows(), A.cols(), A.row_offsets(), A.columns(), A.values());  // which validates them
    require(are_finite(A.values().to_vector()), "a matrix's values are finite");
    if (const auto size = file.size()) require(size->rows == A.rows() && size->cols == A.cols(), "size() is right");
  });
  unless_refused([&] { require(are_finite(file.read_dense<T>(exec).to_vector()), "a table's values are finite"); });
}

inline void read_every_way(const std::filesystem::path& path, std::size_t choice) {
  unless_refused([&] {
    // The limits keep a short input from standing for gigabytes.
    const char* const layout = choice % 7 == 0 ? "triplets" : choice % 7 == 1 ? "edges" : "auto";
    const InputFile file(path, {.max_order = 400, .max_decompressed_bytes = 1 << 20, .layout = layout});
    unless_refused([&] { file.could_be_triplets(Executor::cpu(1)); });
    if (choice % 2 == 0 && !file.is_complex()) {
      read_as<float, std::int32_t>(file);
    } else {
      read_as<std::complex<double>, std::int64_t>(file);
    }
    if (const auto b = file.right_hand_side()) read_as<std::complex<double>, std::int64_t>(*b);
  });
}

/// Reads `bytes` as a matrix and as a table, with any right-hand side.
inline void read_every_way(std::string_view bytes) {
  static const int memory = memfd_create("input", 0);
  require(ftruncate(memory, 0) == 0 && pwrite(memory, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input is saved");
  read_every_way("/proc/self/fd/" + std::to_string(memory), bytes.size());
}

}  // namespace krylith::test
