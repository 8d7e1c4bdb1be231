# Installs Krylith, moves the installation, and uses it as the README tells a newcomer to.

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Saves the README's first block of code in `language`.
function(extract language path)
  file(READ ${README} text)
  if(NOT text MATCHES "```${language}\n([^`]*)```")
    message(FATAL_ERROR "${README} has no block of ${language}")
  endif()
  file(WRITE ${SCRATCH}/${path} "${CMAKE_MATCH_1}")
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
extract(cpp main.cpp)
extract(cmake CMakeLists.txt)

set(prefix "${SCRATCH}/moved prefix")
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/prefix)
file(RENAME ${SCRATCH}/prefix ${prefix})

run(${prefix}/${BINDIR}/krylith solve gallery:diffusion5:8)
run(${CMAKE_COMMAND} -S . -B build -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${prefix})
run(${CMAKE_COMMAND} --build build)

execute_process(COMMAND ${SCRATCH}/build/app OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "x = 1 2 3\n")
  message(FATAL_ERROR "The README's program should print x = 1 2 3, but printed:\n${output}")
endif()
