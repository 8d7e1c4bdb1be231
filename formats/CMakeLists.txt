krylith_layer(formats ABOVE core
  SOURCES csr.cpp csr_impl.cpp csr_structure.cpp kernel.cpp triplets.cpp cpu/csr_product.cpp cpu/csr_reference.cpp
  CUDA_SOURCES cuda/csr_cusparse.cpp cuda/csr_inspection.cu cuda/csr_merge.cu cuda/csr_rows.cu)

target_link_libraries(krylith_formats PRIVATE Eigen3::Eigen)
if(KRYLITH_HAS_CUDA)
  target_link_libraries(krylith_formats PUBLIC CUDA::cusparse)
endif()

add_subdirectory(gallery)
add_subdirectory(io)
