#include <cstdlib>
#include <thread>
#include <vector>

#include "core/backend.hpp"
#include "core/instantiate.hpp"
#include "distributed/communicator.hpp"
#include "krylith/mpi.hpp"
#include "preconditioners/amg/rigid_body_modes.hpp"

namespace krylith::mpi {

using detail::distributed::Communicator;

Executor best_executor(MPI_Comm comm) {
  const std::shared_ptr<Communicator> ranks = Communicator::of(comm);
  return ranks->collectively([&] {
    const std::vector<int> gpus = detail::candidate_gpus();
    const int own = gpus.empty() ? -1 : gpus[ranks->rank_on_node() % gpus.size()];
    const bool has_gpu = own >= 0 && detail::is_usable_gpu(own);
    return detail::RowDistribution{ranks.get()}.all(has_gpu) ? Executor::cuda(own) : cpu_executor(comm);
  });
}

// OpenMP alone would give every rank that isn't bound to its own cores all of them.
Executor cpu_executor(MPI_Comm comm) {
  const int ranks = Communicator::of(comm)->size_of_node();
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return Executor::cpu();
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks;
  return Executor::cpu(std::clamp(share, 1, Executor::cpu().threads()));
}

template <Scalar T>
Dense<T> rigid_body_modes(MPI_Comm comm, const Dense<T>& coordinates) {
  Communicator& ranks = *Communicator::of(comm);
  return ranks.collectively([&] {
    const detail::RowDistribution all{&ranks};
    all.require_same({{"the number of coordinates a node", std::to_string(coordinates.cols())}});
    return detail::rigid_body_modes(coordinates, all);
  });
}

#define KRYLITH_INSTANTIATE(T) template Dense<T> rigid_body_modes(MPI_Comm, const Dense<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

double sum(MPI_Comm comm, double own) {
  Communicator& ranks = *Communicator::of(comm);
  return ranks.collectively([&] { return detail::RowDistribution{&ranks}.total(own); });
}

void together(MPI_Comm comm, const std::function<void()>& work) { Communicator::of(comm)->together(work); }

}  // namespace krylith::mpi
