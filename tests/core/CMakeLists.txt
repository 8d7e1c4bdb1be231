krylith_test(core exact_sum_test.cpp executor_test.cpp memory_test.cpp operator_test.cpp vector_operations_test.cpp)
target_link_libraries(test_core PRIVATE krylith_test_problems)
# ExactSum has no public header.
target_include_directories(test_core PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(test_core PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
