krylith_test(structure analysis_test.cpp block_test.cpp choice_test.cpp composite_test.cpp multicolour_test.cpp multigrid_test.cpp
             reduction_test.cpp)
target_link_libraries(test_structure PRIVATE krylith_test_problems)
