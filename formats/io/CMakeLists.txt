find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(krylith_formats PRIVATE LibArchive::LibArchive ZLIB::ZLIB)

target_sources(
  krylith_formats
  PRIVATE archive.cpp bundle.cpp destination.cpp fortran.cpp harwell_boeing.cpp input_file.cpp matrix_market.cpp
          matrix_market_header.cpp npy.cpp npz.cpp numbers.cpp petsc.cpp petsc_evidence.cpp petsc_scalar.cpp
          pipeline.cpp plain_text.cpp reader.cpp sink.cpp source.cpp stored_columns.cpp stream.cpp symmetry.cpp
          table_comments.cpp table_layout.cpp write.cpp writers.cpp zstd_checksum.cpp)
