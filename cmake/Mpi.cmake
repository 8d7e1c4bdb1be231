# Finds MPI. Sets KRYLITH_HAS_MPI.

set(KRYLITH_HAS_MPI OFF)
if(KRYLITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 COMPONENTS CXX)
  set(KRYLITH_HAS_MPI ${MPI_FOUND})
endif()

# krylith_mpi_test(<name> <ranks> <command>...) gives CTest a program to run on so many ranks.
function(krylith_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  krylith_allow_mpiexec(${name})
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks})
endfunction()

# Open MPI must be told to run as root, and with more ranks than cores. It also leaks by design.
function(krylith_allow_mpiexec test)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
               OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
               ASAN_OPTIONS=detect_leaks=0)
endfunction()
