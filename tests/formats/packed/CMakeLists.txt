krylith_test(packed choice_test.cpp hot_columns_test.cpp product_test.cpp refresh_test.cpp shapes.cpp tiles_test.cpp)
krylith_source_options(shapes.cpp -O1)
target_link_libraries(test_packed PRIVATE krylith_test_problems)
# Tests lower the library's private vector width, ask for its room for hot columns, and make tiles of any size.
target_include_directories(test_packed PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_packed PRIVATE KRYLITH_HAS_CUDA=$<BOOL:${KRYLITH_HAS_CUDA}>)
target_compile_options(test_packed PRIVATE -Wno-unknown-pragmas)  # those headers ask for OpenMP
