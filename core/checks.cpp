#include "core/checks.hpp"

#include <fmt/format.h>

#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

/// The bytes from an operand's first entry to the end of its last, without the steps of length `period`.
std::int64_t span(const Operand& x, std::int64_t period = 0) {
  const auto along = [&](std::int64_t count, std::int64_t stride) {
    return stride == period ? 0 : (count - 1) * stride;
  };
  return (along(x.rows, x.strides.row) + along(x.cols, x.strides.col) + 1) * x.element_size;
}

/// Whether x and y keep to separate places within each period, as the columns of a row-major block do.
bool interleaved(const Operand& x, const Operand& y, std::int64_t period) {
  if (period == 0) return false;
  const std::int64_t bytes = period * x.element_size;
  const std::int64_t shift = ((y.address - x.address) % bytes + bytes) % bytes;
  return span(x, period) <= shift && shift + span(y, period) <= bytes;
}

void check_fit(const Operand& x, std::int64_t count, const char* unit, const Factor& A, std::int64_t needed) {
  check_same_executor(x.name, x.exec, "A", A.exec);
  if (count == needed) return;
  throw InvalidArgument(
      fmt::format("{} has {} {} but {} is {} x {}; it needs {}", x.name, count, unit, A.name, A.rows, A.cols, needed));
}

void check_same_number(const Operand& x, std::int64_t of_x, const char* unit, const Operand& y, std::int64_t of_y) {
  if (of_x == of_y) return;
  throw InvalidArgument(
      fmt::format("{} has {} {} but {} has {}; they need the same number", x.name, of_x, unit, y.name, of_y));
}

}  // namespace

void check_dimensions(std::int64_t rows, std::int64_t cols) {
  if (rows < 0 || cols < 0) throw InvalidArgument(fmt::format("the size {} x {} is negative", rows, cols));
}

void check_same_executor(std::string_view name, const Executor& exec, std::string_view other_name,
                         const Executor& other_exec) {
  if (exec == other_exec) return;
  if (exec.name() == other_exec.name()) {
    throw InvalidArgument(fmt::format("{0} and {1} are on different streams of {2}; make {0} with {1}.executor()", name,
                                      other_name, exec.name()));
  }
  throw InvalidArgument(fmt::format("{0} is on {1} but {2} is on {3}; move it with {0}.to({2}.executor())", name,
                                    exec.name(), other_name, other_exec.name()));
}

void check_writable(const Operand& x) {
  if (x.read_only) throw_read_only(x.name);
}

void check_alike(const Operand& x, const Operand& y) {
  check_same_executor(x.name, x.exec, y.name, y.exec);
  if (x.rows != y.rows || x.cols != y.cols) {
    throw InvalidArgument(fmt::format("{} is {} x {} but {} is {} x {}; they must have the same shape", x.name, x.rows,
                                      x.cols, y.name, y.rows, y.cols));
  }
}

void check_apart(const Operand& x, const Operand& y) {
  if (x.rows * x.cols == 0 || y.rows * y.cols == 0) return;
  if (x.address + span(x) <= y.address || y.address + span(y) <= x.address) return;
  if (interleaved(x, y, x.strides.row) || interleaved(x, y, x.strides.col)) return;
  throw InvalidArgument(fmt::format(
      "{0} and {1} overlap in memory; pass {0}.clone(), as copies of a handle share entries", x.name, y.name));
}

void check_product(const Factor& A, const Operand& x, const Operand& y) {
  check_fit(x, x.rows, "rows", A, A.cols);
  check_fit(y, y.rows, "rows", A, A.rows);
  check_same_number(x, x.cols, "columns", y, y.cols);
  check_apart(x, y);
}

void check_system(const Factor& A, const Operand& x, const Operand& b) {
  check_fit(b, b.rows, "rows", A, A.rows);
  check_product(A, x, b);
}

void check_product(const Operand& x, const Factor& A, const Operand& y) {
  check_fit(x, x.cols, "columns", A, A.rows);
  check_fit(y, y.cols, "columns", A, A.cols);
  check_same_number(x, x.rows, "rows", y, y.rows);
  check_apart(x, y);
}

}  // namespace krylith::detail
