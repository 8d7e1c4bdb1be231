# Parsing the same few headers slows a cold build. ccache doesn't cache what uses precompiled ones, and saves more.
if(KRYLITH_CCACHE)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# krylith_precompile(<target> [<header>...]) precompiles these and the usual standard headers, for the C++ sources.
function(krylith_precompile target)
  foreach(header algorithm array complex functional memory optional string variant vector ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# krylith_source_options(<file> <option>...) gives one file options of its own, which a precompiled header won't match.
function(krylith_source_options file)
  set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "${ARGN}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
