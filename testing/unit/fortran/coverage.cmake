# Fails unless FORTRAN_LIBRARY binds every routine of C_LIBRARY, which is every declared routine.

# Fortran passes LAPACK's letters, so it has no use for their conversions. No header declares
# the private routines.
set(exclusions "^(magma|lapack|cublas)_[a-z]+_const$|^magma_private_")

function(read_symbols library option result)
  execute_process(COMMAND "${NM}" --dynamic ${option} "${library}"
    OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
  string(TOLOWER "${table}" table)
  string(REGEX MATCHALL "[^ \n]+\n" symbols "${table}")
  list(TRANSFORM symbols STRIP)
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

read_symbols("${C_LIBRARY}" --defined-only routines)
read_symbols("${FORTRAN_LIBRARY}" --defined-only wrappers)
list(FILTER routines EXCLUDE REGEX "${exclusions}")
list(TRANSFORM routines REPLACE "_internal$" "")
list(TRANSFORM wrappers REPLACE "^(magma|magmablas)f_(.*[^_])_?$" "\\1_\\2")
set(unbound ${routines})
list(REMOVE_ITEM unbound ${wrappers})
if(unbound OR NOT routines)
  message(FATAL_ERROR "Neither bound in Fortran nor excluded: ${unbound}")
endif()

read_symbols("${C_LIBRARY}" --undefined-only needed)
list(FILTER needed INCLUDE REGEX "gfortran")
if(needed)
  message(FATAL_ERROR "libmagma needs the Fortran runtime, for ${needed}")
endif()
