#pragma once

#include "core/loops/fill.hpp"
#include "formats/packed/values.hpp"

namespace krylith::detail::packed {

/// Whether to take memory for the values that a matrix has, or for any that it may come to have.
enum class Room { as_needed, for_any_values };

/// Values kept as narrowly as they allow. New ones may widen the storage. That is never undone, so that a refresh
/// doesn't repeat an attempt that has failed.
template <class T>
class NarrowValues {
 public:
  /// It takes memory at once for so many values of any kind.
  NarrowValues(const Executor& exec, std::int64_t reserved)
      : memory_(Bytes::uninitialized(exec, reserved * std::int64_t{sizeof(T)})),
        dictionary_(Array<T>::uninitialized(exec, dictionary_size)),
        values_{narrowest_storage<T>, memory_.data(), dictionary_.data()} {}

  const AnyValues<T>& get() const { return values_; }

  /// Calls try_to_store(values) with wider and wider storages for `slots` values, until it returns true.
  template <class TryToStore>
  void store(std::int64_t slots, const TryToStore& try_to_store) {
    const Executor exec = dictionary_.executor();
    for (;; values_.storage = wider_than<T>(values_.storage)) {
      if (slots * values_.bytes_each() > memory_.size()) {
        memory_ = Bytes::uninitialized(exec, slots * values_.bytes_each());
        values_.data = memory_.data();
      }
      if (values_.storage == Storage::dictionary) fill_adjacent(exec, dictionary_.data(), dictionary_size, 0);
      if (values_.visit(try_to_store)) return;
    }
  }

 private:
  using Bytes = Array<std::byte>;

  Bytes memory_;
  Array<T> dictionary_;
  AnyValues<T> values_;
};

}  // namespace krylith::detail::packed
