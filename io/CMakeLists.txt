krylith_layer(io ABOVE formats)

find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(krylith_io PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
krylith_precompile(krylith_io atomic mutex numeric fmt/format.h)
