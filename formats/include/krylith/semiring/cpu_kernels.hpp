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
#include "krylith/semiring/share.hpp"

namespace krylith::detail::semiring {

template <class Algebra>
class CpuKernels {
  using T = Algebra::Element;
  using Word = Algebra::Word;
  using Op = Algebra::Words::Op;

 public:
  /// A wave is one thread's task, and its sums fill about half of a core's second cache.
  static Geometry prepare(const Executor& /*exec*/, const Algebra& /*algebra*/) {
    constexpr int slots = 128;
    return {.element_bytes = sizeof(T),
            .alignment = Algebra::alignment,
            .piece_length = 8192,
            .most_lists = std::max<int>(Lists::slice, (1 << 19) / (slots * std::max<int>(sizeof(T), 8))),
            .most_slots = slots,
            .least_waves = 64,
            .least_steps = INT32_MAX};
  }

  CpuKernels(const Executor& exec, const Operands<Algebra>& operands) : exec_(exec), operands_(operands) {}

  template <class Body>
  void for_each(std::int64_t size, const Body& body) const {
    constexpr std::int64_t length = 1 << 14;
    for_each_task((size + length - 1) / length, [&](const Share<Algebra>& share, std::int64_t task) {
      for (std::int64_t i = task * length; i < std::min(size, (task + 1) * length); ++i) body(share, i);
    });
  }

  void gather(const Pieces& A) const {
    for_each_task(A.count, [&](const Share<Algebra>& share, std::int64_t piece) {
      T sum = share.identity();
      walk(
          A, piece, x(),
          [&](std::int64_t /*row*/, std::int64_t k, std::int64_t column) {
            sum = share.plus(sum, share.times(k, share.x(column)));
          },
          [&](std::int64_t row) { share.put(row, std::exchange(sum, share.identity())); });
      if (piece + 1 < A.count) share.partial(piece) = sum;
    });
  }

  void scatter(const Pieces& A) const {
    for_each_task(A.count, [&](const Share<Algebra>& share, std::int64_t piece) {
      walk(
          A, piece, y(),
          [&](std::int64_t row, std::int64_t k, std::int64_t column) {
            add_atomically(share, share.y(column), share.times(k, share.x(row)));
          },
          [](std::int64_t /*row*/) {});
    });
  }

  void gather(const Lists& A) const {
    for_each_task(A.waves, [&](const Share<Algebra>& share, std::int64_t wave) {
      std::vector<Slot> slots(A.per_wave * A.slots, {share.identity()});
      sweep(A, wave, x(), [&](int slot, std::int64_t k, std::int64_t column) {
        slots[slot].element = share.plus(slots[slot].element, share.times(k, share.x(column)));
      });
      const std::int32_t* target = A.targets + A.place(wave, 0, 0);
      for (const Slot& slot : slots) share.deliver(*target++, slot.element);
    });
  }

  void scatter(const Lists& A) const {
    for_each_task(A.waves, [&](const Share<Algebra>& share, std::int64_t wave) {
      const std::int32_t* targets = A.targets + A.place(wave, 0, 0);
      sweep(A, wave, y(), [&](int slot, std::int64_t k, std::int64_t column) {
        add_atomically(share, share.y(column), share.times(k, share.x_of_slot(targets[slot])));
      });
    });
  }

 private:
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
      task(Share<Algebra>(operands), i);
    });
  }

  static void prefetch(const T* element) {
    __builtin_prefetch(element);
    if constexpr (sizeof(T) > alignof(T)) __builtin_prefetch(reinterpret_cast<const char*>(element + 1) - 1);
  }

  /// Calls visit(row, k, column) for each entry of a piece and end(row) after each row that ends in it.
  template <class Visit, class End>
  static void walk(const Pieces A, std::int64_t piece, const T* by_column, const Visit& visit, const End& end) {
    constexpr std::int64_t ahead = 32;
    const std::int64_t end_entry = A.first_entry(piece + 1);
    std::int64_t k = A.first_entry(piece);
    for (std::int64_t row = A.first_rows[piece];; ++row) {
      const bool ends_here = row < A.first_rows[piece + 1];
      for (const std::int64_t stop = ends_here ? A.offsets[row + 1] : end_entry; k < stop; ++k) {
        if (k + ahead < end_entry) prefetch(by_column + A.columns[k + ahead]);
        visit(row, k, A.columns[k]);
      }
      if (!ends_here) return;
      end(row);
    }
  }

  /// Calls visit(slot of the wave, k, column) for each entry of a wave, with all its lists in step.
  template <class Visit>
  static void sweep(const Lists A, std::int64_t wave, const T* by_column, const Visit& visit) {
    for (std::int64_t step = 0, busy = 1; busy > 0; step += Lists::slice) {
      busy = 0;
      for (int first_list = 0; first_list < A.per_wave; first_list += Lists::slice) {
        const auto [first, end] = A.range(wave, first_list);
        if (first + step >= end) continue;
        ++busy;
        const auto for_each_entry = [&, quads = first + step](const auto& take) {
          for (int list = 0; list < Lists::slice; ++list) {
            for (int i = 0; i < Quad::size; ++i) {
              const std::uint32_t entry = A.quads[quads + list].entries[i];
              if (entry != Lists::padding) take(first_list + list, (quads + list) * Quad::size + i, entry);
            }
          }
        };
        for_each_entry([&](int, std::int64_t, std::uint32_t entry) { prefetch(by_column + A.column_of(entry)); });
        for_each_entry([&](int list, std::int64_t k, std::uint32_t entry) {
          visit(A.slot_of(entry) * A.per_wave + list, k, A.column_of(entry));
        });
      }
    }
  }

  static void add_atomically(const Share<Algebra>& share, T& target, const T& term) {
    constexpr bool is_number = !std::is_same_v<Word, bool>;
    Word* next = reinterpret_cast<Word*>(&target);
    for (const Word word : std::bit_cast<std::array<Word, Share<Algebra>::words>>(term)) {
      const std::atomic_ref<Word> sum(*next++);
      if constexpr (is_number && is_a<Op, std::bit_xor>) {
        sum.fetch_xor(word, std::memory_order_relaxed);
      } else if constexpr (is_number && is_a<Op, std::bit_or>) {
        sum.fetch_or(word, std::memory_order_relaxed);
      } else if constexpr (is_number && is_a<Op, std::plus>) {
        sum.fetch_add(word, std::memory_order_relaxed);
      } else {
        Word seen = sum.load(std::memory_order_relaxed);
        while (!sum.compare_exchange_weak(seen, static_cast<Word>(share.op()(seen, word)), std::memory_order_relaxed)) {
        }
      }
    }
  }

  const Executor& exec_;
  Operands<Algebra> operands_;
};

}  // namespace krylith::detail::semiring
