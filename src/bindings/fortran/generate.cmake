# Writes OUTPUT: the module magma, and a wrapper for each routine that HEADERS declare.
#   cmake -DHEADERS=<list> -DWITH_CUDA=<bool> -DOUTPUT=<file> -P generate.cmake

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/types.cmake")

# Most routines return a status, and become subroutines. The integers that these return matter.
set(integer_functions
  "malloc|_free|_get_|am(ax|in)$|_num_gpus$|_arch$|_is_devptr$|_release_errors$|_machine_display$")

set(interfaces "")
set(procedures "")
set(next " &\n    ")

# `declarations` and `body` are whole lines.
function(add_procedure kind name dummies declarations body)
  list(JOIN dummies ",${next}" dummies)
  set(head "${kind} ${name}(${dummies})\n  use magma_base\n  implicit none\n${declarations}")
  set(interfaces "${interfaces}${head}end ${kind}\n" PARENT_SCOPE)
  set(procedures "${procedures}${head}${body}end ${kind}\n\n" PARENT_SCOPE)
endfunction()

function(wrap result_type routine parameters)
  string(REGEX REPLACE "^([a-z]+)(.*)" "\\1f\\2" wrapper "${routine}")
  string(REGEX REPLACE "_internal$" "" wrapper "${wrapper}")
  foreach(empty dummies declarations c_dummies c_declarations actuals)
    set(${empty} "")
  endforeach()
  string(STRIP "${parameters}" parameters)
  string(REGEX REPLACE " *,[ \n]*" ";" parameters "${parameters}")
  list(REMOVE_ITEM parameters void)
  foreach(parameter IN LISTS parameters)
    translate_parameter(${routine} "${parameter}")
    list(APPEND c_dummies ${name})
    list(APPEND actuals "${actual}")
    string(APPEND c_declarations "      ${inner}\n")
    if(outer)
      list(APPEND dummies ${name})
      string(APPEND declarations "  ${outer}\n")
    endif()
  endforeach()
  list(JOIN c_dummies ",${next}" c_dummies)
  list(JOIN actuals ",${next}" actuals)
  set(call "${routine}(${actuals})")

  translate_result(${routine} "${result_type}")
  set(kind subroutine)
  set(c_kind function)
  if(NOT result)
    set(c_kind subroutine)
    set(body "  call ${call}\n")
  elseif(result_type STREQUAL "const char*")
    set(kind function)
    string(APPEND declarations "  character(:), allocatable :: ${wrapper}\n")
    set(body "  call read_c_string(${call}, ${wrapper})\n")
  elseif(routine MATCHES "wtime$")
    list(APPEND dummies time)
    string(APPEND declarations "  ${result}, intent(out) :: time\n")
    set(body "  time = ${call}\n")
  elseif(result_type STREQUAL "magma_int_t" AND NOT routine MATCHES "${integer_functions}")
    set(body "  ${result} :: status\n  status = ${call}\n")
  else()
    set(kind function)
    string(APPEND declarations "  ${result} :: ${wrapper}\n")
    set(body "  ${wrapper} = ${call}\n")
  endif()

  string(CONCAT body
    "  interface\n"
    "    ${result} ${c_kind} ${routine}(${c_dummies})${next}bind(c, name='${routine}')\n"
    "      import\n${c_declarations}    end ${c_kind}\n"
    "  end interface\n${body}")
  add_procedure(${kind} ${wrapper} "${dummies}" "${declarations}" "${body}")
  set(interfaces "${interfaces}" PARENT_SCOPE)
  set(procedures "${procedures}" PARENT_SCOPE)
endfunction()

set(declaration "\n([A-Za-z_]+|const char\\*) (magma(blas)?_[A-Za-z0-9_]+)\\(([^)]*)\\)")
foreach(header IN LISTS HEADERS)
  file(READ "${header}" text)
  string(REGEX MATCHALL "${declaration}" found "${text}")
  list(FILTER found EXCLUDE REGEX " magma_[a-z]+_const\\(")  # Fortran passes the letters
  if(NOT WITH_CUDA)
    list(FILTER found EXCLUDE REGEX "${cuda_handles}")
  endif()
  foreach(routine IN LISTS found)
    string(REGEX MATCH "${declaration}" matched "${routine}")
    wrap("${CMAKE_MATCH_1}" ${CMAKE_MATCH_2} "${CMAKE_MATCH_4}")
  endforeach()
endforeach()

# Fortran cannot index a device pointer. These give the address of an element, counted from 1.
set(letters s d c z i)
set(types float double magmaFloatComplex magmaDoubleComplex magma_int_t)
set(pointers "  ${address} :: ptrNew, ptrOld\n")
set(wide magma_devptr_kind)
foreach(x type IN ZIP_LISTS letters types)
  set(advance "  ${number_${type}} :: element\n  ptrNew = ptrOld + c_sizeof(element)*")
  add_procedure(subroutine magmaf_${x}off1d "ptrNew;ptrOld;inc;i"
    "${pointers}  ${integer}, intent(in) :: inc, i\n" "${advance}(i - 1_${wide})*inc\n")
  add_procedure(subroutine magmaf_${x}off2d "ptrNew;ptrOld;lda;i;j"
    "${pointers}  ${integer}, intent(in) :: lda, i, j\n"
    "${advance}((j - 1_${wide})*lda + i - 1)\n")
endforeach()

file(READ "${CMAKE_CURRENT_LIST_DIR}/magma.f90.in" source)
string(CONFIGURE "${source}" source @ONLY)
file(WRITE "${OUTPUT}" "${source}")
