krylith_test(c c_test.cpp)
target_link_libraries(test_c PRIVATE krylith_test_problems)

add_executable(test_fortran module_test.f90 ${PROJECT_SOURCE_DIR}/c/include/krylith.f90)
target_link_libraries(test_fortran PRIVATE krylith::krylith)
set_target_properties(test_fortran PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME test_fortran COMMAND test_fortran)

if(KRYLITH_HAS_CUDA)
  target_sources(test_c PRIVATE c_stream_test.cpp)
  target_link_libraries(test_c PRIVATE CUDA::cudart)
endif()
