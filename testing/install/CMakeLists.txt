string(JOIN " " c_flags ${CMAKE_C_FLAGS} ${TEPHRA_SANITIZER_FLAGS})
add_test(NAME install.moved_prefix COMMAND "${CMAKE_COMMAND}"
  "-Dbuild=${PROJECT_BINARY_DIR}" "-Dscratch=${CMAKE_CURRENT_BINARY_DIR}/scratch"
  "-Dexample=${PROJECT_SOURCE_DIR}/examples/cholesky.c" "-Dprefix=${CMAKE_INSTALL_PREFIX}"
  "-Dbindir=${CMAKE_INSTALL_FULL_BINDIR}" "-Dlibdir=${CMAKE_INSTALL_FULL_LIBDIR}"
  "-Dcompiler=${CMAKE_C_COMPILER}" "-Dflags=${c_flags}" "-Dgenerator=${CMAKE_GENERATOR}"
  "-Dpkg_config=${PKG_CONFIG_EXECUTABLE}" "-Dtesters=${MAGMA_BUILD_TESTERS}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.cmake")

function(expect_gpu_target name text expected)
  add_test(NAME install.gpu_target.${name} COMMAND "${CMAKE_COMMAND}" "-Dtext=${text}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/print_gpu_target.cmake")
  set_tests_properties(install.gpu_target.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

expect_gpu_target(list "sm_90 sm_80" "<80-real 90> <>")
expect_gpu_target(families "Blackwell, ampere sm_80" "<80-real 86-real 100-real 120> <>")
expect_gpu_target(older_code "compute_75:sm_90"
  "<75-virtual> <--generate-code=arch=compute_75,code=sm_90>")
expect_gpu_target(too_old "sm_70 sm_80" "\"sm_70\" is too old")
expect_gpu_target(unknown "sm_80 Volta" "cannot understand \"Volta\"")
expect_gpu_target(reversed "compute_90:sm_75" "wrong way round")
expect_gpu_target(empty "" "GPU_TARGET is empty")

function(expect_auto_target name lines expected)
  add_test(NAME install.auto_target.${name} COMMAND "${CMAKE_COMMAND}" "-Dlines=${lines}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/print_auto_target.cmake")
  set_tests_properties(install.auto_target.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

expect_auto_target(cards "9.0,8.6,9.0,7.0," "<sm_90 sm_86>")
expect_auto_target(no_card "" "<sm_75 sm_80 sm_90>")
expect_auto_target(newer_than_nvcc "8.0,12.0" "<sm_75 sm_80 sm_90>")
expect_auto_target(message "No devices were found" "<sm_75 sm_80 sm_90>")
