add_executable(magma_machine_display machine_check.cpp machine_display_main.cpp)
target_link_libraries(magma_machine_display PRIVATE magma tephra_library)

set_target_properties(magma_machine_display PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
