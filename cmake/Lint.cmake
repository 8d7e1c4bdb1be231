# clang-tidy can't read nvcc's command lines, so scripts/lint gives it these flags for the .cu files.

if(KRYLITH_HAS_CUDA)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda)
  get_property(layers GLOBAL PROPERTY KRYLITH_LAYERS)
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_PROPERTY:\\0,INTERFACE_INCLUDE_DIRECTORIES>")
  list(JOIN layers $<SEMICOLON> folders)
  set(flags -std=c++20 -xcuda --cuda-host-only --cuda-path=${cuda} -Wno-unknown-cuda-version
            -isystem${cuda}/include -isystem${cuda}/include/cccl
            -I${PROJECT_SOURCE_DIR}/include "-I$<JOIN:$<REMOVE_DUPLICATES:${folders}>,\n-I>"
            "-D$<JOIN:$<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>,\n-D>")
  list(JOIN flags "\n" lines)
  file(GENERATE OUTPUT clang-cuda/compile_flags.txt CONTENT "${lines}\n")
endif()
