# The choice of CUDA architectures, for toolkits and GPUs that this machine needn't have.

cmake_minimum_required(VERSION 3.25)
include(${SOURCE}/cmake/Architectures.cmake)

set(cuda_12 SUPPORTED 50 52 53 60 61 62 70 72 75 80 86 87 89 90)
set(cuda_13 SUPPORTED 75 80 86 87 88 89 90 100 110 103 120 121)

function(expect expected)
  krylith_architectures(chosen ${ARGN} FALLBACK 75-virtual 80-real 90)
  list(JOIN chosen " " chosen)
  if(NOT chosen STREQUAL expected)
    message(SEND_ERROR "For ${ARGN}, expected '${expected}' but got '${chosen}'")
  endif()
endfunction()

expect("75-virtual 80-real 90" ${cuda_13})
expect("90" ${cuda_13} PRESENT 90-real)
expect("86-real 120" ${cuda_13} PRESENT 120-real 86-real)

# A V100, a GPU that is too old for the kernels, and one that is newer than the toolkit.
expect("70" ${cuda_12} PRESENT 70-real)
expect("75-virtual 80-real 90" ${cuda_13} PRESENT 70-real)
expect("80" ${cuda_13} PRESENT 70-real 80-real)
expect("75-virtual 80-real 90" ${cuda_12} PRESENT 61-real)
expect("90-virtual" ${cuda_12} PRESENT 120-real)

expect("80" ${cuda_13} ASKED 80-real PRESENT 90-real)
expect("80-real 90a" ${cuda_13} ASKED 80-real 90a)
expect("90" ${cuda_13} ASKED native PRESENT 90-real)
expect("86" ${cuda_12} ASKED 52 PRESENT 86-real)
expect("75-virtual 80-real 90" ${cuda_12} ASKED 52)
expect("80" ${cuda_12} ASKED 52 80)
