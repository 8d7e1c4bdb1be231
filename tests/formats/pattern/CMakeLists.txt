krylith_test(pattern interface_test.cpp pattern_test.cpp product_test.cpp shapes.cpp)
krylith_source_options(shapes.cpp -O1)
# The test of memory reads the library's private count of allocations.
target_include_directories(test_pattern PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_pattern PRIVATE KRYLITH_HAS_CUDA=$<BOOL:${KRYLITH_HAS_CUDA}>)

if(KRYLITH_HAS_CUDA)
  target_sources(test_pattern PRIVATE subjects.cu)
  add_test(NAME PatternProduct.AsksNvccForRelaxedConstexpr
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -x cu -E -o /dev/null
                   ${PROJECT_SOURCE_DIR}/formats/include/krylith/semiring.cuh)
  set_tests_properties(PatternProduct.AsksNvccForRelaxedConstexpr
                       PROPERTIES PASS_REGULAR_EXPRESSION "error.*needs nvcc's --expt-relaxed-constexpr")
else()
  target_sources(test_pattern PRIVATE subjects.cpp)
endif()
