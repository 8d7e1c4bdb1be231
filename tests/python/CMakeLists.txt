set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 OMP_WAIT_POLICY=passive)
if(KRYLITH_SANITIZE)
  # The interpreter has neither runtime, and leaks by design.
  foreach(runtime asan stdc++)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${runtime}.so OUTPUT_VARIABLE ${runtime}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  list(APPEND environment LD_PRELOAD=${asan}:${stdc++} ASAN_OPTIONS=detect_leaks=0)
endif()

add_test(NAME test_python COMMAND Python::Interpreter -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(test_python PROPERTIES ENVIRONMENT "${environment}")

foreach(example cooling_plate inverse_problem lowest_modes time_steps with_scikit_fem)
  add_test(NAME Example.${example} COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/examples/${example}.py)
  set_tests_properties(Example.${example} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(Example.lowest_modes PROPERTIES PASS_REGULAR_EXPRESSION "eigenvalues are")
set_tests_properties(Example.with_scikit_fem PROPERTIES PASS_REGULAR_EXPRESSION "u is 0.056")

if(KRYLITH_HAS_MPI)
  foreach(ranks 1 2 3)
    # With -x, a rank whose test fails ends the run, rather than going on out of step.
    krylith_mpi_test(test_python_mpi/${ranks} ${ranks} ${CMAKE_COMMAND} -E env ${environment} ${Python_EXECUTABLE}
                     -m mpi4py -m pytest -q -x ${CMAKE_CURRENT_SOURCE_DIR}/over_ranks.py)
  endforeach()
endif()
