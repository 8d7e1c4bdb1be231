# It has the driver's name, by which the library loads that, and comes before the runtime in the programs that link it.
add_library(cuda_stand_in SHARED cuda_stand_in.cpp)
target_include_directories(cuda_stand_in SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

function(krylith_stand_in_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE cuda_stand_in krylith_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

krylith_stand_in_program(test_stand_in devices_test.cpp)
set(suites SecondGpu CallersGpu OldGpu GpuWithNoImage MixedGpus)
set(machines gg ggg o n ogg)
foreach(suite gpus IN ZIP_LISTS suites machines)
  add_test(NAME StandIn.${suite} COMMAND test_stand_in --gtest_filter=${suite}.*)
  set_tests_properties(StandIn.${suite} PROPERTIES ENVIRONMENT STAND_IN_GPUS=${gpus} FAIL_REGULAR_EXPRESSION " 0 tests")
endforeach()

set(with_old_gpu STAND_IN_GPUS=o LD_PRELOAD=$<TARGET_FILE:cuda_stand_in>)
add_test(NAME StandIn.CommandUsesTheCpu COMMAND krylith_cli solve gallery:diffusion5:8)
add_test(NAME StandIn.CommandRefusesTheGpu COMMAND krylith_cli solve gallery:diffusion5:8 --device cuda)
set_tests_properties(StandIn.CommandUsesTheCpu PROPERTIES ENVIRONMENT "${with_old_gpu}"
                     PASS_REGULAR_EXPRESSION "using the CPU, since this build of Krylith has no code for cuda:0.*converged")
set_tests_properties(StandIn.CommandRefusesTheGpu PROPERTIES ENVIRONMENT "${with_old_gpu}"
                     PASS_REGULAR_EXPRESSION "^krylith: this build of Krylith has no code for cuda:0")

if(KRYLITH_HAS_MPI)
  krylith_stand_in_program(test_stand_in_ranks ranks_test.cpp ../../distributed/main.cpp)
  target_link_libraries(test_stand_in_ranks PRIVATE MPI::MPI_CXX)
  # Halo has no public header, and a whole matrix needs kernels that work.
  target_include_directories(test_stand_in_ranks PRIVATE $<TARGET_PROPERTY:krylith_distributed,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(test_stand_in_ranks PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
  foreach(is_aware 0 1)
    krylith_mpi_test(StandIn.Ranks/${is_aware} 2 $<TARGET_FILE:test_stand_in_ranks>)
    set_property(TEST StandIn.Ranks/${is_aware} APPEND PROPERTY ENVIRONMENT STAND_IN_GPUS=ogg KRYLITH_CUDA_AWARE_MPI=${is_aware})
  endforeach()
endif()
