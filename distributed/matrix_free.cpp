#include <fmt/format.h>

#include <atomic>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/operator/operator_impl.hpp"
#include "core/ranks/partition.hpp"
#include "distributed/communicator.hpp"
#include "krylith/mpi.hpp"

namespace krylith::detail::distributed {
namespace {

/// A rank's operator, as its rows of one over all ranks. It hides any entries, since they are not those of the whole.
template <class T>
class MatrixFree final : public OperatorImpl<T> {
 public:
  MatrixFree(std::shared_ptr<Communicator> comm, const Operator<Public<T>>& local)
      : OperatorImpl<T>(local.executor(), local.rows(), local.cols()),
        comm_(std::move(comm)),
        local_(local),
        active_(&impl(local)) {
    distribution_ = Partition(*comm_, local.rows()).distribution();
    agree_on_traits();
  }

  std::string_view name() const override { return "matrix-free"; }
  RowDistribution distribution() const override { return distribution_; }
  OperatorTraits traits() const override { return traits_; }

  void multiply(const Product<T>& product) const override {
    if (takes_part()) active_.load()->for_apply()->multiply(product);
  }

  void multiply_adjoint(const Product<T>& product) const override {
    if (takes_part()) active_.load()->multiply_adjoint(product);
  }

  const OperatorImpl<T>* for_solve() const override {
    active_ = impl(local_).for_solve();
    return this;
  }

  void refresh() override {
    meet_other_ranks();
    local_.refresh();
    agree_on_traits();
  }

 private:
  /// Nothing can release a rank from the caller's own calls to MPI, so none may enter them once another has failed.
  void meet_other_ranks() const { distribution_.any(false); }

  /// The caller's function may communicate, so it is called even without rows.
  bool takes_part() const {
    if (!traits_.calls_user) return this->rows() > 0;
    meet_other_ranks();
    return this->rows() > 0 || impl(local_).traits().calls_user;
  }

  /// They steer what the ranks say to each other.
  void agree_on_traits() {
    const OperatorTraits own = impl(local_).traits();
    traits_ = {.calls_user = distribution_.any(own.calls_user),
               .suits_cg = distribution_.all(own.suits_cg || this->rows() == 0),
               .is_variable = distribution_.any(own.is_variable),
               // So that a solver still equilibrates a matrix's rows, by estimates.
               .is_composed = distribution_.any(own.is_composed || impl(local_).entries() != nullptr),
               .is_costly = distribution_.any(own.is_costly),
               .magnification = distribution_.ranks->largest(own.magnification),
               .hidden_condition = distribution_.ranks->largest(own.hidden_condition),
               .warnings = own.warnings};
  }

  std::shared_ptr<Communicator> comm_;
  Operator<Public<T>> local_;
  mutable std::atomic<const OperatorImpl<T>*> active_;  ///< `local_`, or what a solve put in its place
  RowDistribution distribution_;
  OperatorTraits traits_;
};

template <class T>
void check_local(const OperatorImpl<T>& local, int ranks) {
  if (local.distribution().is_split()) throw InvalidArgument("this operator is distributed already; use it as it is");
  if (local.rows() != local.cols()) {
    throw InvalidArgument(fmt::format(
        "the local operator is {} x {}, but must be square: it takes this rank's rows of x, and gives those of y",
        local.rows(), local.cols()));
  }
  if (const OperatorTraits traits = local.traits();
      ranks > 1 && local.rows() == 0 && traits.is_composed && traits.calls_user) {
    throw InvalidArgument(
        "a composed operator without rows doesn't call its functions, for which other ranks may wait; give each "
        "function to mpi::matrix_free, and compose the results");
  }
}

}  // namespace
}  // namespace krylith::detail::distributed

namespace krylith::mpi {

template <Scalar T>
Operator<T> matrix_free(MPI_Comm comm, const Operator<T>& local) {
  using namespace detail;
  const auto ranks = distributed::Communicator::of(comm);
  return ranks->collectively([&] {
    RowDistribution{ranks.get()}.require_same({{"the scalar type", std::string(scalar_name<T>())},
                                               {"the executor", local.executor().is_gpu() ? "a GPU" : "the CPU"}});
    distributed::check_local(impl(local), ranks->size());
    if (ranks->size() == 1) return local;  // as a lone rank's Matrix is an ordinary one
    return Access::make<Operator<T>>(std::make_shared<distributed::MatrixFree<Native<T>>>(ranks, local));
  });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> matrix_free(MPI_Comm, const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::mpi
