# Fails unless the C++ blocks of PAGE, in order, are SOURCE, and its text block is what PROGRAM prints.

# Joins the page's fenced blocks of one language, with a blank line between them.
function(blocks_of language result)
  file(READ "${PAGE}" rest)
  set(joined "")
  while(rest MATCHES "\n```${language}\n([^`]*)```(.*)")
    string(APPEND joined "\n${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
  endwhile()
  string(SUBSTRING "${joined}" 1 -1 joined)
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

blocks_of(cpp shown)
file(READ "${SOURCE}" source)
if(NOT shown STREQUAL source)
  message(FATAL_ERROR "The C++ blocks of ${PAGE} no longer add up to ${SOURCE}")
endif()

blocks_of(text EXPECTED)
include("${CMAKE_CURRENT_LIST_DIR}/expect_output.cmake")
