# Fails unless PROGRAM succeeds and prints exactly EXPECTED.

execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output STREQUAL EXPECTED)
  message(FATAL_ERROR "${PROGRAM} printed\n${output}instead of\n${EXPECTED}")
endif()
