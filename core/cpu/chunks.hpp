#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "core/cpu/threads.hpp"
#include "core/numbers/sums.hpp"
#include "krylith/executor.hpp"

// Work on the CPU is cut into chunks that depend on its size alone, and their sums are added in order. The bits are
// therefore the same for any number of threads.

namespace krylith::detail::cpu {

inline constexpr int max_chunks = 256;

/// The length of each chunk of `size` items. One chunk is about what it costs to wake a thread.
constexpr std::int64_t chunk_length(std::int64_t size) {
  return std::max<std::int64_t>(4096, ceil_div<std::int64_t>(size, max_chunks));
}

/// [0, size) in chunks of one length, but for the last.
class Ranges {
 public:
  Ranges(std::int64_t size, std::int64_t length) : size_(size), length_(length) {}

  int count() const { return static_cast<int>(ceil_div(size_, length_)); }
  std::int64_t begin(int chunk) const { return chunk * length_; }
  std::int64_t end(int chunk) const { return std::min(size_, begin(chunk + 1)); }

 private:
  std::int64_t size_;
  std::int64_t length_;
};

/// All threads or one: a team whose size changes from loop to loop is torn down and rebuilt.
inline int threads_for(const Executor& exec, int chunks) { return chunks > 2 ? exec.threads() : 1; }

/// Calls body(chunk) for each chunk, in parallel. Each thread takes one stretch of them, the same in every loop.
template <class Body>
void for_each_chunk(const Executor& exec, int chunks, const Body& body) {
  if (const int most = threads_for(exec, chunks); most > 1) {
    on_threads(most, [&body, chunks](int thread, int threads) {
      const auto first_of = [=](int t) { return t * (chunks / threads) + std::min(t, chunks % threads); };
      for (int chunk = first_of(thread), end = first_of(thread + 1); chunk < end; ++chunk) body(chunk);
    });
  } else {
    for (int chunk = 0; chunk < chunks; ++chunk) body(chunk);
  }
}

/// The same for chunks of unequal work, which threads take as they come free.
template <class Body>
void for_each_uneven_chunk(const Executor& exec, int chunks, const Body& body) {
  std::atomic<int> next = 0;
  on_threads(threads_for(exec, chunks), [&](int /*thread*/, int /*threads*/) {
    for (int chunk = next++; chunk < chunks; chunk = next++) body(chunk);
  });
}

/// Calls body(i) for each i in [0, size), where each may be much work, and unequal.
template <class Body>
void for_each_uneven(const Executor& exec, std::int64_t size, const Body& body) {
  const Ranges ranges(size, std::max<std::int64_t>(256, size >> 12));
  for_each_uneven_chunk(exec, ranges.count(), [&](int chunk) {
    for (std::int64_t i = ranges.begin(chunk), end = ranges.end(chunk); i < end; ++i) body(i);
  });
}

/// Sums over [begin, end) in independent lanes, so that an addition needn't wait for the one before.
template <class Sums, class Body>
Sums sum_range(std::int64_t begin, std::int64_t end, const Body body) {
  constexpr int lanes = sizeof(Sums) <= 32 ? 4 : 1;
  std::array<Sums, lanes> sums{};
  if constexpr (std::is_empty_v<Sums>) {
#pragma omp simd
    for (std::int64_t i = begin; i < end; ++i) body(i, sums[0]);
  } else {
    std::int64_t i = begin;
    for (; lanes > 1 && i + lanes <= end; i += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) body(i + lane, sums[lane]);
    }
    for (; i < end; ++i) body(i, sums[0]);
    for (int lane = 1; lane < lanes; ++lane) sums[0] += sums[lane];
  }
  return sums[0];
}

/// The same for sums that are a few doubles, which add one by one. Compilers don't vectorise a sum of structs, so one
/// loop lists each double's terms, and another adds them.
template <class Sums, class Body>
Sums sum_doubles(std::int64_t begin, std::int64_t end, const Body body) {
  constexpr int count = sizeof(Sums) / sizeof(double);
  constexpr int lanes = 8;
  constexpr int strip = 8 * lanes;
  std::array<std::array<double, lanes>, count> sums{};
  std::array<std::array<double, strip>, count> terms;
  const auto list_terms = [&](std::int64_t i, int k) {
    Sums own{};
    body(i, own);
    const auto doubles = std::bit_cast<std::array<double, count>>(own);
    for (int d = 0; d < count; ++d) terms[d][k] = doubles[d];
  };
  for (; begin < end; begin += strip) {
    const auto length = static_cast<int>(std::min<std::int64_t>(end - begin, strip));
    if (length < strip) terms = {};
#pragma omp simd
    for (int k = 0; k < length; ++k) list_terms(begin + k, k);
    for (int d = 0; d < count; ++d) {
      for (int k = 0; k < strip; k += lanes) {
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) sums[d][lane] += terms[d][k + lane];
      }
    }
  }
  std::array<double, count> totals{};
  for (int d = 0; d < count; ++d) totals[d] = std::accumulate(sums[d].begin(), sums[d].end(), 0.0);
  return std::bit_cast<Sums>(totals);
}

/// Over the part of a product that a chunk has just written, and that is still in the cache.
template <class T>
Dots<T> dots_between(const T* w, const T* y, std::int64_t begin, std::int64_t end) {
  return sum_doubles<Dots<T>>(begin, end, [=](std::int64_t i, Dots<T>& sums) { sums.add(w[i], y[i]); });
}

/// Adds up sum_of(begin, end) over the chunks of [0, size).
template <class Sums, class SumOf>
Sums sum_chunks(const Executor& exec, std::int64_t size, const SumOf& sum_of) {
  const Ranges ranges(size, chunk_length(size));
  if (ranges.count() <= 1) return sum_of(0, size);

  std::array<Sums, max_chunks> partials{};
  for_each_chunk(exec, ranges.count(),
                 [&](int chunk) { partials[chunk] = sum_of(ranges.begin(chunk), ranges.end(chunk)); });
  for (int chunk = 1; chunk < ranges.count(); ++chunk) partials[0] += partials[chunk];
  return partials[0];
}

/// Calls body(i, sums) for each i in [0, size), and returns the total of the sums.
template <class Sums, class Body>
Sums reduce(const Executor& exec, std::int64_t size, const Body& body) {
  return sum_chunks<Sums>(exec, size,
                          [&](std::int64_t begin, std::int64_t end) { return sum_range<Sums>(begin, end, body); });
}

}  // namespace krylith::detail::cpu
