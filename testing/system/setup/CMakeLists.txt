# The ways in which a machine, an install or a caller can be wrong, and what the user is told.

# What the Python tests put in front of a program.
add_library(idle_solver MODULE idle_solver.c)
target_link_libraries(idle_solver PRIVATE magma ${CMAKE_DL_LIBS})
add_custom_target(setup_helpers ALL)
add_dependencies(setup_helpers idle_solver magma_machine_display testers)

if(MAGMA_ENABLE_CUDA)
  add_library(cuda_pretence MODULE cuda_pretence.c)
  target_include_directories(cuda_pretence SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

  # libmagma as GPU_TARGET=sm_75 would build it, less the PTX. magma_init looks only at the kernel in
  # stream.cu, and these two objects keep the linker from taking those of the real build.
  set(diagnosis "${PROJECT_SOURCE_DIR}/src/backend/cuda/diagnosis.cpp")
  add_library(foreign_magma MODULE
    "${PROJECT_SOURCE_DIR}/magmablas/device/stream.cu" "${diagnosis}" $<TARGET_OBJECTS:tephra_api>)
  target_link_libraries(foreign_magma PRIVATE tephra_api tephra_magmablas)
  target_link_options(foreign_magma PRIVATE
    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map"
    "LINKER:-soname,$<TARGET_SONAME_FILE_NAME:magma>")
  set_source_files_properties("${diagnosis}" PROPERTIES
    COMPILE_DEFINITIONS "TEPHRA_BUILT_ARCHITECTURES=\"sm_75\"")
  # The project's options can name further architectures, and the tests' are not meant for nvcc.
  cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
    CALL set_target_properties foreign_magma PROPERTIES CUDA_ARCHITECTURES 75-real
    COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  add_dependencies(setup_helpers cuda_pretence foreign_magma)

  find_file(TEPHRA_STUB_DRIVER libcuda.so PATHS "${CUDAToolkit_LIBRARY_DIR}/stubs" NO_DEFAULT_PATH)
  if(TEPHRA_STUB_DRIVER)
    configure_file("${TEPHRA_STUB_DRIVER}" stubs/libcuda.so.1 COPYONLY)
  endif()
endif()

set(python python3 -B)
tephra_backend_runs(start_up gpu
  ${python} "${CMAKE_CURRENT_SOURCE_DIR}/start_up_test.py" "${PROJECT_BINARY_DIR}")
tephra_host_run(run_tests
  ${python} "${CMAKE_CURRENT_SOURCE_DIR}/run_tests_test.py" "${PROJECT_BINARY_DIR}")
set_tests_properties(run_tests PROPERTIES LABELS long)
tephra_host_run(troubleshooting ${python} "${CMAKE_CURRENT_SOURCE_DIR}/troubleshooting_test.py")
