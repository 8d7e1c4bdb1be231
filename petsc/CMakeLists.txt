find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  # A plug-in fills in PETSc's private structs, which change between versions.
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET GLOBAL PETSc>=3.18 PETSc<3.20)
endif()
if(NOT PETSC_FOUND)
  message(STATUS "Krylith: no plug-in for PETSc, since pkg-config finds neither 3.18 nor 3.19")
  return()
endif()

add_library(krylith_petsc MODULE factor.cpp hints.cpp ksp.cpp matrix.cpp options.cpp pc.cpp register.cpp vectors.cpp)
target_link_libraries(krylith_petsc PRIVATE krylith::krylith MPI::MPI_CXX PkgConfig::PETSC)
# PetscFinalize unloads the plug-in, while OpenMP's threads and CUDA's handlers still need their code.
target_link_options(krylith_petsc PRIVATE LINKER:-z,nodelete)
set_target_properties(krylith_petsc PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN)
install(TARGETS krylith_petsc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
