krylith_layer(distributed ABOVE solvers
  SOURCES aggregates.cpp coarse_space.cpp communicator.cpp cuda_aware.cpp failure.cpp halo.cpp matrix.cpp
          overlap.cpp ranks.cpp redistribution.cpp routes.cpp schwarz.cpp split_csr.cpp
          split_pattern.cpp subdomain.cpp weights.cpp
  CUDA_SOURCES cuda/steps.cu)

target_link_libraries(krylith_distributed PUBLIC MPI::MPI_CXX)
