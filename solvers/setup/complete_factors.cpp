#include <fmt/format.h>

#include "core/cpu/memory_budget.hpp"
#include "krylith/identity.hpp"
#include "preconditioners/split/repartitioned.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {
namespace {

/// The factors of a matrix that is gathered onto the first rank. All ranks have their summary.
template <Scalar T>
class GatheredFactors final : public Repartitioned<Native<T>> {
 public:
  using Rows = CanonicalRows<Native<T>>;

  GatheredFactors(const Rows& A, const std::function<Operator<T>(const Operator<T>&)>& factorise)
      : Repartitioned<Native<T>>(A, structure::Repartition::onto_one_rank(A.pattern(), A.ghosts()), "direct",
                                 [&](const Rows& moved) {
                                   const Csr<T> whole = structure::present_matrix(moved).csr();
                                   return A.ghosts().ranks().rank() == 0 ? factorise(whole) : identity(whole);
                                 }) {
    share_summary();
  }

  const FactorSummary& summary() const { return summary_; }

  void refresh() override {
    Repartitioned<Native<T>>::refresh();
    share_summary();
  }

 private:
  void share_summary() {
    Ranks& ranks = *this->distribution().ranks;
    if (const FactorSummary* own = factor::summary_of<T>(this->inner())) summary_ = *own;
    const auto share = [&]<class... X>(X&... values) {
      ((values = all_gathered(ranks, std::vector{std::array<X, 1>{values}}).front()[0]), ...);
    };
    summary_.method = ranks.collect(summary_.method).front();
    share(summary_.entries, summary_.operations, summary_.bytes, summary_.in_float, summary_.on_host,
          summary_.is_singular, summary_.inertia, summary_.log_determinant, summary_.sign);
  }

  FactorSummary summary_;
};

/// The factors check their own memory, but the host's buffers for the gathering don't.
template <Scalar T>
void require_room_to_gather(const Ranks& ranks, std::int64_t entries) {
  constexpr std::int64_t bytes_an_entry = 2 * sizeof(T) + 4 * sizeof(std::int32_t);
  if (ranks.rank() == 0 && !cpu::has_room_for(entries * bytes_an_entry))
    throw OutOfMemory(fmt::format("too little memory to gather A's {} entries for the direct solver", entries));
}

}  // namespace

template <Scalar T>
MadePreconditioner<T> make_complete_factors(const Operator<T>& A, const SolveOptions& options,
                                            const factor::Limits& limits) {
  const auto factorise = [&](const Operator<T>& whole) {
    return make_preconditioner(*preconditioners::direct, whole, options, limits);
  };
  const auto* split = SplitRows<Native<T>>::behind(A);
  if (split == nullptr) return factorise(A);
  require_room_to_gather<T>(split->ghosts().ranks(), impl(A).entries()->count());
  const auto M = std::make_shared<GatheredFactors<T>>(rows_here(A, "direct"),
                                                      [&](const Operator<T>& whole) { return factorise(whole).M; });
  return {Access::make<Operator<T>>(M), std::nullopt, &M->summary()};
}

#define KRYLITH_INSTANTIATE(T) \
  template MadePreconditioner<T> make_complete_factors(const Operator<T>&, const SolveOptions&, const factor::Limits&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
