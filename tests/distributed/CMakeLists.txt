find_package(nlohmann_json 3.11 REQUIRED)

add_executable(test_distributed amg_test.cpp choice_test.cpp failure_test.cpp main.cpp matrix_free_test.cpp matrix_test.cpp schwarz_test.cpp
               solver_test.cpp)
# These take minutes under the sanitisers.
if(NOT KRYLITH_SANITIZE)
  target_sources(test_distributed PRIVATE large_test.cpp memory_test.cpp ../support/heap.cpp)
endif()
target_link_libraries(test_distributed PRIVATE krylith_test_support krylith_test_problems MPI::MPI_CXX)
set_target_properties(test_distributed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                      UNITY_BUILD ${KRYLITH_BATCH_TESTS} UNITY_BUILD_BATCH_SIZE 0)
foreach(ranks 1 2 3 4)
  krylith_mpi_test(test_distributed/${ranks} ${ranks} $<TARGET_FILE:test_distributed>)
endforeach()
if(NOT KRYLITH_SANITIZE)
  krylith_mpi_test(test_distributed/12 12 $<TARGET_FILE:test_distributed> --gtest_filter=*SplitAmg*Keeps*)
endif()

# It starts mpiexec itself.
add_executable(test_distributed_cli command_test.cpp ../cli/command.cpp)
target_link_libraries(test_distributed_cli PRIVATE krylith_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(test_distributed_cli PRIVATE KRYLITH_MPIEXEC="${MPIEXEC_EXECUTABLE}")
set_target_properties(test_distributed_cli PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_distributed_cli krylith_cli)
add_test(NAME test_distributed_cli COMMAND test_distributed_cli)
krylith_allow_mpiexec(test_distributed_cli)
