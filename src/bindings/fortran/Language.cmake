# Enables Fortran where there is a compiler. CMake wants that done in the top folder.

# Inside another project, it is that project that enables Fortran.
if(MAGMA_ENABLE_FORTRAN OR (PROJECT_IS_TOP_LEVEL AND NOT DEFINED MAGMA_ENABLE_FORTRAN))
  include(CheckLanguage)
  check_language(Fortran)
endif()
set(have_fortran OFF)
if(CMAKE_Fortran_COMPILER)
  set(have_fortran ON)
endif()
option(MAGMA_ENABLE_FORTRAN "Build the Fortran module" ${have_fortran})

if(MAGMA_ENABLE_FORTRAN AND NOT have_fortran)
  unset(CMAKE_Fortran_COMPILER CACHE)  # so that the next run looks again
  message(FATAL_ERROR "MAGMA_ENABLE_FORTRAN is ON, but there is no Fortran compiler. Install one, "
    "set CMAKE_Fortran_COMPILER, or turn MAGMA_ENABLE_FORTRAN off.")
elseif(MAGMA_ENABLE_FORTRAN)
  enable_language(Fortran)
  set(gfortran_flags -std=f2018 -Wall -Wextra)
  if(MAGMA_WERROR)
    list(APPEND gfortran_flags -Werror)
  endif()
  add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${gfortran_flags}>")
elseif(DEFINED CMAKE_Fortran_COMPILER AND NOT have_fortran)
  unset(CMAKE_Fortran_COMPILER CACHE)
  message(STATUS "There is no Fortran compiler: leaving out the Fortran module")
else()
  message(STATUS "MAGMA_ENABLE_FORTRAN is OFF: leaving out the Fortran module")
endif()
