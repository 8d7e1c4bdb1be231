krylith_test(pattern interface_test.cpp pattern_test.cpp product_test.cpp shapes.cpp)
krylith_source_options(shapes.cpp -O1)
# The test of memory reads the library's private count of allocations.
target_include_directories(test_pattern PRIVATE ${PROJECT_SOURCE_DIR})
if(KRYLITH_HAS_CUDA)
  target_sources(test_pattern PRIVATE subjects.cu)
else()
  target_sources(test_pattern PRIVATE subjects.cpp)
endif()
