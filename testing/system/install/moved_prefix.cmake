# Installs the build, moves the result, runs its programs, and builds and runs each language's example
# on the shared and the static library, through pkg-config and through the CMake package.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

function(ask_pkg_config variable)
  output_of(answer "${pkg_config}" ${ARGN})
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

# Builds a language's example as <folder>/shared and <folder>/static.
function(build_with_pkg_config language package folder)
  separate_arguments(flags UNIX_COMMAND "${${language}_flags}")
  set(compiler "${${language}_compiler}" ${flags})
  ask_pkg_config(cflags --cflags ${package})
  ask_pkg_config(shared --libs ${package})
  ask_pkg_config(static --libs --static ${package})
  list(TRANSFORM static REPLACE "^-l(magma.*)" "-l:lib\\1.a")
  ask_pkg_config(run_paths --libs-only-L ${package})
  list(TRANSFORM run_paths REPLACE "^-L" "-Wl,-rpath,")

  file(MAKE_DIRECTORY "${folder}")
  run(${compiler} ${cflags} -c "${${language}_example}" -o "${folder}/example.o")
  foreach(kind shared static)
    # Some linkers keep every library that is named, and others only those in use.
    run(${compiler} "${folder}/example.o" -o "${folder}/${kind}" -Wl,--no-as-needed ${${kind}}
      ${run_paths})
  endforeach()
endfunction()

function(expect_no_fortran_in program)
  file(STRINGS "${program}" traces REGEX "libmagma_fortran|libgfortran|magmaf_")
  if(traces)
    message(FATAL_ERROR "${program} has no Fortran source, but holds or needs: ${traces}")
  endif()
endfunction()

function(expect_ilp64_only_if_built)
  ask_pkg_config(cflags --cflags magma)
  execute_process(COMMAND "${C_compiler}" ${cflags} -DMAGMA_ILP64 -fsyntax-only "${C_example}"
    RESULT_VARIABLE failed ERROR_VARIABLE errors)
  if(ilp64 AND failed)
    message(FATAL_ERROR "-DMAGMA_ILP64 was refused:\n${errors}")
  elseif(NOT ilp64 AND NOT (failed AND errors MATCHES "built with 32-bit integers"))
    message(FATAL_ERROR "-DMAGMA_ILP64 was not refused with its cause:\n${errors}")
  endif()
endfunction()

set(moved "${scratch}/moved")
run("${CMAKE_COMMAND}" -E env "DESTDIR=${scratch}/first" "${CMAKE_COMMAND}" --install "${build}")
file(RENAME "${scratch}/first" "${moved}")

run("${moved}${full_bindir}/magma_machine_display")
if(testers)
  run("${moved}${full_bindir}/testing_dgetrf_gpu" -n 50)
  run("${moved}${full_bindir}/run_tests.py" -s testing_dpotri_gpu)
  run("${moved}${full_bindir}/testing_dsolver" --poisson 4)
endif()

set(ENV{PKG_CONFIG_PATH} "${moved}${full_libdir}/pkgconfig")
expect_ilp64_only_if_built()

set(languages C CXX)
if(fortran)
  list(APPEND languages Fortran)
  build_with_pkg_config(Fortran magma-fortran "${scratch}/magma-fortran")
endif()
foreach(language IN LISTS languages)
  build_with_pkg_config(${language} magma "${scratch}/pkg-config/${language}")
  build_with_cmake(${language} "${moved}${prefix}" "${scratch}/cmake/${language}")
endforeach()

# The sparse example, linked as MAGMA's users link it, and then through the two packages.
separate_arguments(flags UNIX_COMMAND "${C_flags}")
ask_pkg_config(cflags --cflags magma)
run("${C_compiler}" ${flags} ${cflags} "${sparse_example}" -o "${scratch}/sparse"
  "-L${moved}${full_libdir}" "-Wl,-rpath,${moved}${full_libdir}" -lmagma -lmagma_sparse)
expect_example(sparse "${scratch}/sparse")
set(sparse_compiler "${C_compiler}")
set(sparse_flags "${C_flags}")
build_with_pkg_config(sparse magma_sparse "${scratch}/pkg-config/sparse")

if(scalapack AND NOT sanitized)
  set(lib "${moved}${full_libdir}")
  run(mpicc "${scratch}/examples/scalapack.c" -o "${scratch}/scalapack" "-L${lib}"
    "-Wl,-rpath,${lib}" -lmagma_scalapack -lscalapack-openmpi)
  execute_process(COMMAND mpirun --allow-run-as-root -n 1
    -x MAGMA_LAPACK_MIN_N=0 -x MAGMA_LAPACK_STATS=1 "${scratch}/scalapack" 100
    OUTPUT_VARIABLE printed ERROR_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  if(NOT printed MATCHES "pdgetrf: 1 to Tephra" OR NOT printed MATCHES "x = 1.000 2.000")
    message(FATAL_ERROR "The ScaLAPACK example printed:\n${printed}")
  endif()
endif()

file(GLOB shared_libraries "${moved}${full_libdir}/libmagma*.so*")
foreach(kind shared static)
  foreach(language IN LISTS languages)
    expect_example(${language} "${scratch}/pkg-config/${language}/${kind}")
    expect_example(${language} "${scratch}/cmake/${language}/${kind}")
  endforeach()
  expect_example(sparse "${scratch}/pkg-config/sparse/${kind}")
  expect_example(sparse "${scratch}/cmake/C/sparse_${kind}")
  if(fortran)
    expect_example(Fortran "${scratch}/magma-fortran/${kind}")
  endif()
  expect_no_fortran_in("${scratch}/pkg-config/C/${kind}")
  # The static programs must run without them.
  file(REMOVE ${shared_libraries})
endforeach()

file(REMOVE_RECURSE "${scratch}")
