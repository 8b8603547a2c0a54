# Fails unless LIBRARY exports exactly the routines that HEADERS declare, and never exits.

set(declared "")
foreach(header IN LISTS HEADERS)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\n(const )?[a-zA-Z_*]+ (magma|magmablas|lapack|cublas)_[a-zA-Z0-9_]+\\(" found "${text}")
  list(TRANSFORM found REPLACE ".* ([a-zA-Z0-9_]+)\\($" "\\1")
  list(APPEND declared ${found})
endforeach()
if(NOT WITH_CUDA)
  list(FILTER declared EXCLUDE REGEX "cuda|cublas|cusparse")
endif()

execute_process(COMMAND "${NM}" --dynamic --defined-only "${LIBRARY}"
  OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${table}")
list(TRANSFORM exported STRIP)
list(FILTER exported EXCLUDE REGEX "^magma_private_")  # for libmagma_scalapack.so

set(missing ${declared})
set(extra ${exported})
list(REMOVE_ITEM missing ${exported})
list(REMOVE_ITEM extra ${declared})
if(missing OR extra OR NOT declared)
  message(FATAL_ERROR "Declared but not exported: ${missing}\nExported but not declared: ${extra}")
endif()

# nvcc turns a host call of device code into a call of exit.
execute_process(COMMAND "${NM}" --dynamic --undefined-only "${LIBRARY}"
  OUTPUT_VARIABLE imports COMMAND_ERROR_IS_FATAL ANY)
if(imports MATCHES " _?exit[@\n]")
  message(FATAL_ERROR "The library can call exit")
endif()
