#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "krylith/semiring/lane.hpp"

// Where an operation acts word by word, a team of neighbouring threads shares each element. Their reads of x then make
// one request for whole sectors, and each has registers to spare for several of them at once.

namespace krylith::detail::semiring::gpu {

/// The most threads, up to 16, among which an element's words divide evenly.
template <class Algebra>
constexpr int team_size() {
  if (Algebra::has_values) return 1;  // a multiplication needs the whole element
  constexpr int words = Algebra::Words::count;
  int size = std::min(words, 16);
  while (words % size != 0) --size;
  return size;
}

/// How many elements of x a thread asks for before it uses any.
template <class Part>
inline constexpr int reads_in_flight = sizeof(Part) <= 16 ? 8 : (sizeof(Part) <= 32 ? 4 : (sizeof(Part) <= 64 ? 2 : 1));

/// make(0), make(1) and so on. It stays in registers, and asks for no default constructor.
template <int count, class Make>
__device__ __forceinline__ auto array_of(const Make& make) {
  return [&]<int... i>(std::integer_sequence<int, i...>) {
    return std::array<decltype(make(0)), count>{make(i)...};
  }(std::make_integer_sequence<int, count>{});
}

/// *target = op(*target, term), on an integer of any width.
template <class Word, class Op>
__device__ void combine_atomically(Word* target, Word term, const Op& op) {
  // Atomics work on 32 or 64 bits. A narrower word changes inside the 32 around it, and its neighbours don't.
  using Cell = std::conditional_t<sizeof(Word) == 8, unsigned long long, unsigned>;
  using Bits = Unsigned<sizeof(Word)>;
  const auto offset = reinterpret_cast<std::uintptr_t>(target) % sizeof(Cell);
  auto* cell = reinterpret_cast<Cell*>(reinterpret_cast<char*>(target) - offset);
  const auto placed = [&](Word word) { return Cell{std::bit_cast<Bits>(word)} << 8 * offset; };

  if constexpr (is_a<Op, std::bit_xor>) {
    atomicXor(cell, placed(term));
  } else if constexpr (is_a<Op, std::bit_or>) {
    atomicOr(cell, placed(term));
  } else if constexpr (is_a<Op, std::plus> && sizeof(Word) == sizeof(Cell)) {
    atomicAdd(cell, placed(term));
  } else {
    for (Cell seen = atomicOr(cell, Cell{0});;) {
      const auto old = std::bit_cast<Word>(static_cast<Bits>(seen >> 8 * offset));
      const Cell change = placed(old) ^ placed(static_cast<Word>(op(old, term)));
      const Cell found = change == 0 ? seen : atomicCAS(cell, seen, seen ^ change);
      if (found == seen) return;
      seen = found;
    }
  }
}

/// y[i] += term.
template <class Lane>
__device__ void add_atomically(const Lane& lane, std::int64_t i, const typename Lane::Part& term) {
  using Word = Lane::Word;
  const auto words = std::bit_cast<std::array<Word, Lane::words>>(term);
#pragma unroll
  for (int w = 0; w < Lane::words; ++w)
    combine_atomically(reinterpret_cast<Word*>(&lane.y(i)) + w, words[w], lane.op());
}

}  // namespace krylith::detail::semiring::gpu
