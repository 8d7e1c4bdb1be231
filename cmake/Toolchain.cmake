# The compilers and their flags. Sets KRYLITH_HAS_CUDA.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
# The same for a project that includes this one and names no kind, without changing its own.
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
# At -O0, fmt 9 leaves GCC 12 claiming to optimise, and Eigen's intrinsics then fail to compile.
add_compile_options("$<$<AND:$<CONFIG:Debug>,$<COMPILE_LANGUAGE:CXX>>:-Og>")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Programs find the library by a relative path, so a build folder can be copied to another machine.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_program(KRYLITH_CCACHE ccache)
if(KRYLITH_CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KRYLITH_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${KRYLITH_CCACHE})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)

set(cxx_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
# Relaxed constexpr lets kernels use std::array and std::min.
set(cuda_flags --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra)
if(KRYLITH_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings)
endif()
if(KRYLITH_SANITIZE)
  list(APPEND cxx_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(KRYLITH_FUZZ)
  list(APPEND cxx_flags -fsanitize=fuzzer-no-link -Wno-pass-failed)  # its counters keep loops from being vectorised
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
