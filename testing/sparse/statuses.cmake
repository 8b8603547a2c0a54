# Runs the testers in ${folder}, and checks their exit status and output.

function(expect status text precision)
  execute_process(COMMAND "${folder}/testing_${precision}solver" ${ARGN}
    RESULT_VARIABLE result OUTPUT_VARIABLE printed ERROR_VARIABLE printed)
  if(NOT result STREQUAL status OR NOT printed MATCHES "${text}")
    message(FATAL_ERROR "testing_${precision}solver ${ARGN} gave ${result}:\n${printed}")
  endif()
endfunction()

expect(0 " 216 +1296 .* ok" s --poisson 6 --precond ic)
expect(0 " ok" d --poisson 6 --solver idr --precond ilu)
expect(0 " ok" c --poisson 6 --solver gmres --precond block-jacobi)
expect(0 " ok" z --poisson 6 --solver bicgstab --precond jacobi)
expect(3 "not solved" d --poisson 6 --maxiter 2)
expect(2 "cannot read .*absent.mtx" d "${folder}/absent.mtx")
expect(2 "--solver cannot be 'lu'" d --solver lu)
