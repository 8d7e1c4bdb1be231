# clang-tidy can't read nvcc's command lines, so scripts/lint gives it these flags for the .cu files.

if(KRYLITH_HAS_CUDA)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda)
  set(top krylith_solvers)
  if(KRYLITH_HAS_MPI)
    set(top krylith_distributed)
  endif()
  set(flags -std=c++20 -xcuda --cuda-host-only --cuda-path=${cuda} -Wno-unknown-cuda-version
            -isystem${cuda}/include -isystem${cuda}/include/cccl
            "-I$<JOIN:$<TARGET_PROPERTY:${top},INTERFACE_INCLUDE_DIRECTORIES>,\n-I>"
            "-D$<JOIN:$<TARGET_PROPERTY:${top},INTERFACE_COMPILE_DEFINITIONS>,\n-D>")
  list(JOIN flags "\n" lines)
  file(GENERATE OUTPUT clang-cuda/compile_flags.txt CONTENT "${lines}\n")
endif()
