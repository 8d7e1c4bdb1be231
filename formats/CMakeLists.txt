krylith_layer(formats ABOVE core)

krylith_precompile(krylith_formats atomic mutex numeric fmt/format.h)
target_link_libraries(krylith_formats PRIVATE Eigen3::Eigen)
if(KRYLITH_HAS_CUDA)
  # cuSPARSE is only loaded at its first use, from here unless the process has one.
  target_include_directories(krylith_formats SYSTEM PRIVATE $<TARGET_PROPERTY:CUDA::cusparse,INTERFACE_INCLUDE_DIRECTORIES>)
  cmake_path(GET CUDA_cusparse_LIBRARY PARENT_PATH cusparse_folder)
  set_property(TARGET krylith APPEND PROPERTY BUILD_RPATH ${cusparse_folder})
  set_property(TARGET krylith APPEND PROPERTY INSTALL_RPATH ${cusparse_folder})
endif()
