krylith_layer(formats ABOVE core
  SOURCES assembly.cpp bsr.cpp coo.cpp csr.cpp csr_impl.cpp dia.cpp ell.cpp format.cpp hyb.cpp kernel.cpp
          sell.cpp sparse.cpp structure_checks.cpp survey.cpp through_csr.cpp
          benchmark/benchmark.cpp benchmark/table.cpp
          conversion/blocks.cpp conversion/canonical.cpp conversion/entries.cpp conversion/mirror.cpp
          conversion/padding.cpp conversion/pattern.cpp conversion/to_csr.cpp
          packed/choice.cpp packed/diagonals.cpp packed/hot_columns.cpp packed/odd.cpp packed/packed.cpp
          packed/tiles.cpp packed/wording.cpp
          pattern/lists.cpp pattern/pattern.cpp pattern/pieces.cpp pattern/plan.cpp pattern/transpose.cpp
          cpu/csr_product.cpp cpu/csr_reference.cpp cpu/packed_product.cpp cpu/tile_product.cpp
  CUDA_SOURCES cuda/block_product.cu cuda/bsr_rows.cu cuda/conversion.cu cuda/csr_cusparse.cpp cuda/csr_merge.cu
               cuda/csr_rows.cu cuda/inspection.cu cuda/merge_block_product.cu
               cuda/packed.cu cuda/packed_product.cu cuda/padded_rows.cu cuda/pattern.cu)

krylith_precompile(krylith_formats atomic mutex numeric fmt/format.h)
target_link_libraries(krylith_formats PRIVATE Eigen3::Eigen)
if(KRYLITH_HAS_CUDA)
  # cuSPARSE is only loaded at its first use, from here unless the process has one.
  target_include_directories(krylith_formats SYSTEM PRIVATE $<TARGET_PROPERTY:CUDA::cusparse,INTERFACE_INCLUDE_DIRECTORIES>)
  cmake_path(GET CUDA_cusparse_LIBRARY PARENT_PATH cusparse_folder)
  set_property(TARGET krylith APPEND PROPERTY BUILD_RPATH ${cusparse_folder})
  set_property(TARGET krylith APPEND PROPERTY INSTALL_RPATH ${cusparse_folder})
endif()

add_subdirectory(gallery)
add_subdirectory(io)
