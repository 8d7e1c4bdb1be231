#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "formats/host_csr.hpp"
#include "krylith/executor.hpp"

// What readers give, whatever the caller's scalar and index types, and whether it wants a Csr or a Dense.

namespace krylith::detail {

using Value = std::complex<double>;

struct FileEntry {
  std::int64_t row = 0;
  std::int64_t col = 0;
  Value value = {};
};

struct StatedSize {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;  ///< roughly, or a lie
  std::string location;      ///< the file, and the line if there is one
};

/// Every value.
struct Table {
  bool is_complex = false;
  bool by_rows = false;
  std::vector<double> numbers = {};  ///< two for each value if it is complex

  std::int64_t size() const { return std::ssize(numbers) / (is_complex ? 2 : 1); }
  Value operator[](std::int64_t k) const { return is_complex ? Value(numbers[2 * k], numbers[2 * k + 1]) : numbers[k]; }

  void push_back(Value value) {
    numbers.push_back(value.real());
    if (is_complex) numbers.push_back(value.imag());
  }
};

/// A reader calls `begin`, and then either `add` or `add_all` as often as it likes, or `take` once.
/// Before any of those it may try `take_if_canonical`.
class Collector {
 public:
  Collector(Executor host, bool in_float) : host_(std::move(host)), in_float_(in_float) {}
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  /// The threads to parse on.
  const Executor& host() const { return host_; }

  /// Whether values will be rounded to float. They must then fit, and text is best rounded only once.
  bool in_float() const { return in_float_; }

  /// Refuses a size that is too large, and allocates nothing for it.
  virtual void begin(const StatedSize& size) = 0;

  /// In any order, and in range. Repeats add up.
  virtual void add_all(std::span<const FileEntry> entries) = 0;
  virtual void take(Table table) = 0;

  /// The whole matrix, or its transpose, as a file has stored it. Returns false, and keeps nothing, unless its rows are
  /// sorted and it has no fault.
  virtual bool take_if_canonical(const HostCsr& stored, bool is_transposed) = 0;

  /// Single entries go to `add_all` many at a time, and the last of them at `flush`.
  void add(const FileEntry& entry) {
    buffer_.push_back(entry);
    if (buffer_.size() == 1024) flush();
  }

  void flush() {
    add_all(buffer_);
    buffer_.clear();
  }

  /// Of the entries so far.
  virtual void for_each_position(const std::function<void(std::int64_t, std::int64_t)>& visit) const = 0;

 private:
  Executor host_;
  bool in_float_;
  std::vector<FileEntry> buffer_;
};

}  // namespace krylith::detail
