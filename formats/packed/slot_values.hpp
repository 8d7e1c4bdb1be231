#pragma once

#include "core/loops/fill.hpp"
#include "formats/packed/encoding.hpp"
#include "formats/packed/value_steps.hpp"

namespace krylith::detail::packed {

/// Whether to take memory for the values that a matrix has, or for any that it may come to have.
enum class Room { as_needed, for_any_values };

/// The values in a layout's slots, kept as narrowly as they allow. New values may widen the storage or end the mirror.
/// Neither is undone, so that a refresh doesn't repeat an attempt that has failed.
template <class T>
class SlotValues {
 public:
  SlotValues(const Executor& exec, const AnyLayout& layout, Room room)
      : exec_(exec),
        layout_(layout),
        memory_(Bytes::uninitialized(exec, room == Room::as_needed ? bytes_for(layout, narrowest_storage<T>)
                                                                   : bytes_for(without_mirror(layout), Storage::full))),
        dictionary_(Array<T>::uninitialized(exec, dictionary_size)),
        values_{narrowest_storage<T>, memory_.data(), dictionary_.data()} {}

  const AnyLayout& layout() const { return layout_; }
  const AnyValues<T>& values() const { return values_; }
  std::int64_t bytes() const { return bytes_for(layout_, values_.storage); }

  void store(const SortedRows& A, const SortedValues<T>& from) {
    while (!try_to_store(A, from)) change_to(layout_, wider_than<T>(values_.storage));
    if (mirror_holds(A, from)) return;
    change_to(without_mirror(layout_), values_.storage);
    store(A, from);
  }

  /// The reverse, for the entries that have a slot.
  void load(const SortedRows& A, T* to) const {
    const auto load_rows = [&]<class Layout>(const Layout& layout) {
      for_each(exec_, layout.rows, LoadRows<T, Layout>{A, layout, values_, to});
    };
    std::visit(load_rows, layout_);
  }

 private:
  using Bytes = Array<std::byte>;

  static AnyLayout without_mirror(AnyLayout layout) {
    if (auto* diagonals = std::get_if<DiagonalLayout>(&layout)) diagonals->mirror = Mirror::none;
    return layout;
  }

  static std::int64_t bytes_for(const AnyLayout& layout, Storage storage) {
    return slots_of(layout) * AnyValues<T>{storage, nullptr, nullptr}.bytes_each();
  }

  void change_to(const AnyLayout& layout, Storage storage) {
    if (const std::int64_t bytes = bytes_for(layout, storage); bytes > memory_.size()) {
      memory_ = Bytes::uninitialized(exec_, bytes);
    }
    layout_ = layout;
    values_ = {storage, memory_.data(), dictionary_.data()};
  }

  bool try_to_store(const SortedRows& A, const SortedValues<T>& from) {
    if (values_.storage == Storage::dictionary) {
      fill_adjacent(exec_, dictionary_.data(), dictionary_size, 0);
    }
    const auto misfits = [&]<class Layout>(const Layout& layout) {
      return values_.visit([&]<class Values>(const Values& values) {
        return reduce(exec_, layout.stored_rows(), StoreRows<T, Layout, Values>{A, from, layout, values}).value;
      });
    };
    return std::visit(misfits, layout_) == 0;
  }

  bool mirror_holds(const SortedRows& A, const SortedValues<T>& from) const {
    if (mirror_of(layout_) == Mirror::none) return true;
    const auto& layout = std::get<DiagonalLayout>(layout_);
    return values_.visit([&]<class Values>(const Values& values) {
      return reduce(exec_, layout.rows, CheckMirror<T, Values>{A, from, layout, values}).value == 0;
    });
  }

  Executor exec_;
  AnyLayout layout_;
  Bytes memory_;
  Array<T> dictionary_;
  AnyValues<T> values_;
};

}  // namespace krylith::detail::packed
