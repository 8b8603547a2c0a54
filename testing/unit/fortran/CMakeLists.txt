if(NOT MAGMA_ENABLE_FORTRAN)
  return()
endif()

# It runs on a GPU if there is one.
add_executable(test_fortran conventions_test.f90)
target_link_libraries(test_fortran PRIVATE magma::fortran)
add_test(NAME fortran.conventions COMMAND test_fortran)

add_test(NAME fortran.coverage COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}"
  "-DC_LIBRARY=$<TARGET_FILE:magma>" "-DFORTRAN_LIBRARY=$<TARGET_FILE:magma_fortran>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/coverage.cmake")
