#pragma once

#include <cstdint>
#include <string>

#include "krylith/executor.hpp"
#include "krylith/kernel.hpp"

namespace krylith::detail {

inline constexpr int max_lanes = 32;

struct RowLengths {
  std::int64_t rows = 0;
  std::int64_t total = 0;
  std::int64_t longest = 0;
  double sum_of_squares = 0;

  /// Whether some row is far longer than those of a mesh, and than the mean.
  bool has_hubs() const { return longest > 1000 && longest * rows > 50 * total; }
};

struct KernelChoice {
  Kernel kernel = Kernel::scalar;
  int lanes = 1;  ///< a row, for the scalar and vector kernels
  bool automatic = false;
};

/// The GPU threads that share a row whose entries lie side by side.
int lanes_for(const RowLengths& lengths);

/// The same where neighbouring rows lie side by side, so that a single lane already reads well.
int lanes_for_interleaved(const RowLengths& lengths);

/// Whether cuSPARSE can multiply a CSR matrix of these sizes.
bool cusparse_takes(std::int64_t rows, std::int64_t cols, std::int64_t nnz);

/// Checks what the caller asked for, and fills in the rest by rule.
KernelChoice choose_kernel(const Executor& exec, const RowLengths& lengths, Kernel kernel, KernelOptions options);

std::string describe(const Executor& exec, const RowLengths& lengths, const KernelChoice& choice);

}  // namespace krylith::detail
