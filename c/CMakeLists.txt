# Part of libkrylith, but written against its public headers alone.
target_sources(krylith PRIVATE files.cpp krylith.cpp mpi.cpp)
if(KRYLITH_HAS_MPI)
  target_compile_definitions(krylith PRIVATE KRYLITH_HAS_MPI)
endif()
target_include_directories(krylith PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
install(DIRECTORY include/ TYPE INCLUDE)
