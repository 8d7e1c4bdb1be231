# What `cmake --install` puts in place: a package for find_package(krylith) that can be moved as a whole.
# The library links its dependencies privately, so the exported target is all that the package file needs.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/krylith)

# CUDA's libraries are often outside the loader's search path.
set_target_properties(krylith PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS krylith EXPORT krylith INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT krylith NAMESPACE krylith:: FILE krylithConfig.cmake DESTINATION ${package_dir})

write_basic_package_version_file(krylithConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/krylithConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)

# What `cpack` makes of that.
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The Krylith authors")
  set(CPACK_PACKAGE_DESCRIPTION "The C++ and C library, its headers, a CMake package and the krylith command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
