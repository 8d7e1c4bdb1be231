krylith_layer(distributed ABOVE solvers io gallery)

# krylith/mpi.hpp includes all the other public headers.
target_include_directories(krylith_distributed PUBLIC $<TARGET_PROPERTY:krylith,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(krylith_distributed PUBLIC MPI::MPI_CXX)
