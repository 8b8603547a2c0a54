# The Python package. The build lays it out in python/tephra, and pip installs the component python.

if(MAGMA_ILP64 OR MAGMA_SANITIZE)
  message(FATAL_ERROR "MAGMA_BUILD_PYTHON cannot be combined with MAGMA_ILP64 or MAGMA_SANITIZE.")
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(Python_EXECUTABLE "${Python_EXECUTABLE}" PARENT_SCOPE)  # for the tests
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED HINTS "${nanobind_folder}")

# nanobind's own sources are not written for our warnings.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(tephra_python NB_SUPPRESS_WARNINGS module.cpp operands.cpp sparse.cpp)
target_compile_options(tephra_python PRIVATE ${warnings})
target_link_libraries(tephra_python PRIVATE magma_sparse magma)
add_dependencies(tephra_python magma_lapack magma_machine_display)

set(package "${PROJECT_BINARY_DIR}/python/tephra")
set_target_properties(tephra_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tephra" tephra/*.py*
  tephra/py.typed)
foreach(file IN LISTS files)
  configure_file("tephra/${file}" "${package}/${file}" COPYONLY)
endforeach()
file(CREATE_LINK ../../bin/magma_machine_display "${package}/magma_machine_display" SYMBOLIC)
file(CREATE_LINK ../../lib/libmagma_lapack.so "${package}/libmagma_lapack.so" SYMBOLIC)

if(SKBUILD)
  # Where NVIDIA's wheels are installed, as for PyTorch, the process should have their cuBLAS only.
  set(rpath $ORIGIN $ORIGIN/../nvidia/cu13/lib $ORIGIN/../nvidia/cublas/lib
    $ORIGIN/../nvidia/cuda_runtime/lib $ORIGIN/../nvidia/cusparse/lib)
  set(binaries tephra_python magma magma_sparse magma_machine_display)
  set_target_properties(${binaries} PROPERTIES
    INSTALL_RPATH "${rpath}" INSTALL_RPATH_USE_LINK_PATH ON)
  # A wheel cannot hold links, so the file takes the library's soname.
  set_property(TARGET magma magma_sparse PROPERTY VERSION)
  install(TARGETS ${binaries}
    LIBRARY DESTINATION tephra COMPONENT python NAMELINK_SKIP
    RUNTIME DESTINATION tephra COMPONENT python)
  install(TARGETS magma_lapack LIBRARY DESTINATION tephra COMPONENT python)
endif()
