# The build checks that each public header compiles alone. Those left out here need another library, and each is the
# first include of a program in the folder above, as krylith.hpp is.
file(GLOB folders ${PROJECT_SOURCE_DIR}/*/include)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*/include/krylith/*.hpp)
list(FILTER headers EXCLUDE REGEX "/(cusparse|eigen|mpi)\\.hpp$")

add_library(public_headers INTERFACE)
target_sources(public_headers INTERFACE FILE_SET HEADERS BASE_DIRS ${folders} FILES ${headers})
target_compile_options(public_headers INTERFACE -O0)
set_target_properties(public_headers PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)

# CMake writes a source for each header. They hold nothing for clang-tidy to check.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
add_custom_target(check_headers ALL)
add_dependencies(check_headers public_headers_verify_interface_header_sets)
