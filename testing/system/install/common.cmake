# Shared by the scripts that use Tephra as a user would. They work in ${scratch}, outside the source
# and build trees, on copies of the examples; a failure leaves it for inspection.
include("${settings}")

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(output_of variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${printed}" PARENT_SCOPE)
endfunction()

output_of(scratch mktemp -d --tmpdir tephra-XXXXXX)
file(COPY "${source}/examples" "${CMAKE_CURRENT_LIST_DIR}/consumer" "${CMAKE_CURRENT_LIST_DIR}/parent"
  DESTINATION "${scratch}")

# Each language's example, and what it prints.
set(C_example "${scratch}/examples/cholesky.c")
set(C_output " 2.000\n 1.000 3.000\n 3.000 2.000 1.000")
set(CXX_example "${scratch}/examples/least_squares.cpp")
set(CXX_output "3.5 1.4")
set(Fortran_example "${scratch}/examples/solve.f90")
set(Fortran_output "x =  1.000  2.000  3.000")
set(sparse_example "${scratch}/examples/sparse.c")
set(sparse_output "x = 1.000 2.000 3.000 4.000")

function(expect_example language program)
  output_of(printed "${program}")
  if(NOT printed STREQUAL "${${language}_output}")
    message(FATAL_ERROR "${program} printed the wrong result:\n${printed}")
  endif()
endfunction()

# Builds a language's example as <folder>/shared and <folder>/static, with find_package.
function(build_with_cmake language installed folder)
  run("${CMAKE_COMMAND}" -S "${scratch}/consumer" -B "${folder}" -G "${generator}"
    "-DCMAKE_PREFIX_PATH=${installed}" "-Dlanguage=${language}" "-Dexample=${${language}_example}"
    "-DCMAKE_${language}_COMPILER=${${language}_compiler}"
    "-DCMAKE_${language}_FLAGS=${${language}_flags}")
  run("${CMAKE_COMMAND}" --build "${folder}")
endfunction()
