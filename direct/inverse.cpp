#include "direct/inverse.hpp"

#include "core/interruption.hpp"
#include "core/memory/host_capacity.hpp"
#include "core/numbers/hash.hpp"
#include "core/numbers/safe_norm.hpp"
#include "ordering/ordering.hpp"

namespace krylith::detail::factor {
namespace {

template <class W>
Factors<W> eliminate(HostRows<W> B, Kind kind, const FactorOptions& options, const Limits& limits) {
  // A growing array briefly takes three times its size, and the machine has more to hold than the factors.
  constexpr double bytes_an_entry = 4 * (sizeof(W) + sizeof(std::int32_t));
  const Monitor monitor = [&](const Cost& cost) {
    check_host_capacity("the factorisation", bytes_an_entry * cost.entries);
    if (cost.multiplications > limits.multiplications) throw Abandoned{};
    interruption_point();
  };
  monitor({.entries = static_cast<double>(B.nnz())});
  if (kind == Kind::ic0) return zero_fill_cholesky(std::move(B));
  if (kind == Kind::ilu0) return zero_fill_lu(B);
  if (kind != Kind::ilut) monitor(cost_of_elimination(hermitian_part(magnitudes(B)), host_capacity() / bytes_an_entry));
  return threshold_lu(B, options, monitor);
}

std::vector<Origin> entrances_of(const Preparation& preparation) {
  std::vector<Origin> entrances;
  entrances.reserve(preparation.rows().size());
  for (const std::int32_t i : preparation.rows()) entrances.push_back({i, preparation.scales().of_rows[i]});
  return entrances;
}

std::vector<Origin> exits_of(const Preparation& preparation, const Permutation& exchanged) {
  std::vector<Origin> exits(exchanged.size());
  for (std::int32_t p = 0; p < std::ssize(exits); ++p) {
    const std::int32_t j = preparation.columns()[exchanged[p]];
    exits[j] = {p, preparation.scales().of_columns[j]};
  }
  return exits;
}

template <class W>
double estimate_condition(const HostRows<W>& A, const Preparation& preparation, const Factors<W>& factors) {
  if (A.rows() == 0) return 1;
  std::vector<W> w;
  for (const auto [i, scale] : entrances_of(preparation)) w.push_back(mix(i) % 2 == 0 ? scale : -scale);
  for (const HostRows<W>* part : {&factors.L, &factors.U}) {
    solve_on_host<W>({A.rows(), part->offsets.data(), part->columns.data(), part->values.data(),
                      part == &factors.U ? factors.inverse_pivots.data() : nullptr},
                     w.data());
  }
  SafeNorm of_inverse;
  for (const auto [p, scale] : exits_of(preparation, factors.columns)) of_inverse.add(scale * w[p]);
  SafeNorm of_matrix;
  for (const W a : A.values) of_matrix.add(a);
  return static_cast<double>(of_matrix.value() * of_inverse.value() / A.rows());
}

}  // namespace

template <class W>
Inverse<W>::Inverse(const Executor& exec, const HostRows<W>& A, const Preparation& preparation, Kind kind,
                    const FactorOptions& options, const Limits& limits)
    : Inverse(exec, A, preparation, eliminate(preparation.applied(A), kind, options, limits)) {}

template <class W>
Inverse<W>::Inverse(const Executor& exec, const HostRows<W>& A, const Preparation& preparation, Factors<W> factors)
    : replaced_(factors.replaced),
      condition_(estimate_condition(A, preparation, factors)),
      entrances_(Array<Origin>::from_vector(exec, entrances_of(preparation))),
      exits_(Array<Origin>::from_vector(exec, exits_of(preparation, factors.columns))),
      L_(exec, std::move(factors.L), {}),
      U_(exec, std::move(factors.U), std::move(factors.inverse_pivots)),
      b_(Array<W>::uninitialized(exec, A.rows())) {}

#define KRYLITH_INSTANTIATE(W) template class Inverse<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
