cmake_minimum_required(VERSION 3.25)
project(krylith VERSION 0.1.0 DESCRIPTION "Sparse linear solvers for the GPU and the CPU" LANGUAGES CXX)

option(KRYLITH_CUDA "Build for the GPU too, if a CUDA toolkit is found" ON)
option(KRYLITH_TESTS "Build the tests and the examples" OFF)
option(KRYLITH_BENCHMARKS "Build the benchmarks" OFF)
option(KRYLITH_SANITIZE "Build with the address and undefined-behaviour sanitisers" OFF)
option(KRYLITH_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Layers.cmake)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)

add_library(krylith SHARED)
add_library(krylith::krylith ALIAS krylith)
target_compile_features(krylith PUBLIC cxx_std_20)
set_target_properties(krylith PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_subdirectory(core)
add_subdirectory(formats)
add_subdirectory(preconditioners)
add_subdirectory(solvers)

if(KRYLITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
