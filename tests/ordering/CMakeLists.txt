krylith_test(ordering ordering_test.cpp dissection_test.cpp)
target_link_libraries(test_ordering PRIVATE krylith_test_problems)
# The tests of dissection and of interruptions use the library's private headers.
target_include_directories(test_ordering PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_ordering PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
