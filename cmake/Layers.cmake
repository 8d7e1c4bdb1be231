# krylith_layer(<name> [ABOVE <layer>...] [APART <folder>])
#
# Makes the current folder's sources the object library krylith_<name>, a part of libkrylith. Those in cuda/ need the
# toolkit. Private headers are included by their path, as "core/loops/loops.hpp". A layer sees its own folder and those
# below it, each through a link in the build tree, so an include that points the wrong way fails to compile.
# The sources in the folder APART are left to the caller.
function(krylith_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "APART" "ABOVE")
  set(target krylith_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  if(NOT KRYLITH_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "^cuda/")
  endif()
  if(arg_APART)
    list(FILTER sources EXCLUDE REGEX "^${arg_APART}/")
  endif()
  add_library(${target} OBJECT ${sources})
  set_property(GLOBAL APPEND PROPERTY KRYLITH_LAYERS ${target})
  if(KRYLITH_BATCH_LIBRARY)
    krylith_batch(${target})
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  # Kernels read std::complex arrays through a complex type of their own. Left to fuse multiplications and additions,
  # the compiler does so differently in the serial and the threaded copy of a loop, and bits would depend on threads.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing -ffp-contract=off>)

  set(private_headers ${CMAKE_CURRENT_BINARY_DIR}/private)
  file(MAKE_DIRECTORY ${private_headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${private_headers}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC include ${private_headers})
  list(TRANSFORM arg_ABOVE PREPEND krylith_)
  target_link_libraries(${target} PUBLIC ${arg_ABOVE})

  target_link_libraries(krylith PRIVATE $<BUILD_INTERFACE:${target}>)
  target_include_directories(krylith PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  install(DIRECTORY include/ TYPE INCLUDE)
endfunction()
