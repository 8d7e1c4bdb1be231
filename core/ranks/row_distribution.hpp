#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "krylith/error.hpp"

namespace krylith::detail {

/// The processes that an operator's rows are split over. All of them make each call, within `together`.
class Ranks {
 public:
  /// The most terms of one sum.
  static constexpr std::size_t widest = 35;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// Replaces each term by its total over the ranks, which has the same bits on all of them.
  virtual void sum(std::span<double> terms) = 0;

  virtual double largest(double value) = 0;

  /// Each rank's text, on every rank.
  virtual std::vector<std::string> collect(std::string_view text) = 0;

  /// Runs `work`. If that throws on any rank, this throws on all of them, and they are in step again.
  virtual void together(const std::function<void()>& work) = 0;

 protected:
  ~Ranks() = default;
};

/// Something that must be the same on all ranks, since it steers what they say to each other.
struct Term {
  std::string_view name;
  std::string value;
};

/// Which of an operator's rows this process has. Without ranks it has them all, and each call here is trivial.
struct RowDistribution {
  Ranks* ranks = nullptr;
  std::int64_t first_row = 0;
  std::int64_t all_rows = 0;

  bool is_split() const { return ranks != nullptr; }

  /// The sums must consist of doubles that add one by one.
  template <class Sums>
  Sums total(const Sums& sums) const {
    if constexpr (!std::is_empty_v<Sums>) {
      constexpr std::size_t bytes = sizeof(Sums);
      using Doubles = std::array<double, bytes / sizeof(double)>;
      static_assert(std::tuple_size_v<Doubles> <= Ranks::widest);
      if (is_split()) {
        auto terms = std::bit_cast<Doubles>(sums);
        ranks->sum(terms);
        return std::bit_cast<Sums>(terms);
      }
    }
    return sums;
  }

  bool any(bool holds) const { return total(holds ? 1.0 : 0.0) > 0; }
  bool all(bool holds) const { return !any(!holds); }

  /// Throws unless every rank has these values.
  void require_same(std::initializer_list<Term> terms) const;

  /// Returns work(), or throws on every rank. As between ranks, std::bad_alloc becomes OutOfMemory.
  template <class Work, class Value = std::invoke_result_t<Work>>
  Value together(const Work& work) const {
    try {
      if (!is_split()) return work();
    } catch (const std::bad_alloc&) {
      throw OutOfMemory("out of memory on the host");
    }
    if constexpr (std::is_void_v<Value>) {
      ranks->together(std::cref(work));
    } else {
      std::optional<Value> value;
      ranks->together([&] { value.emplace(work()); });
      return *std::move(value);
    }
  }
};

}  // namespace krylith::detail
