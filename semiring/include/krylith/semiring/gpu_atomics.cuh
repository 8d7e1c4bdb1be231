#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "krylith/semiring/operations.hpp"

namespace krylith::detail::semiring::gpu {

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
template <class Share>
__device__ void add_atomically(const Share& share, std::int64_t i, const typename Share::Part& term) {
  using Word = Share::Word;
  const auto words = std::bit_cast<std::array<Word, Share::words>>(term);
#pragma unroll
  for (int w = 0; w < Share::words; ++w)
    combine_atomically(reinterpret_cast<Word*>(&share.y(i)) + w, words[w], share.op());
}

}  // namespace krylith::detail::semiring::gpu
