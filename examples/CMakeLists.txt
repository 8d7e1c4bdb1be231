# krylith_example(<file> <argument>...) builds a program and runs it as a test. An example checks its own result.
function(krylith_example file)
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE krylith::krylith)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # the library does the work
  add_test(NAME Example.${name} COMMAND ${name} ${ARGN})
  set_tests_properties(Example.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

krylith_example(solve_file.cpp ${CMAKE_CURRENT_SOURCE_DIR}/rod.mtx ${CMAKE_CURRENT_SOURCE_DIR}/rod_b.mtx rod_x.mtx)
krylith_example(sweep_folder.cpp ${CMAKE_CURRENT_SOURCE_DIR})
# This folder has one system, after files that aren't matrices.
set_tests_properties(Example.sweep_folder PROPERTIES PASS_REGULAR_EXPRESSION ",,,,0,.*rod.mtx.,given,cg,ilu0-rcm,0,1,")
krylith_example(wrap_arrays.cpp)
krylith_example(matrix_free.cpp)
krylith_example(elasticity.cpp)
krylith_example(sell_product.cpp)
krylith_example(packed_product.cpp)
krylith_example(dense_products.cpp)
krylith_example(break_even.cpp 4096)
krylith_example(shortest_paths.cpp)

krylith_example(eigen_solver.cpp)
target_link_libraries(eigen_solver PRIVATE Eigen3::Eigen)

krylith_example(solve_from_c.c)
set_target_properties(solve_from_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(solve_from_c PRIVATE -Wall -Wextra -pedantic-errors)
set_tests_properties(Example.solve_from_c PROPERTIES PASS_REGULAR_EXPRESSION "x = 1 2 3\n.*x = 0.5 1 1.5\n$")

krylith_example(solve_from_fortran.f90)
target_sources(solve_from_fortran PRIVATE ${PROJECT_SOURCE_DIR}/c/include/krylith.f90)
target_compile_options(solve_from_fortran PRIVATE -std=f2018 -Wall)
set_tests_properties(Example.solve_from_fortran PROPERTIES PASS_REGULAR_EXPRESSION "converged in .* = 0.250000\n$")

if(KRYLITH_HAS_MPI)
  add_executable(over_mpi over_mpi.cpp)
  target_link_libraries(over_mpi PRIVATE krylith::krylith MPI::MPI_CXX)
  target_compile_options(over_mpi PRIVATE -O0)
  krylith_mpi_test(Example.over_mpi 3 $<TARGET_FILE:over_mpi>)
endif()

if(KRYLITH_HAS_CUDA)
  krylith_example(own_kernel.cu)
  krylith_example(xor_blocks.cu)
  krylith_example(cusparse_to_bsr.cpp)
  target_link_libraries(cusparse_to_bsr PRIVATE CUDA::cusparse)
endif()
