krylith_test(solvers driver/accuracy_test.cpp by_name_test.cpp automatic/choice_test.cpp methods/columns_test.cpp automatic/compare_test.cpp driver/control_test.cpp
             driver/guarantees_test.cpp driver/iterate_test.cpp methods/known_answers_test.cpp automatic/fallback_test.cpp methods/least_squares_test.cpp
             methods/methods_test.cpp operands/mirror_test.cpp misuse_test.cpp operands/mixed_precision_test.cpp driver/no_solution_test.cpp
             operands/null_space_test.cpp operands/packing_test.cpp driver/singular_test.cpp operands/uneven_rows_test.cpp)
target_link_libraries(test_solvers PRIVATE krylith_test_problems)
# One test lowers the library's private vector width.
target_include_directories(test_solvers PRIVATE ${PROJECT_SOURCE_DIR})

# These call the library's private classes.
krylith_test(solver_parts automatic/plan_test.cpp driver/stopping_test.cpp)
target_include_directories(test_solver_parts PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_solver_parts PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
set_target_properties(test_solver_parts PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

krylith_test(as_operator as_operator_test.cpp)
target_link_libraries(test_as_operator PRIVATE krylith_test_problems)

krylith_test(properties properties_test.cpp random_systems.cpp scaled_systems_test.cpp)
target_link_libraries(test_properties PRIVATE krylith_test_problems)

# These two read the library's private count of allocations, and the first replaces the heap.
krylith_test(allocation allocation_test.cpp exhaustion_test.cpp ../support/heap.cpp)
target_link_libraries(test_allocation PRIVATE krylith_test_problems)
target_include_directories(test_allocation PRIVATE ${PROJECT_SOURCE_DIR})

if(KRYLITH_HAS_CUDA)
  target_sources(test_allocation PRIVATE ../support/device_heap.cpp)
  target_link_libraries(test_allocation PRIVATE CUDA::cudart)

  krylith_test(stream stream_test.cpp)
  target_link_libraries(test_stream PRIVATE krylith_test_problems CUDA::cudart)
  target_include_directories(test_stream PRIVATE ${PROJECT_SOURCE_DIR})
endif()

# This one takes over a minute even without sanitisers.
if(NOT KRYLITH_SANITIZE)
  krylith_test(real_matrices no_settings_test.cpp real_matrices_test.cpp)
  target_link_libraries(test_real_matrices PRIVATE krylith_test_problems Eigen3::Eigen)
  # Their dense QR and textbook CG do real work.
  krylith_source_options(no_settings_test.cpp -O1)
  krylith_source_options(real_matrices_test.cpp -O2)
  if(KRYLITH_BATCH_TESTS)
    set_tests_properties(test_real_matrices PROPERTIES COST 100)  # so that it starts first
  endif()
endif()
