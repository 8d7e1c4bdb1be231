krylith_layer(direct ABOVE ordering APART dense)

# The dense product is compiled for each width of vector, with a namespace of its own for each copy of Eigen. It is
# nearly all of a factorisation's time, so it is optimised in any build.
set(flags_128 "")
set(flags_256 -mavx2 -mfma)
set(flags_512 -mavx512f -mavx512dq -mfma)
set(widths 128)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND widths 256 512)
endif()
foreach(bits ${widths})
  set(target krylith_dense_${bits})
  add_library(${target} OBJECT dense/dense_product.cpp)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:krylith_direct,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE NDEBUG KRYLITH_VECTOR_BITS=${bits} Eigen=KrylithEigen${bits})
  # GCC 12 warns of its own AVX-512 intrinsics.
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all ${flags_${bits}}
                                           $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  target_sources(krylith PRIVATE $<TARGET_OBJECTS:${target}>)
endforeach()

if(KRYLITH_HAS_CUDA)
  # cuBLAS is only loaded at its first use, as cuSPARSE is, and from the same folder.
  target_include_directories(krylith_direct SYSTEM PRIVATE $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
