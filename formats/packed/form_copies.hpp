#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <utility>
#include <variant>

#include "formats/conversion/moves.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail::packed {

/// A packed matrix transposed or conjugated, in CSR. Each form is made, and later renewed, only when it is asked for.
template <class T>
class FormCopies {
 public:
  /// `read_values()` gives the packed values in the order of `pattern`.
  template <class ReadValues>
  const SparseImpl<T>& get(Form form, const AnyCsrPattern& pattern, const ReadValues& read_values) {
    const std::lock_guard lock(mutex_);
    std::optional<Copy>& copy = copies_[form.transposed][form.conjugated];
    if (!copy) copy = std::visit([](const auto& typed) { return around(typed); }, pattern_in(form, pattern));
    if (!copy->is_current) {
      Values values = copy->matrix.values();
      const auto gather = [&](const auto& typed) {
        gather_into(read_values(), typed.sources, values, form.conjugated);
      };
      std::visit(gather, copy->pattern);
      copy->is_current = true;
    }
    return sparse_impl(copy->matrix);
  }

  /// When the packed values change.
  void outdate() {
    for (auto& twins : copies_) {
      for (std::optional<Copy>& copy : twins) {
        if (copy) copy->is_current = false;
      }
    }
  }

 private:
  using Values = Array<Public<T>>;

  struct Copy {
    AnyCsrPattern pattern;
    Sparse<Public<T>> matrix;
    bool is_current = false;
  };

  template <class I>
  static Copy around(const CsrPattern<I>& pattern) {
    return {pattern, csr_around(pattern, Values::uninitialized(pattern.executor(), pattern.nnz()))};
  }

  AnyCsrPattern pattern_in(Form form, const AnyCsrPattern& pattern) const {
    if (!form.transposed) return pattern;
    if (const std::optional<Copy>& twin = copies_[form.transposed][!form.conjugated]) return twin->pattern;
    return std::visit([](const auto& typed) -> AnyCsrPattern { return transposed(typed); }, pattern);
  }

  std::mutex mutex_;
  std::array<std::array<std::optional<Copy>, 2>, 2> copies_;  ///< [transposed][conjugated]
};

}  // namespace krylith::detail::packed
