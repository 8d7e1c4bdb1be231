#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "krylith/detail/parallel_for.hpp"
#include "krylith/semiring/lane.hpp"

namespace krylith::detail::semiring {

template <class Algebra>
class CpuKernels {
  using T = Algebra::Element;
  using Word = Algebra::Word;
  using Op = Algebra::Words::Op;

 public:
  /// A task is a piece or a slice. Cores don't keep step, so waves only bring rows of like length together.
  static Geometry prepare(const Executor& /*exec*/) {
    return {.element_bytes = sizeof(T),
            .alignment = Algebra::alignment,
            .piece_length = 8192,
            .most_lists = 16 * Lists::slice,
            .most_slots = 128,
            .least_steps = 4096};
  }

  CpuKernels(const Executor& exec, const Operands<Algebra>& operands) : exec_(exec), operands_(operands) {}

  template <class Body>
  void for_each(std::int64_t size, const Body& body) const {
    constexpr std::int64_t length = 1 << 14;
    for_each_task((size + length - 1) / length, [&](const Lane<Algebra>& lane, std::int64_t task) {
      for (std::int64_t i = task * length; i < std::min(size, (task + 1) * length); ++i) body(lane, i);
    });
  }

  void gather(const Pieces& A) const {
    for_each_task(A.count, [&](const Lane<Algebra>& lane, std::int64_t piece) {
      T sum = lane.identity();
      walk(
          A, piece, x(),
          [&](std::int64_t /*row*/, std::int64_t k, std::int64_t column) {
            sum = lane.plus(sum, lane.times(k, lane.x(column)));
          },
          [&](std::int64_t row) { lane.put(row, std::exchange(sum, lane.identity())); });
      if (piece + 1 < A.count) lane.partial(piece) = sum;
    });
  }

  void scatter(const Pieces& A) const {
    for_each_task(A.count, [&](const Lane<Algebra>& lane, std::int64_t piece) {
      walk(
          A, piece, y(),
          [&](std::int64_t row, std::int64_t k, std::int64_t column) {
            add_atomically(lane, lane.y(column), lane.times(k, lane.x(row)));
          },
          [](std::int64_t /*row*/) {});
    });
  }

  void gather(const Lists& A) const {
    for_each_task(A.slices(), [&](const Lane<Algebra>& lane, std::int64_t slice) {
      std::vector<Slot> sums(Lists::slice * A.slots, {lane.identity()});
      sweep(A, slice, x(), [&](int cell, std::int64_t k, std::int64_t column) {
        sums[cell].element = lane.plus(sums[cell].element, lane.times(k, lane.x(column)));
      });
      for (int cell = 0; cell < std::ssize(sums); ++cell) lane.deliver(target(A, slice, cell), sums[cell].element);
    });
  }

  void scatter(const Lists& A) const {
    for_each_task(A.slices(), [&](const Lane<Algebra>& lane, std::int64_t slice) {
      std::vector<Slot> factors(Lists::slice * A.slots, {lane.identity()});
      for (int cell = 0; cell < std::ssize(factors); ++cell) factors[cell] = {lane.x_of_slot(target(A, slice, cell))};
      sweep(A, slice, y(), [&](int cell, std::int64_t k, std::int64_t column) {
        add_atomically(lane, lane.y(column), lane.times(k, factors[cell].element));
      });
    });
  }

 private:
  /// How many entries ahead an element is prefetched. A view of single words has so short a loop that the processor
  /// runs far enough ahead by itself.
  static constexpr int ahead = 32;

  /// So that a vector of them is no std::vector<bool>.
  struct Slot {
    T element;
  };

  const T* x() const { return static_cast<const T*>(operands_.call.x); }
  const T* y() const { return static_cast<const T*>(operands_.call.y); }

  /// Each task has its own copy of the operands, which the compiler then knows that no write to y can change.
  template <class Task>
  void for_each_task(std::int64_t count, const Task& task) const {
    parallel_for(exec_, count, [&](std::int64_t i) {
      const Operands<Algebra> operands = operands_;
      task(Lane<Algebra>(operands), i);
    });
  }

  static void prefetch(const T* element) {
    __builtin_prefetch(element);
    if constexpr (sizeof(T) > alignof(T)) __builtin_prefetch(reinterpret_cast<const char*>(element + 1) - 1);
  }

  /// Calls visit(row, k, column) for each entry of a piece and end(row) after each row that ends in it.
  template <class Visit, class End>
  static void walk(const Pieces A, std::int64_t piece, const T* by_column, const Visit& visit, const End& end) {
    const std::int64_t end_entry = A.first_entry(piece + 1);
    std::int64_t k = A.first_entry(piece);
    for (std::int64_t row = A.first_rows[piece];; ++row) {
      const bool ends_here = row < A.first_rows[piece + 1];
      for (const std::int64_t stop = ends_here ? A.offsets[row + 1] : end_entry; k < stop; ++k) {
        if (sizeof(T) > 8 && k + ahead < end_entry) prefetch(by_column + A.columns[k + ahead]);
        visit(row, k, A.columns[k]);
      }
      if (!ends_here) return;
      end(row);
    }
  }

  /// A cell is one slot of one list. Here they count through a slice's lists, slot by slot.
  static std::int32_t target(const Lists& A, std::int64_t slice, int cell) {
    return A.targets[A.place(slice * Lists::slice + cell % Lists::slice, cell / Lists::slice)];
  }

  /// Calls visit(cell, k, column) for each entry of a slice, in the order that they lie.
  template <class Visit>
  static void sweep(const Lists A, std::int64_t slice, const T* by_column, const Visit& visit) {
    const auto [first, end] = A.range(slice * Lists::slice);
    for (std::int64_t quad = first; quad < end; ++quad) {
      const Quad now = A.quads[quad];
      const Quad later = A.quads[std::min(quad + ahead / Quad::size, end - 1)];
      const auto list = static_cast<int>(quad % Lists::slice);
      for (int i = 0; i < Quad::size; ++i) {
        if (later.entries[i] != Lists::padding) prefetch(by_column + A.column_of(later.entries[i]));
        if (now.entries[i] == Lists::padding) continue;
        visit(A.slot_of(now.entries[i]) * Lists::slice + list, quad * Quad::size + i, A.column_of(now.entries[i]));
      }
    }
  }

  static void add_atomically(const Lane<Algebra>& lane, T& target, const T& term) {
    constexpr bool is_number = !std::is_same_v<Word, bool>;
    Word* next = reinterpret_cast<Word*>(&target);
    for (const Word word : std::bit_cast<std::array<Word, Lane<Algebra>::words>>(term)) {
      const std::atomic_ref<Word> sum(*next++);
      if constexpr (is_number && is_a<Op, std::bit_xor>) {
        sum.fetch_xor(word, std::memory_order_relaxed);
      } else if constexpr (is_number && is_a<Op, std::bit_or>) {
        sum.fetch_or(word, std::memory_order_relaxed);
      } else if constexpr (is_number && is_a<Op, std::plus>) {
        sum.fetch_add(word, std::memory_order_relaxed);
      } else {
        Word seen = sum.load(std::memory_order_relaxed);
        while (!sum.compare_exchange_weak(seen, static_cast<Word>(lane.op()(seen, word)), std::memory_order_relaxed)) {
        }
      }
    }
  }

  const Executor& exec_;
  Operands<Algebra> operands_;
};

}  // namespace krylith::detail::semiring
