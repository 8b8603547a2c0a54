string(JOIN " " sanitizer_flags ${TEPHRA_SANITIZER_FLAGS})
configure_file(settings.cmake.in settings.cmake @ONLY)

function(add_script_test name)
  add_test(NAME install.${name} COMMAND "${CMAKE_COMMAND}"
    "-Dsettings=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake")
  set_tests_properties(install.${name} PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1 ${ARGN})
endfunction()

if(MAGMA_INSTALL)
  add_script_test(moved_prefix RESOURCE_LOCK install_manifest LABELS long)
endif()
# The sanitizers would add nothing to these.
if(NOT MAGMA_SANITIZE)
  # An archive cannot hold absolute folders, which some distributions configure.
  if(MAGMA_INSTALL AND PROJECT_IS_TOP_LEVEL AND NOT IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
    add_script_test(archive RESOURCE_LOCK install_manifest)
  endif()
  find_package(Git)
  if(Git_FOUND)
    add_script_test(subproject)
  endif()
endif()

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
