krylith_layer(preconditioners ABOVE direct)

target_link_libraries(krylith_preconditioners PRIVATE Eigen3::Eigen)
krylith_precompile(krylith_preconditioners atomic mutex fmt/format.h)
