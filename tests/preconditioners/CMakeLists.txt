krylith_test(preconditioners adjoint_test.cpp amg_convergence_test.cpp amg_test.cpp approximate_inverse_test.cpp chebyshev_test.cpp
             diagonal_test.cpp factor_test.cpp rigid_body_modes_test.cpp)
target_link_libraries(test_preconditioners PRIVATE krylith_test_problems)
# Some read the library's private count of allocations.
target_include_directories(test_preconditioners PRIVATE ${PROJECT_SOURCE_DIR})
