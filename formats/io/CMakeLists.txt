find_package(LibArchive REQUIRED)
target_link_libraries(krylith_formats PRIVATE LibArchive::LibArchive)
