// On two ranks, with an old GPU and two good ones.

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <set>

#include "core/ranks/halo.hpp"
#include "cuda_stand_in.hpp"
#include "distributed/communicator.hpp"
#include "krylith/mpi.hpp"

namespace {

std::set<int> current_in_mpi;

void note_current_gpu() {
  int device = -1;
  cudaGetDevice(&device);
  current_in_mpi.insert(device);
}

}  // namespace

// The library finds these before MPI's own.

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  note_current_gpu();
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

int MPI_Testall(int count, MPI_Request* requests, int* are_complete, MPI_Status* statuses) {
  note_current_gpu();
  return PMPI_Testall(count, requests, are_complete, statuses);
}

namespace krylith::test {
namespace {

TEST(RanksOnGpus, ExchangeWithTheirOwnGpuCurrentAndTouchNoOther) {
  using namespace detail;
  using namespace detail::distributed;
  const Executor exec = mpi::best_executor(MPI_COMM_WORLD);
  Communicator& comm = *Communicator::of(MPI_COMM_WORLD);
  EXPECT_EQ(exec.device(), 1 + comm.rank());
  {
    const Routes routes(Partition(comm, 1), {1 - comm.rank()});
    Halo<double> halo(exec, routes);
    auto x = Array<double>::uninitialized(exec, 1);
    current_in_mpi.clear();
    halo.fetch({x.data()});
    halo.add_back(x.data());
  }
  EXPECT_EQ(current_in_mpi, std::set{exec.device()});
  EXPECT_EQ(stand_in::opened(), std::set{exec.device()});
  EXPECT_EQ(stand_in::blocks_held(), 0);
}

}  // namespace
}  // namespace krylith::test
