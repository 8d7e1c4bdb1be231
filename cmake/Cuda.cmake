# Finds the CUDA toolkit and chooses the GPU architectures. Sets KRYLITH_HAS_CUDA and KRYLITH_CUDA_RUNTIME.

set(oldest_cuda 12.4.131)  # Update 1: cusparseSpMV_preprocess came with 12.4, whose SpMV wanted y aligned to 16 bytes
set(KRYLITH_FALLBACK_ARCHITECTURES "75-virtual;80-real;90"
    CACHE STRING "The CUDA architectures to build for when none is asked for and no GPU that the toolkit supports is present")

set(KRYLITH_HAS_CUDA OFF)
if(NOT KRYLITH_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  # Unlike enable_language, this looks under /usr/local when nvcc isn't on the PATH.
  find_package(CUDAToolkit ${oldest_cuda} QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(STATUS "Krylith: no CUDA toolkit of version ${oldest_cuda} or later was found, so this build is CPU-only")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler" FORCE)
endif()

# Read first, since enable_language fills in nvcc's default. A project that includes this one may have done so already,
# and CUDA 12's is 52.
set(asked "${CMAKE_CUDA_ARCHITECTURES}")
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(asked "$ENV{CUDAARCHS}")
endif()
if(asked STREQUAL "native")
  set(CMAKE_CUDA_ARCHITECTURES OFF)  # or enable_language would fail on a GPU that the toolkit doesn't support
endif()
enable_language(CUDA)
find_package(CUDAToolkit ${oldest_cuda} REQUIRED)

execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE codes COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" supported "${codes}")
if(asked STREQUAL "all")
  set(asked ${supported})
elseif(asked STREQUAL "all-major")
  string(REGEX MATCHALL "[0-9]+0" asked "${supported}")
  list(PREPEND asked 75)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
krylith_architectures(architectures ASKED ${asked} PRESENT ${CMAKE_CUDA_ARCHITECTURES_NATIVE} SUPPORTED ${supported}
                      FALLBACK ${KRYLITH_FALLBACK_ARCHITECTURES})
if(asked STREQUAL "")
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "The CUDA architectures" FORCE)
endif()
# This hides the cached value only in our folders, so a project that includes them keeps its own.
set(CMAKE_CUDA_ARCHITECTURES ${architectures})

# CUDA sources inherit CMAKE_CXX_STANDARD, and CMake 3.25.1 doesn't know nvcc's flag for 20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

set(KRYLITH_HAS_CUDA ON)
# A process holds one libcudart.so of each major version, and PyTorch wants its own. So the Python package carries a
# private copy, except beside the tests, which replace some of its functions.
if(KRYLITH_PYTHON AND NOT KRYLITH_TESTS)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(KRYLITH_CUDA_RUNTIME CUDA::cudart_static)
else()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  set(KRYLITH_CUDA_RUNTIME CUDA::cudart)
endif()
message(STATUS "Krylith: CUDA ${CUDAToolkit_VERSION}, for the architectures ${CMAKE_CUDA_ARCHITECTURES}")
