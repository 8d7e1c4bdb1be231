# krylith_example(<name> <argument>...) builds <name>.cpp and runs it as a test. An example checks its own result.
function(krylith_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE krylith::krylith)
  add_test(NAME Example.${name} COMMAND ${name} ${ARGN})
endfunction()

krylith_example(solve_file ${CMAKE_CURRENT_SOURCE_DIR}/rod.mtx ${CMAKE_CURRENT_SOURCE_DIR}/rod_b.mtx rod_x.mtx)
krylith_example(wrap_arrays)
krylith_example(matrix_free)
