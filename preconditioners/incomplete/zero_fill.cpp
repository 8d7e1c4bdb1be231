// ic0 and ilu0: by colours on A's executor, or else row by row on the host.

#include <fmt/format.h>

#include <mutex>

#include "core/interruption.hpp"
#include "core/option_table.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/algebra.hpp"
#include "krylith/ic.hpp"
#include "krylith/ilu.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/incomplete/coloured_factors.hpp"
#include "preconditioners/incomplete/incomplete_factors.hpp"
#include "preconditioners/structure/constraints.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith {
namespace detail::factor {
namespace {

/// Below this the host's set-up takes a few milliseconds, and the natural order needs fewer iterations.
constexpr std::int64_t fewest_rows_to_colour = 50'000;

/// A clique takes a colour for each of its rows.
constexpr std::int64_t longest_row_to_colour = 256;

template <class T>
class ColouredInverse final : public Preconditioner<T> {
 public:
  ColouredInverse(const Operator<Public<T>>& A, const ColouredFactors<Wide<T>>& factors)
      : Preconditioner<T>(impl(A)), factors_(factors) {}

  std::string_view name() const override { return "multicolour"; }
  void multiply(const Product<T>& product) const override { solve(product, false); }
  void multiply_adjoint(const Product<T>& product) const override { solve(product, true); }

 private:
  void solve(const Product<T>& product, bool adjoint) const {
    const std::lock_guard lock(mutex_);
    factors_.solve(product, adjoint);
  }

  mutable ColouredFactors<Wide<T>> factors_;
  mutable std::mutex mutex_;
};

/// Joins each unknown to its node.
template <Scalar T>
Csr<T> nodes_of_unknowns(const Executor& exec, std::int64_t rows, int block_size) {
  return selection_matrix<T>(tabulated(exec, rows, structure::Quotient{counting(exec, rows).data(), block_size}),
                             rows / block_size);
}

/// A matrix with an entry for each block that has one.
template <Scalar T>
Csr<T> blocks_of(const Csr<T>& A, int block_size) {
  if (block_size == 1) return A;
  const Csr<T> E = nodes_of_unknowns<T>(A.executor(), A.rows(), block_size);
  return multiply(transposed(E), multiply(ones_on<T>({A.rows(), A.cols(), A.row_offsets(), A.columns()}), E));
}

/// With zeros stored, so that a zero-fill factorisation becomes one in blocks.
template <Scalar T>
Csr<T> with_whole_blocks(const Csr<T>& A, int block_size) {
  if (block_size == 1) return A;
  const Csr<T> E = nodes_of_unknowns<T>(A.executor(), A.rows(), block_size);
  return add<T>(1, A, 0, multiply(E, multiply(blocks_of(A, block_size), transposed(E))));
}

/// The diagonal takes the sign that most of it has, and is enlarged until the elimination succeeds, as on the host.
template <Scalar T>
ColouredFactors<Wide<Native<T>>> coloured_cholesky(const Csr<T>& A, const Colouring& colouring, double sign) {
  const Csr<T> hermitian = add<T>(0.5, A, 0.5, conjugate_transposed(A));
  double shift = 0;
  while (std::isfinite(shift)) {
    interruption_point();
    ColouredFactors<Wide<Native<T>>> factors(hermitian, colouring, {sign, shift});
    if (factors.pivots().replaced.count == 0) return factors;
    shift = std::max(2 * shift, shift < 1e3 ? 1e-3 : squared(shift));
  }
  throw InvalidArgument("ic0 overflows on the entries of A; scale A down");
}

template <Scalar T>
class ZeroFill {
 public:
  ZeroFill(const Operator<T>& A, const FactorOptions& options, bool is_hermitian)
      : options_(options), is_hermitian_(is_hermitian) {
    const CanonicalRows<Native<T>> rows(A, name());
    const bool gains = A.executor().is_gpu() && A.rows() >= fewest_rows_to_colour &&
                       row_lengths(rows.pattern()).longest <= longest_row_to_colour;
    if (options.ordering == Ordering::multicolour || (options.ordering == Ordering::automatic && gains)) {
      const Csr<T> blocks = blocks_of(structure::present_matrix(rows).csr(), options.block_size);
      colouring_ = colour({blocks.rows(), blocks.cols(), blocks.row_offsets(), blocks.columns()}, options.block_size);
    }
  }

  std::string_view name() const { return is_hermitian_ ? "ic0" : "ilu0"; }
  bool is_plain() const { return !colouring_ && options_.block_size == 1; }

  Assembled<T> operator()(const CanonicalRows<Native<T>>& rows) const {
    const Csr<T> A = with_whole_blocks(structure::present_matrix(rows).csr(), options_.block_size);
    if (colouring_ && std::isfinite(norm(as_dense(A.values())))) {
      if (auto made = by_colours(A, structure::classify_rows(structure::real_matrix(rows)).counts)) return *made;
    }
    const Operator<T> M = on_host(A);
    return {M, impl(M).traits()};
  }

  /// It also names the row of a matrix that isn't finite.
  Operator<T> on_host(const Operator<T>& A) const {
    FactorOptions options = options_;
    if (options.ordering == Ordering::multicolour) options.ordering = Ordering::natural;
    return is_hermitian_ ? ic0_on_host(A, options) : ilu0_on_host(A, options);
  }

 private:
  /// Nothing if the host's matching should do better.
  std::optional<Assembled<T>> by_colours(const Csr<T>& A, const structure::RowCounts& rows) const {
    const bool may_match = !is_hermitian_ && options_.matching && options_.ordering == Ordering::automatic;
    if (may_match && rows.hollow + rows.fixing > 0) return std::nullopt;
    const auto factors = is_hermitian_ ? coloured_cholesky(A, *colouring_, rows.negative > rows.positive ? -1 : 1)
                                       : ColouredFactors<Wide<Native<T>>>(A, *colouring_, {});
    const auto [count, first] = factors.pivots().replaced;
    if (may_match && count + factors.pivots().grown > 0) return std::nullopt;

    Assembled<T> made =
        assembled(make_operator<ColouredInverse>("factorising", Operator<T>(A), factors), is_hermitian_);
    if (count > 0) made.traits.warnings.push_back(warning_of_replaced(name(), count, first));
    const auto stretched = Dense<T>::uninitialized(A.executor(), A.rows());
    made.M.apply(random_vectors<T>(A.executor(), A.rows()), stretched);
    if (A.rows() > 0)
      made.traits.hidden_condition =
          static_cast<double>(norm(as_dense(A.values()))) * norm(stretched) / static_cast<double>(A.rows());
    return made;
  }

  FactorOptions options_;
  bool is_hermitian_;
  std::optional<Colouring> colouring_;
};

template <Scalar T>
Operator<T> zero_fill(const Operator<T>& A, const FactorOptions& options, bool is_hermitian) {
  require_square(impl(A));
  check_ranges(options);
  if (A.rows() % options.block_size != 0) {
    throw InvalidArgument(
        fmt::format("factor.block_size is {}, which doesn't divide A's {} rows", options.block_size, A.rows()));
  }
  const ZeroFill<T> factorise = with_host_memory("factorising", [&] { return ZeroFill<T>(A, options, is_hermitian); });
  return factorise.is_plain() ? factorise.on_host(A)
                              : reassembled<T>(factorise.name(), {A, factorise.name()}, factorise);
}

}  // namespace
}  // namespace detail::factor

template <Scalar T>
Operator<T> ic0(const Operator<T>& A, const FactorOptions& options) {
  return detail::factor::zero_fill(A, options, /*is_hermitian=*/true);
}

template <Scalar T>
Operator<T> ilu0(const Operator<T>& A, const FactorOptions& options) {
  return detail::factor::zero_fill(A, options, /*is_hermitian=*/false);
}

#define KRYLITH_INSTANTIATE(T)                                        \
  template Operator<T> ic0(const Operator<T>&, const FactorOptions&); \
  template Operator<T> ilu0(const Operator<T>&, const FactorOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
