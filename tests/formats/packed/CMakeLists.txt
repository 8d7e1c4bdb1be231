krylith_test(packed choice_test.cpp hot_columns_test.cpp product_test.cpp refresh_test.cpp shapes.cpp)
krylith_source_options(shapes.cpp -O1)
target_link_libraries(test_packed PRIVATE krylith_test_problems)
# Tests lower the library's private vector width, and ask for its room for hot columns.
target_include_directories(test_packed PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_packed PRIVATE KRYLITH_HAS_CUDA=$<BOOL:${KRYLITH_HAS_CUDA}>)
