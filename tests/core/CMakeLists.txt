krylith_test(core compose_test.cpp exact_sum_test.cpp executor_test.cpp memory_limit_test.cpp memory_test.cpp operator_test.cpp
             threads_test.cpp vector_operations_test.cpp)
target_link_libraries(test_core PRIVATE krylith_test_problems)
# ExactSum, the threads and the memory budget have no public header.
target_include_directories(test_core PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(test_core PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)

if(KRYLITH_HAS_CUDA)
  target_sources(test_core PRIVATE context_test.cpp)
  target_link_libraries(test_core PRIVATE ${CMAKE_DL_LIBS})
  add_subdirectory(stand_in)
endif()
