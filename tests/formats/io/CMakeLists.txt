krylith_test(io matrix_market_test.cpp dense_files_test.cpp streams_test.cpp public_files_test.cpp)
