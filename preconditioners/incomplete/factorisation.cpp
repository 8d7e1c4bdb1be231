#include "direct/factorisation.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/option_table.hpp"
#include "direct/augmented.hpp"
#include "direct/inverse.hpp"
#include "krylith/ic.hpp"
#include "krylith/ilu.hpp"
#include "preconditioners/preconditioner.hpp"

namespace krylith {
namespace detail {
namespace factor {
namespace {

std::string_view name_of(Kind kind) {
  constexpr std::array names{"ic0", "ilu0", "ilut", "direct", "direct"};
  return names.at(static_cast<std::size_t>(kind));
}

template <class T>
HostRows<Wide<T>> download(const CanonicalRows<T>& A, Kind kind) {
  auto values = Array<Wide<T>>::uninitialized(A.executor(), A.pattern().nnz());
  A.copy_values(values.data());
  const std::vector<std::int32_t> offsets = A.pattern().offsets.to_vector();
  HostRows<Wide<T>> rows{{offsets.begin(), offsets.end()}, A.pattern().columns.to_vector(), values.to_vector()};
  for (std::int32_t i = 0; i < rows.rows(); ++i) {
    rows.for_each_in(i, [&](std::int32_t /*j*/, Wide<T> a) {
      if (is_finite(a)) return;
      throw InvalidArgument(fmt::format(
          "{} needs a finite matrix, but row {} of A, counting from 0, has an infinity or a NaN", name_of(kind), i));
    });
  }
  if (kind == Kind::normal) return augmented(rows, static_cast<std::int32_t>(A.pattern().cols), damping<T>());
  return kind == Kind::ic0 ? hermitian_part(rows) : std::move(rows);
}

FactorOptions settled(FactorOptions options, Kind kind) {
  if (options.ordering == Ordering::automatic)
    options.ordering = kind == Kind::ic0 || kind == Kind::ilu0 ? Ordering::natural : Ordering::amd;
  if (kind == Kind::ic0 || kind == Kind::normal) options.matching = false;
  if (kind == Kind::normal) options.pivot_threshold = 0;
  if (kind == Kind::complete || kind == Kind::normal) {
    options.drop_tolerance = 0;
    options.fill_limit = std::numeric_limits<double>::infinity();
  }
  return options;
}

template <class T>
class Factorisation final : public Preconditioner<T> {
 public:
  using W = Wide<T>;

  Factorisation(CanonicalRows<T> A, const HostRows<W>& rows, Kind kind, const FactorOptions& options,
                const Limits& limits)
      : Preconditioner<T>(A.executor(), A.pattern().cols),
        A_(std::move(A)),
        kind_(kind),
        options_(options),
        preparation_(magnitudes(rows), options),
        inverse_(A_.executor(), rows, preparation_, kind, options, limits) {}

  std::string_view name() const override { return name_of(kind_); }

  OperatorTraits traits() const override {
    const bool is_singular =
        preparation_.unmatched().count > 0 || (kind_ == Kind::complete && inverse_.replaced().count > 0);
    return {.suits_cg = kind_ == Kind::ic0,
            .is_costly = true,
            .hidden_condition = is_singular ? std::numeric_limits<double>::infinity() : inverse_.condition(),
            .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override {
    const std::lock_guard lock(inverse_mutex_);
    inverse_.multiply(product, this->rows());
  }

  void refresh() override {
    with_host_memory("factorising", [&] {
      const HostRows<W> rows = download(A_, kind_);
      preparation_.follow(magnitudes(rows));
      inverse_ = Inverse<W>(A_.executor(), rows, preparation_, kind_, options_, {});
    });
  }

  std::vector<std::string> warnings() const {
    if (const auto [count, first] = preparation_.unmatched(); count > 0) {
      return {
          fmt::format("A is structurally singular: its nonzeros allow a rank of at most {} of {}, and row {}, "
                      "counting from 0, is left without a pivot",
                      this->rows() - count, this->rows(), first)};
    }
    const auto [count, first] = inverse_.replaced();
    if (count == 0 || kind_ == Kind::normal) return {};
    return {fmt::format("{} replaced {} zero pivot{}{}; the first was in row {}, counting from 0", name(), count,
                        count == 1 ? "" : "s", kind_ == Kind::complete ? ", so A is singular to rounding" : "",
                        preparation_.rows()[first])};
  }

 private:
  CanonicalRows<T> A_;
  Kind kind_;
  FactorOptions options_;
  Preparation preparation_;
  mutable Inverse<W> inverse_;
  mutable std::mutex inverse_mutex_;  ///< for the vectors that it works in
};

}  // namespace

template <Scalar T>
Operator<T> factorise(const Operator<T>& A, Kind kind, const FactorOptions& options, const Limits& limits) {
  check_ranges(options);
  if (kind != Kind::normal) require_square(impl(A));
  return with_host_memory("factorising", [&] {
    const CanonicalRows<Native<T>> rows(A, name_of(kind));
    return Access::make<Operator<T>>(
        std::make_shared<Factorisation<Native<T>>>(rows, download(rows, kind), kind, settled(options, kind), limits));
  });
}

}  // namespace factor

}  // namespace detail

template <Scalar T>
Operator<T> ic0(const Operator<T>& A, const FactorOptions& options) {
  return detail::factor::factorise(A, detail::factor::Kind::ic0, options);
}

template <Scalar T>
Operator<T> ilu0(const Operator<T>& A, const FactorOptions& options) {
  return detail::factor::factorise(A, detail::factor::Kind::ilu0, options);
}

template <Scalar T>
Operator<T> ilut(const Operator<T>& A, const FactorOptions& options) {
  return detail::factor::factorise(A, detail::factor::Kind::ilut, options);
}

#define KRYLITH_INSTANTIATE(T)                                                                                   \
  template Operator<T> detail::factor::factorise(const Operator<T>&, Kind, const FactorOptions&, const Limits&); \
  template Operator<T> ic0(const Operator<T>&, const FactorOptions&);                                            \
  template Operator<T> ilu0(const Operator<T>&, const FactorOptions&);                                           \
  template Operator<T> ilut(const Operator<T>&, const FactorOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
