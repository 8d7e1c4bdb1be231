#include "krylith/compose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
using Parts = std::vector<Operator<Public<T>>>;

/// What all composed operators have in common.
template <class T>
class Composite : public OperatorImpl<T> {
 public:
  Composite(std::string_view name, Parts<T> parts, std::int64_t rows, std::int64_t cols)
      : OperatorImpl<T>(parts.front().executor(), rows, cols),
        name_(name),
        parts_(std::move(parts)),
        active_(parts_.size()) {
    for (std::size_t k = 0; const auto& part : parts_) {
      active_[k++] = &impl(part);
      check_same_executor("one part of an operator", part.executor(), "another", this->executor());
      const RowDistribution of_part = impl(part).distribution();
      if (!of_part.is_split()) continue;
      if (distribution_.is_split() && distribution_.ranks != of_part.ranks)
        throw InvalidArgument("the parts of an operator are distributed over different communicators");
      distribution_ = of_part;
    }
  }

  std::string_view name() const final { return name_; }
  RowDistribution distribution() const final { return distribution_; }
  void multiply(const Product<T>& product) const final { apply(product, false); }
  void multiply_adjoint(const Product<T>& product) const final { apply(product, true); }

  /// A part's estimates of its own matrix's condition say nothing of the whole.
  OperatorTraits traits() const final {
    OperatorTraits all{.suits_cg = keeps_definiteness(), .is_composed = true};
    for (const auto& part : parts_) {
      const OperatorTraits one = impl(part).traits();
      all.calls_user |= one.calls_user;
      all.suits_cg &= one.suits_cg;
      all.is_variable |= one.is_variable;
      all.is_costly |= one.is_costly;
      for (const std::string& warning : one.warnings) {
        if (std::ranges::find(all.warnings, warning) == all.warnings.end()) all.warnings.push_back(warning);
      }
    }
    return all;
  }

  const OperatorImpl<T>* for_solve() const final {
    for (std::size_t k = 0; k < parts_.size(); ++k) active_[k] = impl(parts_[k]).for_solve();
    return this;
  }

  void refresh() final {
    for (auto& part : parts_) part.refresh();
  }

  void keep_packed(bool wanted) final {
    for (const auto& part : parts_) impl(part).keep_packed(wanted);
  }

 protected:
  void apply_part(std::size_t index, const Product<T>& product, bool adjoint) const {
    const OperatorImpl<T>& part = *active_[index];
    if ((adjoint ? part.cols() : part.rows()) == 0 && !distribution_.is_split()) return;
    adjoint ? part.multiply_adjoint(product) : part.for_apply()->multiply(product);
  }

 private:
  virtual void apply(const Product<T>& product, bool adjoint) const = 0;
  virtual bool keeps_definiteness() const { return false; }

  std::string_view name_;
  Parts<T> parts_;
  mutable std::vector<std::atomic<const OperatorImpl<T>*>> active_;  ///< each part, or what a solve put in its place
  RowDistribution distribution_{.all_rows = this->rows()};
};

template <class T>
class ProductOf final : public Composite<T> {
 public:
  ProductOf(const Operator<Public<T>>& A, const Operator<Public<T>>& B)
      : Composite<T>("product", {A, B}, A.rows(), B.cols()), between_(Array<T>::uninitialized(A.executor(), A.cols())) {
    // A solver that has stopped may skip the first product, and not the second.
    fill_adjacent(A.executor(), between_.data(), between_.size(), 0);
  }

 private:
  void apply(const Product<T>& product, bool adjoint) const override {
    const std::lock_guard lock(between_mutex_);
    Product<T> second = product;
    second.x = {between_.data()};
    this->apply_part(adjoint ? 0 : 1, {.x = product.x, .y = {between_.data()}, .control = product.control}, adjoint);
    this->apply_part(adjoint ? 1 : 0, second, adjoint);
  }

  mutable Array<T> between_;
  mutable std::mutex between_mutex_;
};

/// A factor times A, or times its adjoint.
template <class T>
class MultipleOf final : public Composite<T> {
 public:
  MultipleOf(T factor, const Operator<Public<T>>& A, bool is_adjoint)
      : Composite<T>(is_adjoint ? "adjoint" : "multiple", {A}, is_adjoint ? A.cols() : A.rows(),
                     is_adjoint ? A.rows() : A.cols()),
        factor_(factor),
        is_adjoint_(is_adjoint) {}

 private:
  void apply(const Product<T>& product, bool adjoint) const override {
    Product<T> scaled = product;
    scaled.alpha = product.alpha * (adjoint ? conj(factor_) : factor_);
    this->apply_part(0, scaled, adjoint != is_adjoint_);
  }
  bool keeps_definiteness() const override { return real(factor_) > 0 && factor_ == conj(factor_); }

  T factor_;
  bool is_adjoint_;
};

/// The first row and column of a part within the whole.
struct Corner {
  std::int64_t row = 0;
  std::int64_t col = 0;
};

/// A sum of parts that each have their own place. They cover all the rows, and any two cover the same or different
/// ones.
template <class T>
class SumOf final : public Composite<T> {
 public:
  SumOf(std::string_view name, const Parts<T>& parts, std::vector<Corner> corners, std::int64_t rows, std::int64_t cols)
      : Composite<T>(name, parts, rows, cols), corners_(std::move(corners)) {
    for (const auto& part : parts) sizes_.push_back({part.rows(), part.cols()});
  }

 private:
  void apply(const Product<T>& product, bool adjoint) const override {
    const auto along_y = adjoint ? &Corner::col : &Corner::row;
    const auto along_x = adjoint ? &Corner::row : &Corner::col;
    for (std::size_t k = 0; k < corners_.size(); ++k) {
      Product<T> term = product;
      term.x.data += corners_[k].*along_x * term.x.stride;
      term.y.data += corners_[k].*along_y * term.y.stride;
      for (std::size_t earlier = 0; earlier < k; ++earlier) {
        if (corners_[earlier].*along_y == corners_[k].*along_y && sizes_[earlier].*along_y > 0) term.beta = T{1};
      }
      this->apply_part(k, term, adjoint);
    }
  }

  bool keeps_definiteness() const override {
    return std::ranges::all_of(corners_, [](const Corner& corner) { return corner.row == corner.col; });
  }

  std::vector<Corner> corners_;
  std::vector<Corner> sizes_;
};

template <template <class> class Impl, Scalar T, class... Arguments>
Operator<T> compose(const Arguments&... arguments) {
  return Access::make<Operator<T>>(std::make_shared<Impl<Native<T>>>(arguments...));
}

/// The start of each row or column of blocks, and then the total. `size(i, k)` is that of line i's block k, if any.
template <class Size>
std::vector<std::int64_t> block_starts(std::string_view line, std::size_t lines, std::size_t length, const Size& size) {
  std::vector<std::int64_t> starts{0};
  for (std::size_t i = 0; i < lines; ++i) {
    std::optional<std::int64_t> common;
    for (std::size_t k = 0; k < length; ++k) {
      const std::optional<std::int64_t> own = size(i, k);
      if (own && common && own != common) {
        throw InvalidArgument(fmt::format("{0} {1} of the blocks, counting from 0, has blocks of {2} and {3} {0}s",
                                          line, i, *common, *own));
      }
      if (own) common = own;
    }
    if (!common) throw InvalidArgument(fmt::format("{} {} of the blocks is all zero, so it has no size", line, i));
    starts.push_back(starts.back() + *common);
  }
  return starts;
}

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> operator*(const Operator<T>& A, const Operator<T>& B) {
  if (A.cols() != B.rows()) {
    throw InvalidArgument(
        fmt::format("a {} x {} operator can't multiply a {} x {} one", A.rows(), A.cols(), B.rows(), B.cols()));
  }
  return detail::compose<detail::ProductOf, T>(A, B);
}

template <Scalar T>
Operator<T> operator*(std::type_identity_t<T> alpha, const Operator<T>& A) {
  return detail::compose<detail::MultipleOf, T>(detail::to_native(alpha), A, false);
}

template <Scalar T>
Operator<T> operator+(const Operator<T>& A, const Operator<T>& B) {
  if (A.rows() != B.rows() || A.cols() != B.cols()) {
    throw InvalidArgument(
        fmt::format("a {} x {} operator can't be added to a {} x {} one", A.rows(), A.cols(), B.rows(), B.cols()));
  }
  return detail::compose<detail::SumOf, T>("sum", std::vector{A, B}, std::vector<detail::Corner>(2), A.rows(),
                                           A.cols());
}

template <Scalar T>
Operator<T> adjoint(const Operator<T>& A) {
  return detail::compose<detail::MultipleOf, T>(detail::Native<T>{1}, A, true);
}

template <Scalar T>
Operator<T> block_operator(const std::vector<std::vector<std::optional<Operator<T>>>>& blocks) {
  const std::size_t across = blocks.empty() ? 0 : blocks.front().size();
  if (across == 0 || std::ranges::any_of(blocks, [&](const auto& row) { return row.size() != across; }))
    throw InvalidArgument("every row of blocks must have the same length, at least 1; write {} for a zero block");
  const auto rows = detail::block_starts("row", blocks.size(), across, [&](std::size_t i, std::size_t j) {
    return blocks[i][j] ? std::optional(blocks[i][j]->rows()) : std::nullopt;
  });
  const auto cols = detail::block_starts("column", across, blocks.size(), [&](std::size_t j, std::size_t i) {
    return blocks[i][j] ? std::optional(blocks[i][j]->cols()) : std::nullopt;
  });
  std::vector<Operator<T>> parts;
  std::vector<detail::Corner> corners;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (std::size_t j = 0; j < across; ++j) {
      if (!blocks[i][j]) continue;
      if (detail::impl(*blocks[i][j]).distribution().is_split())
        throw InvalidArgument("a block can't be distributed; compose blocks within one rank, inside mpi::schwarz");
      parts.push_back(*blocks[i][j]);
      corners.push_back({rows[i], cols[j]});
    }
  }
  return detail::compose<detail::SumOf, T>("blocks", parts, corners, rows.back(), cols.back());
}

#define KRYLITH_INSTANTIATE(T)                                            \
  template Operator<T> operator*(const Operator<T>&, const Operator<T>&); \
  template Operator<T> operator*(T, const Operator<T>&);                  \
  template Operator<T> operator+(const Operator<T>&, const Operator<T>&); \
  template Operator<T> adjoint(const Operator<T>&);                       \
  template Operator<T> block_operator(const std::vector<std::vector<std::optional<Operator<T>>>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
