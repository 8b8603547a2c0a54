tephra_test(headers SOURCES options_test.cpp utilities_test.cpp USES magma PER_BACKEND)
target_include_directories(test_headers PRIVATE "${PROJECT_SOURCE_DIR}/testing")
if(MAGMA_ENABLE_CUDA)
  target_sources(test_headers PRIVATE cuda_handles_test.cpp)
  target_link_libraries(test_headers PRIVATE ${CMAKE_DL_LIBS})
endif()

add_executable(test_c_arithmetic c_arithmetic.c)
target_link_libraries(test_c_arithmetic PRIVATE tephra_headers)
target_compile_options(test_c_arithmetic PRIVATE -pedantic-errors)
set_target_properties(test_c_arithmetic PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME headers.c_arithmetic COMMAND test_c_arithmetic)

get_property(headers GLOBAL PROPERTY TEPHRA_PUBLIC_HEADERS)
add_test(NAME headers.documented COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${headers}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/documented.cmake")

set(folders "$<TARGET_PROPERTY:test_c_arithmetic,INCLUDE_DIRECTORIES>")
add_test(NAME headers.alone COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_C_COMPILER}"
  "-DFOLDERS=${folders}" -P "${CMAKE_CURRENT_SOURCE_DIR}/alone.cmake")
