# Installs the build, moves the result, and uses it as a user would: runs its programs, and builds
# and runs the C example through pkg-config, shared and static, and through the CMake package.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(expect_factor program)
  execute_process(COMMAND "${program}" OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  if(NOT printed STREQUAL " 2.000\n 1.000 3.000\n 3.000 2.000 1.000\n")
    message(FATAL_ERROR "${program} printed the wrong factor:\n${printed}")
  endif()
endfunction()

function(ask_pkg_config variable)
  execute_process(COMMAND "${pkg_config}" ${ARGN} magma
    OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE "${scratch}")
set(moved "${scratch}/moved")
run("${CMAKE_COMMAND}" -E env "DESTDIR=${scratch}/first" "${CMAKE_COMMAND}" --install "${build}")
file(RENAME "${scratch}/first" "${moved}")

run("${moved}${bindir}/magma_machine_display")
if(testers)
  run("${moved}${bindir}/testing_dgetrf_gpu" -n 50)
endif()

set(ENV{PKG_CONFIG_PATH} "${moved}${libdir}/pkgconfig")
separate_arguments(flag_list UNIX_COMMAND "${flags}")
ask_pkg_config(shared --cflags --libs)
ask_pkg_config(static --cflags --libs --static)
list(TRANSFORM static REPLACE "^-lmagma$" "-l:libmagma.a")
ask_pkg_config(run_paths --libs-only-L)
list(TRANSFORM run_paths REPLACE "^-L" "-Wl,-rpath,")
foreach(kind shared static)
  run("${compiler}" ${flag_list} "${example}" -o "${scratch}/${kind}" ${${kind}} ${run_paths})
  expect_factor("${scratch}/${kind}")
endforeach()

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${scratch}/consumer"
  -G "${generator}" "-DCMAKE_PREFIX_PATH=${moved}${prefix}" "-Dexample=${example}"
  "-DCMAKE_C_COMPILER=${compiler}" "-DCMAKE_C_FLAGS=${flags}")
run("${CMAKE_COMMAND}" --build "${scratch}/consumer")
expect_factor("${scratch}/consumer/consumer")

file(REMOVE_RECURSE "${scratch}")
