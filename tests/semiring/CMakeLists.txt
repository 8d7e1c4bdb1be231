krylith_test(pattern interface_test.cpp pattern_test.cpp product_test.cpp shapes.cpp)
krylith_source_options(shapes.cpp -O1)
# The test of memory reads the library's private count of allocations.
target_include_directories(test_pattern PRIVATE ${PROJECT_SOURCE_DIR})

# krylith_misuse(<case> <error> [<flag>...]) expects nvcc to refuse that case of misuse.cu with that error.
function(krylith_misuse case error)
  add_test(NAME PatternMisuse.${case}
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 ${ARGN} -D${case} --ptx -o ${case}.ptx
                   -I${PROJECT_SOURCE_DIR}/core/include -I${PROJECT_SOURCE_DIR}/formats/include
                   -I${PROJECT_SOURCE_DIR}/semiring/include
                   ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cu)
  set_tests_properties(PatternMisuse.${case} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${error}")
endfunction()

if(KRYLITH_HAS_CUDA)
  target_sources(test_pattern PRIVATE subjects.cu)
  # With this flag of a user's, a product must still keep to its executor's stream.
  krylith_source_options(subjects.cu --default-stream=per-thread)
  krylith_misuse(MissingFlag "needs nvcc's --expt-relaxed-constexpr")
  krylith_misuse(HostOperator operator_must_exist_on_the_device --expt-relaxed-constexpr)
  krylith_misuse(HostMultiplication operator_must_exist_on_the_device --expt-relaxed-constexpr)
  krylith_misuse(HostSubtraction operator_must_exist_on_the_device --expt-relaxed-constexpr)
  krylith_misuse(HostWords operator_must_exist_on_the_device --expt-relaxed-constexpr)
  krylith_misuse(BoolOfAllBits "name bool as the word" --expt-relaxed-constexpr)
  krylith_misuse(UnknownWords "name the element's words" --expt-relaxed-constexpr)
  krylith_misuse(UnknownIdentity "pass one" --expt-relaxed-constexpr)
  krylith_misuse(TransposedFloats "kl::transpose" --expt-relaxed-constexpr)
else()
  target_sources(test_pattern PRIVATE subjects.cpp)
endif()
