// Entry points that describe errors.
#include "library/boundary.hpp"
#include "magma_auxiliary.h"
#include "magmasparse_types.h"

using namespace tephra::api;

extern "C" const char* magma_last_error() { return last_error(); }

extern "C" void magma_hold_errors() { hold_errors(); }

extern "C" magma_int_t magma_release_errors() { return release_errors(); }

extern "C" const char* magma_strerror(magma_int_t code) {
  if (code > 0) return "the matrix is singular or not positive definite";
  if (code < 0 && code > MAGMA_ERR) return "invalid argument";
  switch (code) {
    case MAGMA_SUCCESS:
      return "success";
    case MAGMA_ERR:
      return "unspecified error";
    case MAGMA_ERR_NOT_INITIALIZED:
      return "not initialized";
    case MAGMA_ERR_NOT_SUPPORTED:
      return "not supported";
    case MAGMA_ERR_ILLEGAL_VALUE:
      return "illegal value";
    case MAGMA_ERR_NOT_FOUND:
      return "not found";
    case MAGMA_ERR_HOST_ALLOC:
      return "cannot allocate host memory";
    case MAGMA_ERR_DEVICE_ALLOC:
      return "cannot allocate device memory";
    case MAGMA_ERR_INVALID_PTR:
      return "invalid pointer";
    case MAGMA_ERR_UNKNOWN:
      return "unknown error";
    case MAGMA_ERR_NOT_IMPLEMENTED:
      return "not implemented";
    case MAGMA_ERR_NAN:
      return "the input holds NaN";
    case MAGMA_SLOW_CONVERGENCE:
      return "the residual stopped falling";
    case MAGMA_DIVERGENCE:
      return "the solver broke down";
    case MAGMA_NONSPD:
      return "not positive definite";
    case MAGMA_ERR_BADPRECOND:
      return "the preconditioner has a bad pivot";
    case MAGMA_NOTCONVERGED:
      return "not converged";
    default:
      return "unknown error code";
  }
}
