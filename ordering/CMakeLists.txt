krylith_layer(ordering ABOVE algebra)

target_link_libraries(krylith_ordering PRIVATE Eigen3::Eigen)
