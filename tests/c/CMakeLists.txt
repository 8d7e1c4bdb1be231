krylith_test(c c_test.cpp)
target_link_libraries(test_c PRIVATE krylith_test_problems)

# Each compiles the module, as a user's program does, into a folder of its own.
function(fortran_program name source)
  add_executable(${name} ${source} ${PROJECT_SOURCE_DIR}/c/include/krylith.f90)
  target_link_libraries(${name} PRIVATE krylith::krylith)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                                           Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}_modules)
endfunction()

fortran_program(test_fortran module_test.f90)
add_test(NAME test_fortran COMMAND test_fortran)

if(KRYLITH_HAS_CUDA)
  target_sources(test_c PRIVATE c_stream_test.cpp)
  target_link_libraries(test_c PRIVATE CUDA::cudart)
endif()

if(KRYLITH_HAS_MPI)
  add_executable(test_c_mpi c_mpi_test.cpp ../distributed/main.cpp)
  target_link_libraries(test_c_mpi PRIVATE krylith::krylith GTest::gmock GTest::gtest MPI::MPI_CXX)
  set_target_properties(test_c_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(ranks 1 2 3)
    krylith_mpi_test(test_c_mpi/${ranks} ${ranks} $<TARGET_FILE:test_c_mpi>)
  endforeach()

  find_package(MPI COMPONENTS Fortran)
  if(MPI_Fortran_HAVE_F08_MODULE)
    fortran_program(test_fortran_mpi ranks_test.f90)
    target_link_libraries(test_fortran_mpi PRIVATE MPI::MPI_Fortran)
    foreach(ranks 1 2 3)
      krylith_mpi_test(test_fortran_mpi/${ranks} ${ranks} $<TARGET_FILE:test_fortran_mpi>)
    endforeach()
  endif()
else()
  fortran_program(test_fortran_no_mpi no_mpi_test.f90)
  add_test(NAME test_fortran_no_mpi COMMAND test_fortran_no_mpi)
endif()
