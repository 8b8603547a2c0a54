# Hard inputs and examples for single families. Each folder is one program.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE families)
list(REMOVE_DUPLICATES families)
foreach(family IN LISTS families)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  tephra_test(${family} SOURCES ${sources} USES tephra_test_cases PER_BACKEND)
endforeach()
