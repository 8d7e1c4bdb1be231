krylith_layer(core)

krylith_precompile(krylith_core fmt/format.h)
target_compile_definitions(krylith_core PUBLIC KRYLITH_HAS_CUDA=$<BOOL:${KRYLITH_HAS_CUDA}>)
target_link_libraries(krylith_core PUBLIC OpenMP::OpenMP_CXX fmt::fmt ${CMAKE_DL_LIBS})
# For cpu/wrapped_allocation.cpp. Without the last, the program's copies of std::vector's functions would replace ours.
target_link_options(krylith PRIVATE LINKER:--wrap=_Znwm,--wrap=_Znam,--wrap=malloc,--wrap=calloc,--wrap=realloc
                                    LINKER:-Bsymbolic-functions)
if(KRYLITH_HAS_CUDA)
  target_link_libraries(krylith_core PUBLIC ${KRYLITH_CUDA_RUNTIME})
  target_compile_options(krylith_core PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
endif()
