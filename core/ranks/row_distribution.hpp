#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "krylith/error.hpp"

namespace krylith::detail {

struct Message {
  int peer;
  void* data;
  std::size_t bytes;
};

/// The processes that an operator's rows are split over. All of them make each call, within `together`.
class Ranks : public std::enable_shared_from_this<Ranks> {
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

  /// Given a number for each rank, returns each rank's number for this one.
  virtual std::vector<std::int64_t> all_to_all(const std::vector<std::int64_t>& for_ranks) = 0;

  /// Each rank's number.
  std::vector<std::int64_t> all_gather(std::int64_t own) { return all_to_all(std::vector(size(), own)); }

  /// Fills in the other ranks' parts of `all`. Rank r has the elements from starts[r] to before starts[r + 1].
  virtual void all_gather_in_place(void* all, std::size_t element_size, std::span<const std::int64_t> starts) = 0;

  /// Calls `meanwhile`, unless it is null, while the messages travel. Those between two ranks arrive in order. Only the
  /// ranks that have messages need to call it.
  virtual void exchange(std::span<const Message> sends, std::span<const Message> receives,
                        const std::function<void()>& meanwhile) = 0;

  /// Whether a message may lie in the current GPU's memory.
  virtual bool takes_device_memory() const = 0;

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
