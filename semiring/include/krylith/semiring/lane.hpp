#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "krylith/semiring/operations.hpp"
#include "krylith/semiring/plan.hpp"

// The arithmetic of a product, for the CPU and the GPU alike. Being constexpr, it needs no annotation for nvcc.

namespace krylith::detail::semiring {

/// Stands for the values that a pattern lacks, and for their multiplication.
struct None {};

template <class T, class Add, class Multiply = None, class MatrixValue = None>
struct Algebra {
  using Element = T;
  using Value = MatrixValue;
  using Words = ByWord<T, Add>;
  using Word = Words::Word;
  static constexpr int alignment = static_cast<int>(std::max(alignof(T), alignof(Word)));
  static constexpr bool has_values = !std::is_same_v<Value, None>;

  static constexpr bool saturates = is_tropical_on_integers<T, Add, Multiply, Value>;

  /// Threads would add to a word in any order, which leaves no trace in integers alone.
  static constexpr bool can_scatter = std::is_integral_v<Word> && sizeof(Word) <= 8;

  T identity;
  Add add;
  Multiply multiply;
};

/// All that one product works on, but for the layout.
template <class Algebra>
struct Operands {
  Algebra algebra;
  Call call;
  const void* values;
  Partials partials;
};

/// The operands as one thread of a team sees them: of each element, the one of its equal parts that is numbered `lane`.
template <class Algebra, int lanes = 1>
class Lane {
 public:
  using Word = Algebra::Word;
  using Op = Algebra::Words::Op;
  static constexpr int parts = lanes;
  static constexpr int words = Algebra::Words::count / parts;
  using Part = std::conditional_t<parts == 1, typename Algebra::Element, std::array<Word, words>>;
  using Whole = Operands<Algebra>;

  constexpr explicit Lane(const Whole& whole, int lane = 0)
      : whole_(whole), lane_(lane), identity_(std::bit_cast<std::array<Part, parts>>(whole.algebra.identity)[lane]) {}

  constexpr const Part& identity() const { return identity_; }
  constexpr Op op() const { return Algebra::Words::op_of(whole_.algebra.add); }

  constexpr const Part& x(std::int64_t i) const { return static_cast<const Part*>(whole_.call.x)[i * parts + lane_]; }
  constexpr Part& y(std::int64_t i) const { return static_cast<Part*>(whole_.call.y)[i * parts + lane_]; }
  constexpr Part& partial(std::int64_t i) const { return static_cast<Part*>(whole_.partials.sums)[i * parts + lane_]; }
  constexpr const Partials& partials() const { return whole_.partials; }

  constexpr Part plus(const Part& a, const Part& b) const {
    if constexpr (parts == 1) {
      return static_cast<Part>(whole_.algebra.add(a, b));
    } else {
      return wordwise<Op, Word>{op()}(a, b);
    }
  }

  /// The value of an entry, times an element of x.
  constexpr Part times([[maybe_unused]] std::int64_t entry, const Part& factor) const {
    if constexpr (Algebra::has_values) {
      const auto* values = static_cast<const Algebra::Value*>(whole_.values);
      if constexpr (Algebra::saturates) {
        return saturating_sum<Op>(values[entry], factor);
      } else {
        return static_cast<Part>(whole_.algebra.multiply(values[entry], factor));
      }
    } else {
      return factor;
    }
  }

  /// The first write to a row of y.
  constexpr void put(std::int64_t row, const Part& sum) const {
    y(row) = whole_.call.form.adds ? plus(y(row), sum) : sum;
  }

  /// The same, for the target of a slot.
  constexpr void deliver(std::int32_t target, const Part& sum) const {
    if (target >= 0) {
      put(target, sum);
    } else if (target != Lists::no_target) {
      partial(~target) = sum;
    }
  }

  /// In a transposed product, the element of x that the entries of a slot multiply.
  constexpr const Part& x_of_slot(std::int32_t target) const {
    return target == Lists::no_target ? identity_ : x(target >= 0 ? target : partials().rows[~target]);
  }

 private:
  const Whole& whole_;
  int lane_;
  Part identity_;
};

}  // namespace krylith::detail::semiring
