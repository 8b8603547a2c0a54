# The archive that `cpack` makes of the installed tree. Its name says which builds can share programs.

string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" variant)
if(MAGMA_ENABLE_CUDA)
  string(APPEND variant "-cuda${CUDAToolkit_VERSION_MAJOR}")
endif()
if(MAGMA_ILP64)
  string(APPEND variant "-ilp64")
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "tephra-${PROJECT_VERSION}-${variant}")
set(CPACK_STRIP_FILES ON)
set(CPACK_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION ON)
include(CPack)
