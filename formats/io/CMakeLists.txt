find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(krylith_formats PRIVATE LibArchive::LibArchive ZLIB::ZLIB)

target_sources(
  krylith_formats
  PRIVATE destination.cpp input_file.cpp matrix_market_header.cpp matrix_market_read.cpp matrix_market_write.cpp
          npy.cpp numbers.cpp plain_text.cpp reader.cpp sink.cpp source.cpp write.cpp)
