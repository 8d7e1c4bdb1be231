find_package(GTest REQUIRED)
include(GoogleTest)

add_library(krylith_test_support STATIC support/typed_test.cpp)
target_include_directories(krylith_test_support PUBLIC .)
target_compile_definitions(krylith_test_support PUBLIC KRYLITH_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(krylith_test_support PUBLIC krylith::krylith GTest::gmock GTest::gtest_main)
# The library does the work, so optimising the tests would only slow the build.
target_compile_options(krylith_test_support PUBLIC -O0)
krylith_precompile(krylith_test_support gtest/gtest.h krylith/krylith.hpp)

# krylith_test(<name> <source>...) builds the program test_<name>, and gives each of its tests to CTest.
function(krylith_test name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE krylith_test_support)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_precompile_headers(test_${name} REUSE_FROM krylith_test_support)
  # Tests run side by side, where spinning threads would starve one another.
  set(properties PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
  if(KRYLITH_SANITIZE)
    # Starting a sanitised process takes longer than most tests, so CTest gets the program as one.
    add_test(NAME test_${name} COMMAND test_${name} --gtest_brief)
    set_tests_properties(test_${name} ${properties} SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
  else()
    gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 ${properties})
  endif()
endfunction()

add_subdirectory(cli)
add_subdirectory(package)
add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(formats)
add_subdirectory(preconditioners)
add_subdirectory(solvers)
add_subdirectory(formats/gallery)
add_subdirectory(formats/io)
add_subdirectory(formats/packed)
add_subdirectory(interop)
