#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "krylith/dense.hpp"

// Checks on the operands of a public call. Each throws an InvalidArgument that names the values and the remedy.

namespace krylith::detail {

template <class T>
constexpr std::string_view scalar_name() {
  if constexpr (std::same_as<Real<T>, float>) return is_complex<T> ? "std::complex<float>" : "float";
  return is_complex<T> ? "std::complex<double>" : "double";
}

void check_dimensions(std::int64_t rows, std::int64_t cols);

void check_same_executor(std::string_view name, const Executor& exec, std::string_view other_name,
                         const Executor& other_exec);

/// What the checks need to know of a Dense.
struct Operand {
  template <Scalar T>
  Operand(const char* its_name, const Dense<T>& x)
      : name(its_name),
        exec(x.executor()),
        rows(x.rows()),
        cols(x.cols()),
        strides(x.strides()),
        address(reinterpret_cast<std::intptr_t>(x.data())),
        element_size(sizeof(T)),
        read_only(x.read_only()) {}

  const char* name;
  const Executor& exec;
  std::int64_t rows;
  std::int64_t cols;
  Strides strides;
  std::int64_t address;
  std::int64_t element_size;
  bool read_only;
};

void check_writable(const Operand& x);

/// The same executor and shape.
void check_alike(const Operand& x, const Operand& y);

/// No entry in common.
void check_apart(const Operand& x, const Operand& y);

/// What the checks need to know of the operator in a product.
struct Factor {
  const char* name;
  const Executor& exec;
  std::int64_t rows;
  std::int64_t cols;
};

/// That y = A x is well formed, and that x and y are apart.
void check_product(const Factor& A, const Operand& x, const Operand& y);

/// The same for A x = b, with b first, since callers size x by it.
void check_system(const Factor& A, const Operand& x, const Operand& b);

/// The same for y = x A.
void check_product(const Operand& x, const Factor& A, const Operand& y);

}  // namespace krylith::detail
