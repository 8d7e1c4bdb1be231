krylith_test(packed choice_test.cpp product_test.cpp refresh_test.cpp shapes.cpp)
set_source_files_properties(shapes.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(test_packed PRIVATE krylith_test_problems)
# One test lowers the library's private vector width.
target_include_directories(test_packed PRIVATE ${PROJECT_SOURCE_DIR})
