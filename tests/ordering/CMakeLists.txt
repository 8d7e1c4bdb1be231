krylith_test(ordering ordering_test.cpp)
target_link_libraries(test_ordering PRIVATE krylith_test_problems)
# The test of an interruption uses the library's private core/interruption.hpp.
target_include_directories(test_ordering PRIVATE ${PROJECT_SOURCE_DIR})
