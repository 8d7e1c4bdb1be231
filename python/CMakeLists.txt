execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 REQUIRED)

# Our warnings aren't for nanobind's sources.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(krylith_python STABLE_ABI NB_SUPPRESS_WARNINGS bindings/batches.cpp bindings/module.cpp bindings/operators.cpp
                    bindings/ranks.cpp bindings/results.cpp bindings/solvers.cpp bindings/sources.cpp)
get_target_property(nanobind krylith_python LINK_LIBRARIES)
list(FILTER nanobind INCLUDE REGEX ^nanobind)
set_target_properties(${nanobind} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(krylith_python PRIVATE ${our_options})
target_compile_definitions(krylith_python PRIVATE KRYLITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(krylith_python PRIVATE krylith::krylith)
if(KRYLITH_HAS_MPI)
  target_compile_definitions(krylith_python PRIVATE KRYLITH_HAS_MPI)
  target_link_libraries(krylith_python PRIVATE MPI::MPI_CXX)
  set_target_properties(krylith_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
if(KRYLITH_BATCH_LIBRARY)
  krylith_batch(krylith_python)
endif()

# With this folder on PYTHONPATH, the package runs from the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/krylith)
set_target_properties(krylith_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH $ORIGIN/lib)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/krylith krylith/*.py krylith/*.pyi)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/krylith/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
add_dependencies(krylith_python krylith_cli)

if(SKBUILD)
  # A wheel holds no links, so the library has one name.
  set_property(TARGET krylith PROPERTY VERSION)
  set_property(TARGET krylith PROPERTY SOVERSION)
  install(TARGETS krylith_python DESTINATION .)

  # NVIDIA's own wheels come before the toolkit's libraries.
  get_property(folders TARGET krylith PROPERTY INSTALL_RPATH)
  list(PREPEND folders $ORIGIN/../../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib)
  set_property(TARGET krylith PROPERTY INSTALL_RPATH ${folders})
endif()
