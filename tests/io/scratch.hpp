#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/io.hpp"
#include "support/errors.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {

/// A temporary folder, removed with the object.
class Scratch {
 public:
  Scratch() : folder_(testing::TempDir() + "krylith-XXXXXX") { EXPECT_NE(mkdtemp(folder_.data()), nullptr); }
  ~Scratch() { std::filesystem::remove_all(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::filesystem::path operator/(std::string_view name) const { return std::filesystem::path(folder_) / name; }

  std::filesystem::path save(std::string_view name, std::string_view bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  std::string load(std::string_view name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(*this / name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  std::ptrdiff_t file_count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::string folder_;
};

template <class T = double>
Csr<T> matrix_from(std::string_view bytes, std::string_view name = "A.mtx") {
  return read_matrix<T>(Scratch().save(name, bytes), Executor::cpu());
}

template <class T = double>
Dense<T> dense_from(std::string_view bytes, std::string_view name = "b.txt") {
  return read_dense<T>(Scratch().save(name, bytes), Executor::cpu());
}

/// Every value of a matrix on the host, row after row.
template <class T>
std::vector<T> by_rows(const Csr<T>& A) {
  std::vector<T> all(A.rows() * A.cols());
  for (std::int64_t i = 0; i < A.rows(); ++i) {
    for (auto entry = A.row_offsets().data()[i]; entry < A.row_offsets().data()[i + 1]; ++entry) {
      all[i * A.cols() + A.columns().data()[entry]] += A.values().data()[entry];
    }
  }
  return all;
}

/// Values that a writer with too few digits, or a reader that rounds twice, would change.
template <class T>
std::vector<T> awkward_values() {
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;
  const std::vector<R> parts{R(1) / 3, -R(0), Limits::max(), -Limits::min(), Limits::denorm_min(), R(7.038531e-26F)};
  std::vector<T> values(parts.begin(), parts.end());
  if constexpr (is_complex<T>) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i].imag(parts[(i + 1) % parts.size()]);
  }
  return values;
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace krylith::test
