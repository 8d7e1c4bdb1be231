find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(krylith_cli arguments.cpp commands/bench.cpp commands/compare.cpp console.cpp commands/convert.cpp facts.cpp commands/info.cpp interrupt.cpp
                           main.cpp report/markup.cpp matrix.cpp commands/multiply.cpp paths.cpp report/plots.cpp progress.cpp ranks.cpp
                           report/report.cpp report/report_html.cpp report/report_json.cpp report/report_text.cpp commands/solve.cpp system.cpp
                           wording.cpp)
target_include_directories(krylith_cli PRIVATE .)
target_link_libraries(krylith_cli PRIVATE krylith::krylith CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
krylith_precompile(krylith_cli fmt/format.h krylith/krylith.hpp)
target_compile_definitions(krylith_cli PRIVATE KRYLITH_VERSION="${PROJECT_VERSION}")
if(KRYLITH_HAS_MPI)
  target_compile_definitions(krylith_cli PRIVATE KRYLITH_HAS_MPI)
  target_link_libraries(krylith_cli PRIVATE MPI::MPI_CXX)
endif()
# Only one file does arithmetic, and optimising the others would only slow the build.
target_compile_options(krylith_cli PRIVATE -O0)
krylith_source_options(system.cpp -O2)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(krylith_cli PROPERTIES OUTPUT_NAME krylith INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS krylith_cli)
