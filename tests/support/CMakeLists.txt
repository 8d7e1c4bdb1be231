# Test data is made and compared here, entry by entry, so this part is worth optimising.
add_library(krylith_test_problems STATIC grids.cpp matrices.cpp numbers.cpp solver_test.cpp variants.cpp)
target_include_directories(krylith_test_problems PUBLIC ..)
target_link_libraries(krylith_test_problems PUBLIC krylith::krylith GTest::gtest)
target_compile_options(krylith_test_problems PRIVATE -O1)
if(KRYLITH_BATCH_TESTS)
  krylith_batch(krylith_test_problems)
endif()
