#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "krylith/csr.hpp"

// The processes that run the command. Unless `start` has been called there is one, and each call here is trivial.

namespace krylith::cli::ranks {

/// Throws in a build without MPI.
void start();
void stop();
bool have_started();

int count();

/// The first reads and writes the files, and prints.
bool is_first();

/// What one rank throws in `work` is thrown on all.
void together(const std::function<void()>& work);

double total(double own);
inline bool any(bool holds) { return total(holds ? 1 : 0) > 0; }
inline std::int64_t total_count(std::int64_t own) { return static_cast<std::int64_t>(total(static_cast<double>(own))); }

/// The total of the earlier ranks'.
std::int64_t count_before(std::int64_t own);

/// The GPU if there is one. With `threads` = 0, the CPU has this rank's share of the cores.
Executor best_executor(int threads);
Executor cpu_executor(int threads);

// Each returns this rank's rows.

template <Scalar T>
Csr<T> gallery(std::string_view name, std::int64_t size, const Executor& exec);

template <Scalar T>
Csr<T> balance(const Csr<T>& rows, int block_size);

template <Scalar T>
Dense<T> redistribute(const Dense<T>& x, std::int64_t rows);

/// The ranks' rows as one matrix.
template <Scalar T>
Operator<T> join(const Csr<T>& rows);

/// All the rows on the first rank, and none on the others.
template <Scalar T>
Dense<T> gather(const Dense<T>& x) {
  const std::int64_t rows = total_count(x.rows());
  return redistribute(x, is_first() ? rows : 0);
}

}  // namespace krylith::cli::ranks
