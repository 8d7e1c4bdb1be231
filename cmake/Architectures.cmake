# krylith_architectures(<result> ASKED <list> PRESENT <list> SUPPORTED <numbers> FALLBACK <list>)
#
# The CUDA architectures to compile for: those asked for, or else those of the GPUs that are present, or else the
# fallback. Each list first loses what the toolkit or Krylith's kernels can't serve. The newest is also embedded as PTX,
# which later GPUs compile for themselves.
function(krylith_architectures result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ASKED;PRESENT;SUPPORTED;FALLBACK")
  set(oldest 70)
  list(SORT arg_SUPPORTED COMPARE NATURAL)

  foreach(source ASKED PRESENT FALLBACK)
    set(chosen "")
    foreach(entry ${arg_${source}})
      string(REGEX MATCH "^[0-9]+" number "${entry}")
      if(NOT number OR number LESS oldest)
        continue()
      endif()
      # A GPU that is newer than the toolkit gets the latest PTX that it can compile.
      set(nearest "")
      foreach(supported ${arg_SUPPORTED})
        if(supported EQUAL number)
          set(nearest ${entry})
        elseif(supported LESS number)
          set(nearest ${supported}-virtual)
        endif()
      endforeach()
      list(APPEND chosen ${nearest})
    endforeach()
    if(chosen)
      break()
    endif()
  endforeach()
  if(NOT chosen)
    message(FATAL_ERROR "KRYLITH_FALLBACK_ARCHITECTURES is '${arg_FALLBACK}', but must name one from ${oldest} on that "
                        "this CUDA toolkit supports")
  endif()

  list(SORT chosen COMPARE NATURAL)
  list(POP_BACK chosen newest)
  string(REGEX REPLACE "-real$" "" newest ${newest})
  list(APPEND chosen ${newest})
  list(REMOVE_DUPLICATES chosen)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
