krylith_layer(solvers ABOVE preconditioners)
target_link_libraries(krylith_solvers PRIVATE Eigen3::Eigen)
