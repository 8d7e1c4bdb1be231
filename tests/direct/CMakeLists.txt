krylith_test(direct factors_test.cpp limits_test.cpp pivoting_test.cpp)
target_link_libraries(test_direct PRIVATE krylith_test_problems)
