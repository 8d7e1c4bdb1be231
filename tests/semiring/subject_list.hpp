#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <limits>

#include "krylith/semiring.hpp"
#include "subjects.hpp"

namespace krylith::test {

constexpr std::uint64_t scramble(std::uint64_t seed) {
  seed = (seed + 1) * 0x9e3779b97f4a7c15U;
  return (seed ^ seed >> 29U) * 0xbf58476d1ce4e5b9U >> 3U ^ seed;
}

template <class Word, int count, std::size_t alignment = alignof(Word)>
struct alignas(alignment) Words {
  Word w[count];

  static Words from(std::uint64_t seed) {
    Words made{};
    for (int i = 0; i < count; ++i) made.w[i] = static_cast<Word>(scramble(seed * count + i));
    return made;
  }

  /// One wide integer, whose carries make the words depend on one another.
  friend constexpr Words operator+(Words a, const Words& b) {
    bool carry = false;
    for (int i = 0; i < count; ++i) {
      a.w[i] = static_cast<Word>(a.w[i] + b.w[i] + carry);
      carry = carry ? a.w[i] <= b.w[i] : a.w[i] < b.w[i];
    }
    return a;
  }
};

/// It has no default constructor, and its operation has a state.
struct Candidate {
  constexpr Candidate(int its_score, int its_name) : score(its_score), name(its_name) {}
  int score;
  int name;
  int unused = 7;
};

struct Nearest {
  int goal;

  constexpr Candidate operator()(const Candidate& a, const Candidate& b) const {
    const auto rank = [&](const Candidate& c) { return std::pair((c.score - goal) * (c.score - goal), c.name); };
    return rank(b) < rank(a) ? b : a;
  }
};

template <class T, bool transposes, class Product>
ErasedProduct erase(const Product& product) {
  const auto run = [product](Way way, const void* x_data, std::size_t x_size, void* y_data, std::size_t y_size) {
    const std::span x(static_cast<const T*>(x_data), x_size);
    const std::span y(static_cast<T*>(y_data), y_size);
    if (way == Way::apply) product.apply(x, y);
    if (way == Way::apply_add) product.apply_add(x, y);
    if constexpr (transposes) {
      if (way == Way::apply_transposed) product.apply_transposed(x, y);
      if (way == Way::apply_transposed_add) product.apply_transposed_add(x, y);
    }
  };
  return {run, [product] { return erase<T, transposes>(pack(product)); }, product.bytes()};
}

template <class T, bool transposes, class Element, class Accumulate, class Make>
Subject subject(const char* name, const T& identity, Element element, Accumulate accumulate, Make make) {
  using Bytes = std::array<std::byte, sizeof(T)>;
  const auto load = [](const std::byte* from) {
    Bytes bytes;
    std::memcpy(bytes.data(), from, sizeof(T));
    return std::bit_cast<T>(bytes);
  };
  const auto store = [](const T& value, std::byte* to) { std::memcpy(to, &value, sizeof(T)); };
  const auto identity_bytes = std::bit_cast<Bytes>(identity);
  return {name,
          sizeof(T),
          transposes,
          {identity_bytes.begin(), identity_bytes.end()},
          [=](std::uint64_t seed, std::byte* to) { store(element(seed), to); },
          [=](std::byte* sum, std::int64_t k, const std::byte* x) { store(accumulate(load(sum), k, load(x)), sum); },
          [=](const SomePattern& any) {
            return erase<T, transposes>(std::visit([&](const auto& A) { return make(A); }, any));
          }};
}

/// The product is left to find its words, and the identity.
template <class T, class Op>
Subject word_by_word(const char* name, int identity_byte, T (*element)(std::uint64_t) = T::from) {
  T identity;
  std::memset(&identity, identity_byte, sizeof(T));
  const auto accumulate = [](T sum, std::int64_t /*entry*/, const T& x) {
    std::ranges::transform(sum.w, x.w, sum.w, [](auto a, auto b) { return static_cast<decltype(a)>(Op{}(a, b)); });
    return sum;
  };
  return subject<T, true>(name, identity, element, accumulate,
                          [](const auto& A) { return PatternProduct<T, wordwise<Op>>(A); });
}

template <class T>
Subject wide_sum(const char* name) {
  return subject<T, false>(
      name, T{}, T::from, [](const T& sum, std::int64_t /*entry*/, const T& x) { return sum + x; },
      [](const auto& A) { return PatternProduct<T>(A); });
}

/// Entry k has the value value_of(k).
template <class T, class Add, class Multiply, class Value>
Subject with_values(const char* name, T identity, T (*element)(std::uint64_t), Value (*value_of)(std::uint64_t)) {
  const auto accumulate = [=](T sum, std::int64_t k, T x) { return Add{}(sum, Multiply{}(value_of(k), x)); };
  return subject<T, std::is_integral_v<T>>(name, identity, element, accumulate, [=](const auto& A) {
    auto values = Array<Value>::uninitialized(Executor::cpu(), A.nnz());
    for (std::int64_t k = 0; k < A.nnz(); ++k) values.data()[k] = value_of(k);
    return SemiringProduct<T, Add, Multiply, Value>(A, values.to(A.executor()));
  });
}

inline std::vector<Subject> list_subjects() {
  using Mask = Words<std::uint64_t, 3>;
  const auto mostly_ones = [](std::uint64_t seed) {
    Mask mask{{~0ULL, ~0ULL, ~0ULL}};
    mask.w[scramble(seed) % 3] ^= 1ULL << scramble(seed) / 3 % 64;
    return mask;
  };
  const auto small = [](std::uint64_t seed) { return static_cast<float>(scramble(seed) % 100000); };
  const auto seldom = [](std::uint64_t seed) { return scramble(seed) % 3 == 0; };
  const Candidate nobody(30000, 0);
  const Nearest nearest{500};

  return {
      subject<std::uint64_t, true>(
          "xor_8", 0, scramble, [](std::uint64_t sum, std::int64_t /*entry*/, std::uint64_t x) { return sum ^ x; },
          [](const auto& A) { return PatternProduct<std::uint64_t, std::bit_xor<>>(A); }),
      word_by_word<Words<std::uint8_t, 3>, std::bit_xor<>>("wordwise_xor_3", 0),
      word_by_word<Words<std::uint32_t, 3, 4>, std::plus<>>("wordwise_sum_12", 0),
      word_by_word<Mask, std::bit_and<>>("wordwise_and_24", 0xff, mostly_ones),
      word_by_word<Words<std::uint16_t, 64, 16>, minimum>("wordwise_minimum_128", 0xff),
      wide_sum<Words<std::uint64_t, 16, 128>>("own_plus_128"),
      subject<Candidate, false>(
          "nearest_12", nobody,
          [](std::uint64_t seed) { return Candidate(static_cast<int>(scramble(seed) % 1000), static_cast<int>(seed)); },
          [=](const Candidate& sum, std::int64_t /*entry*/, const Candidate& x) { return nearest(sum, x); },
          [=](const auto& A) { return PatternProduct<Candidate, Nearest>(A, nobody, nearest); }),
      with_values<float, minimum, std::plus<>, float>("min_plus_4", std::numeric_limits<float>::infinity(), small,
                                                      small),
      with_values<bool, std::logical_or<>, std::logical_and<>, bool>("or_and_1", false, seldom, seldom),
      with_values<std::uint32_t, maximum, std::multiplies<>, std::uint16_t>(
          "max_times_4", 0, [](std::uint64_t seed) { return static_cast<std::uint32_t>(scramble(seed) % 60000); },
          [](std::uint64_t seed) { return static_cast<std::uint16_t>(scramble(seed)); }),
  };
}

}  // namespace krylith::test
