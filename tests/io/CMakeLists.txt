krylith_test(io archives_test.cpp binary_files_test.cpp dense_files_test.cpp harwell_boeing_test.cpp
             large_files_test.cpp matrix_market_test.cpp other_solvers_test.cpp petsc_test.cpp public_files_test.cpp
             streams_test.cpp text_matrices_test.cpp)
