# The catalogue: each file here describes a routine, or a few that belong together.
file(GLOB descriptions CONFIGURE_DEPENDS *.cpp)
add_library(tephra_catalogue STATIC ${descriptions}
  common/array.cpp common/call.cpp common/catalogue.cpp common/entry.cpp common/factors.cpp
  common/placed_operand.cpp common/plain_loops.cpp common/problem.cpp common/usage.cpp)
target_include_directories(tephra_catalogue PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tephra_catalogue PUBLIC tephra_testing_support PRIVATE tephra_algorithms)

# The catalogue needs the names of the files, and the testers' links those of the testers.
set(files "")
set(tester_names "")
foreach(description IN LISTS descriptions)
  cmake_path(GET description STEM stem)
  string(APPEND files "TEPHRA_FILE(${stem})\n")
  file(READ "${description}" text)
  string(REGEX MATCHALL "Tester{[ \n]*\"[a-z0-9_/]+" testers "${text}")
  list(TRANSFORM testers REPLACE "^[^\"]*\"" "")
  foreach(tester IN LISTS testers)
    string(REGEX REPLACE "/.*" "" real "${tester}")
    string(REGEX REPLACE ".*/" "" complex "${tester}")
    list(APPEND tester_names s${real} d${real} c${complex} z${complex})
  endforeach()
endforeach()
list(FILTER tester_names INCLUDE REGEX "..")
set(tester_names ${tester_names} PARENT_SCOPE)
file(CONFIGURE OUTPUT routine_files.inc CONTENT "${files}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
