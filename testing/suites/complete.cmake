# Fails unless the catalogue, as LISTER prints it, describes every routine that LIBRARY exports.

# What works on no matrix or vector of its own, or only moves one. testing/unit tests these.
set(utilities
  "^magma_(private|queue|event|get|set|copy|malloc|free|print|machine|is|num|sync|device)(_|$)"
  "^magma_(init|finalize|version|wtime|mem_size|memset|memset_async)$"
  "^magma_(strerror|last_error|hold_errors|release_errors|xerbla)$"
  "^magma_(get|set)devices?(_arch)?$"
  "^magma_[sdczi]?(get|set|copy)(matrix|vector)"
  "^magma_[sdczi](malloc|print|set_pointer|displace_pointers)"
  "^magma_[sdcz]rotm?g$"
  "_getworksize$"
  "^(magma|lapack|cublas)_[a-z]+_const$")

execute_process(COMMAND "${NM}" --dynamic --defined-only "${LIBRARY}"
  OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" missing "${table}")
list(TRANSFORM missing STRIP)
foreach(pattern IN LISTS utilities)
  list(FILTER missing EXCLUDE REGEX "${pattern}")
endforeach()

execute_process(COMMAND "${LISTER}" OUTPUT_VARIABLE described COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" described "${described}")
if(NOT missing OR NOT described)
  message(FATAL_ERROR "Found no routines to compare")
endif()
list(REMOVE_ITEM missing ${described})
if(missing)
  message(FATAL_ERROR "No file in testing/routines describes: ${missing}")
endif()
