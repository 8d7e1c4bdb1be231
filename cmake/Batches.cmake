# krylith_batch(<target>) compiles the C++ sources that share a folder as one file, which is quicker from cold.
# Those with options of their own stay apart, as do the CPU's kernels, whose inlining mustn't depend on their company.
function(krylith_batch target)
  set(macros INSTANTIATE INSTANTIATE_DENSE INSTANTIATE_MATRIX KRYLITH_INSTANTIATE)  # each file defines its own
  list(JOIN macros "\n#undef " macros)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_AFTER_INCLUDE "#undef ${macros}")
  # GCC takes an included source for a header, where types in an unnamed namespace would be a mistake.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(target_folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "(^|/)cpu/[^/]*$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${target_folder})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
