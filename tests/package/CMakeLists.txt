# A sanitised library can't be linked without flags of the user's own.
if(NOT KRYLITH_SANITIZE)
  add_test(NAME Package.ReadmeProgramBuildsAndRuns
           COMMAND ${CMAKE_COMMAND} -DREADME=${PROJECT_SOURCE_DIR}/README.md -DBUILD=${PROJECT_BINARY_DIR}
                   -DGENERATOR=${CMAKE_GENERATOR} -DBINDIR=${CMAKE_INSTALL_BINDIR}
                   -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch -P ${CMAKE_CURRENT_SOURCE_DIR}/readme_program.cmake)

  set(programs "krylith|gcc|gfortran")
  if(KRYLITH_HAS_MPI)
    string(APPEND programs "|mpirun")
  endif()
  add_test(NAME Package.DocumentedCommandsRun
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/documented_commands.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                   ${CMAKE_CURRENT_BINARY_DIR}/commands ${programs})
  krylith_allow_mpiexec(Package.DocumentedCommandsRun)
endif()

add_test(NAME Package.ArchitecturesAreSupportedOnes
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)
if(KRYLITH_HAS_CUDA)
  add_test(NAME Package.ParentsArchitectureIsReplaced
           COMMAND ${CMAKE_COMMAND} --fresh -S ${CMAKE_CURRENT_SOURCE_DIR}/parent -B ${CMAKE_CURRENT_BINARY_DIR}/parent
                   -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                   -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" -DKRYLITH_MPI=OFF)
endif()
