#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

// The operations that <functional> lacks, and what a product can know of an operation.

namespace krylith {

struct minimum {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

struct maximum {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

namespace detail::semiring {

/// Whether Op is Standard<>, or Standard<U> for some U.
template <class Op, template <class> class Standard>
inline constexpr bool is_a = false;
template <class U, template <class> class Standard>
inline constexpr bool is_a<Standard<U>, Standard> = true;

template <class Op>
inline constexpr bool is_bitwise = is_a<Op, std::bit_xor> || is_a<Op, std::bit_or> || is_a<Op, std::bit_and>;

/// The U of std::plus<U> and its like, and otherwise void.
template <class Op>
struct OperandOf : std::type_identity<void> {};
template <class U, template <class> class Standard>
  requires std::is_arithmetic_v<U>
struct OperandOf<Standard<U>> : std::type_identity<U> {};

template <std::size_t bytes>
using Unsigned = std::tuple_element_t<std::countr_zero(std::min<std::size_t>(bytes, 8)),
                                      std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

template <class Number>
struct Exactly {
  template <std::same_as<Number> U>
  operator U() const;
};

template <class T, class Number>
concept BeginsWith = requires { T{Exactly<Number>{}}; };

/// Which of `Numbers` the aggregate T begins with, or void.
template <class T, class... Numbers>
struct FirstNumberIn : std::type_identity<void> {};
template <class T, class Number, class... Others>
struct FirstNumberIn<T, Number, Others...>
    : std::conditional_t<BeginsWith<T, Number>, std::type_identity<Number>, FirstNumberIn<T, Others...>> {};

template <class T, class Op, class Given>
constexpr auto choose_word() {
  if constexpr (!std::is_void_v<Given>) {
    return std::type_identity<Given>{};
  } else if constexpr (!std::is_void_v<typename OperandOf<Op>::type>) {
    return OperandOf<Op>{};
  } else if constexpr (is_bitwise<Op>) {
    return std::type_identity<Unsigned<alignof(T)>>{};
  } else if constexpr (!std::is_aggregate_v<T> && !std::is_arithmetic_v<T>) {
    return std::type_identity<void>{};  // what a constructor takes says nothing of the members
  } else {
    return FirstNumberIn<T, bool, char, signed char, short, int, long, long long, unsigned char, unsigned short,
                         unsigned, unsigned long, unsigned long long, float, double>{};
  }
}

template <class T, class Op, class Given>
struct WordsOf {
  using Word = decltype(choose_word<T, Op, Given>())::type;
  static_assert(!std::is_void_v<Word>, "name the element's words, as in kl::wordwise<std::plus<>, std::uint32_t>");
  static_assert(sizeof(T) % sizeof(Word) == 0, "kl::wordwise needs an element that is a whole number of words");

  // NOLINTNEXTLINE(bugprone-sizeof-expression): an element may be its own only word
  using type = std::array<Word, sizeof(T) / sizeof(Word)>;
};

}  // namespace detail::semiring

/// Op, applied to each word of an element by itself. The element then needs no operator of its own, and a GPU can share
/// it among several threads. By default a word is of the type that Op names, or else that an aggregate begins with.
template <class Op, class Word = void>
struct wordwise {
  Op op = {};

  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    using Words = detail::semiring::WordsOf<T, Op, Word>::type;
    const auto left = std::bit_cast<Words>(a);
    const auto right = std::bit_cast<Words>(b);
    // Unlike a loop, this stays in registers at any level of optimisation.
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      return std::bit_cast<T>(Words{static_cast<Words::value_type>(op(left[i], right[i]))...});
    }(std::make_index_sequence<std::tuple_size_v<Words>>{});
  }
};

namespace detail::semiring {

/// Add on a T, seen as an operation on words. An element that is not declared to have several is one word.
template <class T, class Add>
struct ByWord {
  using Word = T;
  using Op = Add;
  static constexpr int count = 1;
  static constexpr Op op_of(const Add& add) { return add; }
};

template <class T, class Inner, class Given>
struct ByWord<T, wordwise<Inner, Given>> {
  using Word = WordsOf<T, Inner, Given>::Word;
  using Op = Inner;
  static constexpr int count = std::tuple_size_v<typename WordsOf<T, Inner, Given>::type>;
  static constexpr Op op_of(const wordwise<Inner, Given>& add) { return add.op; }
};

template <class Op>
inline constexpr bool zero_is_no_identity =
    std::same_as<Op, minimum> || std::same_as<Op, maximum> || is_a<Op, std::bit_and> || is_a<Op, std::multiplies> ||
    is_a<Op, std::logical_and>;

template <class Number, class Op>
constexpr Number identity_of() {
  static_assert(std::is_arithmetic_v<Number>,
                "T{} is no identity of this operation; pass one, as in product(A, identity)");
  using Limits = std::numeric_limits<Number>;
  if constexpr (std::same_as<Op, minimum>) {
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  } else if constexpr (std::same_as<Op, maximum>) {
    return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  } else {
    return static_cast<Number>(is_a<Op, std::bit_and> ? -1 : 1);
  }
}

/// Whether this is min-plus or max-plus on integers, where a limit of the type stands for infinity.
template <class T, class Add, class Multiply, class Value>
inline constexpr bool is_tropical_on_integers =
    (std::same_as<Add, minimum> || std::same_as<Add, maximum>) && is_a<Multiply, std::plus> && std::is_integral_v<T> &&
    std::is_integral_v<Value> && !std::same_as<T, bool>;

/// value + x, where infinity stays what it is and a sum stops at the limits. Wrapped around, it would win the row.
template <class Add, class T, class Value>
constexpr T saturating_sum(Value value, T x) {
  using Limits = std::numeric_limits<T>;
  using U = std::make_unsigned_t<std::common_type_t<T, Value, int>>;
  constexpr bool has_infinity = std::same_as<Add, minimum> || std::is_signed_v<T>;
  if (has_infinity && x == identity_of<T, Add>()) return x;
  const auto step = static_cast<U>(+value);
  const auto from = static_cast<U>(+x);
  if (value > 0) return step > static_cast<U>(Limits::max()) - from ? Limits::max() : static_cast<T>(from + step);
  return U{0} - step > from - static_cast<U>(Limits::lowest()) ? Limits::lowest() : static_cast<T>(from + step);
}

template <class T, class Add>
constexpr T default_identity() {
  using Word = ByWord<T, Add>::Word;
  using Op = ByWord<T, Add>::Op;
  if constexpr (zero_is_no_identity<Op>) {
    static_assert(!is_a<Op, std::bit_and> || !BeginsWith<T, bool> || std::same_as<Word, bool>,
                  "a bool can't have every bit set; pass an identity, or name bool as the word");
    std::array<Word, ByWord<T, Add>::count> words{};
    words.fill(identity_of<Word, Op>());
    return std::bit_cast<T>(words);
  } else {
    return T{};
  }
}

}  // namespace detail::semiring
}  // namespace krylith
