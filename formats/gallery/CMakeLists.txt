target_sources(krylith_formats PRIVATE gallery.cpp grids.cpp mesh.cpp point_cloud.cpp rmat.cpp sieve.cpp)
