krylith_test(formats arrays_test.cpp benchmark_test.cpp conversion_test.cpp csr_test.cpp input_test.cpp
             product_forms_test.cpp product_test.cpp survey_test.cpp)
target_link_libraries(test_formats PRIVATE krylith_test_problems)
# The test of a refusal reads the library's private count of allocations.
target_include_directories(test_formats PRIVATE ${PROJECT_SOURCE_DIR})

krylith_test(huge huge_test.cpp)
krylith_source_options(huge_test.cpp -O2)
