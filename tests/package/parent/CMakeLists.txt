# A project that enables CUDA before it fetches Krylith. It is only configured.

cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX CUDA)
set(CMAKE_CUDA_ARCHITECTURES 52 CACHE STRING "As CUDA 12 leaves it" FORCE)

include(FetchContent)
FetchContent_Declare(krylith SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
FetchContent_MakeAvailable(krylith)

foreach(layer core formats preconditioners solvers)
  get_target_property(architectures krylith_${layer} CUDA_ARCHITECTURES)
  list(GET architectures 0 oldest)
  if(NOT oldest MATCHES "^([7-9]|1[0-9])[0-9]")
    message(FATAL_ERROR "Krylith's ${layer} would be compiled for ${architectures}")
  endif()
endforeach()
if(NOT CMAKE_CUDA_ARCHITECTURES STREQUAL 52)
  message(FATAL_ERROR "Krylith changed this project's architectures to ${CMAKE_CUDA_ARCHITECTURES}")
endif()
