find_package(CLI11 2 REQUIRED)
include_directories(.)

add_executable(krylith_bench main.cpp tables/amg_table.cpp tables/choice_tables.cpp tables/format_table.cpp host_platform.cpp baselines/host_xor.cpp
                             tables/pattern_table.cpp problem.cpp race.cpp tables/solver_table.cpp tables/spmm_table.cpp tables/spmv_table.cpp
                             tables/spgemm_table.cpp system.cpp table.cpp baselines/textbook_cg.cpp tables/whole_solve_table.cpp)
# With OpenMP, Eigen's sparse product gets as many threads as ours.
target_link_libraries(krylith_bench PRIVATE krylith::krylith CLI11::CLI11 Eigen3::Eigen OpenMP::OpenMP_CXX fmt::fmt)
krylith_precompile(krylith_bench fmt/format.h)

set(KRYLITH_BASELINE_FLAGS -march=native
    CACHE STRING "For the Eigen baseline. Clear it to run the benchmarks on another machine than the one that builds them")
# GCC 12 warns of uninitialised values inside its own AVX-512 header.
krylith_source_options(host_platform.cpp ${KRYLITH_BASELINE_FLAGS} $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# It only reads flags, and optimising it would slow the build.
krylith_source_options(main.cpp -O0)
# They time with the library's private core/timing.hpp.
target_include_directories(krylith_bench PRIVATE ${PROJECT_SOURCE_DIR})

if(KRYLITH_HAS_CUDA)
  target_sources(krylith_bench PRIVATE cuda_platform.cpp baselines/cuda_xor.cu baselines/cusparse_products.cpp)
  target_compile_definitions(krylith_bench PRIVATE KRYLITH_BENCH_CUDA)
  target_link_libraries(krylith_bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusparse)
endif()

# Eigen's solvers take a minute to compile, so only `make sweep` builds it.
add_executable(krylith_sweep EXCLUDE_FROM_ALL sweep/sweep.cpp)
target_link_libraries(krylith_sweep PRIVATE krylith::krylith Eigen3::Eigen OpenMP::OpenMP_CXX fmt::fmt)
krylith_source_options(sweep/sweep.cpp ${KRYLITH_BASELINE_FLAGS} $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

if(KRYLITH_HAS_MPI)
  add_executable(krylith_bench_ranks over_ranks.cpp)
  target_link_libraries(krylith_bench_ranks PRIVATE krylith::krylith MPI::MPI_CXX fmt::fmt OpenMP::OpenMP_CXX)
  # It reaches the library's private split matrix.
  target_include_directories(krylith_bench_ranks PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(krylith_bench_ranks PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
  target_compile_options(krylith_bench_ranks PRIVATE -O0)
endif()

if(KRYLITH_HYPRE)
  find_package(MPI REQUIRED COMPONENTS CXX)
  find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
  find_library(HYPRE_LIBRARY HYPRE REQUIRED)
  add_executable(krylith_vs_hypre hypre_race.cpp problem.cpp table.cpp)
  target_include_directories(krylith_vs_hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_include_directories(krylith_vs_hypre PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(krylith_vs_hypre PRIVATE krylith::krylith ${HYPRE_LIBRARY} MPI::MPI_CXX fmt::fmt)
endif()

find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
if(METIS_INCLUDE_DIR AND METIS_LIBRARY)
  add_executable(krylith_vs_metis orderings.cpp)
  target_link_libraries(krylith_vs_metis PRIVATE krylith::krylith ${METIS_LIBRARY} fmt::fmt)
  # It orders patterns through the library's private interface.
  target_include_directories(krylith_vs_metis PRIVATE ${PROJECT_SOURCE_DIR} ${METIS_INCLUDE_DIR})
  target_compile_definitions(krylith_vs_metis PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
endif()

if(KRYLITH_TESTS)
  # It takes its grids from the tests.
  add_executable(krylith_bench_amg_grids amg_grids.cpp problem.cpp)
  target_link_libraries(krylith_bench_amg_grids PRIVATE krylith_test_problems fmt::fmt)
  target_include_directories(krylith_bench_amg_grids PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(krylith_bench_amg_grids PRIVATE -O0)

  # The exit status says whether every result was right. It never depends on a time.
  add_test(NAME benchmarks.results_are_right
           COMMAND krylith_bench --all-kernels --pattern-rows 300 diffusion7:6 convection7:5)
  set_tests_properties(benchmarks.results_are_right PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()
