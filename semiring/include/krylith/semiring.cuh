#pragma once

// The products of krylith/semiring.hpp, on the GPU too. An operation must be constexpr or __host__ __device__, and so
// must all that it calls.

#if defined(__NVCC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
// Without it, nvcc drops the calls of std::bit_xor from a kernel, and says nothing.
#error "krylith/semiring.cuh needs nvcc's --expt-relaxed-constexpr, which the CMake target krylith::krylith supplies"
#elif !defined(__CUDACC__)
#error "krylith/semiring.cuh needs nvcc; for the CPU alone, include krylith/semiring.hpp"
#else
#include "krylith/semiring.hpp"
#include "krylith/semiring/gpu_kernels.cuh"
#endif
