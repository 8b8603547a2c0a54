// Entry points that print a matrix.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "library/matrix_printing.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

void check_shape(Index m, Index n, const char* ld_name, Index ld) {
  Arguments in;
  in.size("m", m);
  in.size("n", n);
  in.skip();
  in.size(ld_name, ld, std::max<Index>(m, 1));
}

template <Scalar T>
magma_int_t print(const char* routine, Index m, Index n, const void* a, Index lda) {
  return guarded(routine, [&] {
    check_shape(m, n, "lda", lda);
    if (m > 0 && n > 0) {
      require_not_null("A", a);
      if (const Library* library = Library::find()) require_on_host(library->current(), "A", a);
    }
    print_matrix<T>({static_cast<const T*>(a), m, n, lda});
  });
}

template <Scalar T>
magma_int_t print_gpu(const char* routine, Index m, Index n, const void* da, Index ldda,
                      magma_queue_t handle) {
  return guarded(routine, [&] {
    check_shape(m, n, "ldda", ldda);
    Queue& queue = queue_of(handle);
    if (m > 0 && n > 0) require_on_device(queue.device(), "dA", da);
    print_matrix<T>(queue, {static_cast<const T*>(da), m, n, ldda});
  });
}

}  // namespace
}  // namespace tephra::api

#define TEPHRA_PRINTERS(x, C, T)                                                                \
  magma_int_t magma_##x##print(magma_int_t m, magma_int_t n, const C* a, magma_int_t lda) {     \
    return tephra::api::print<T>(__func__, m, n, a, lda);                                       \
  }                                                                                             \
  magma_int_t magma_##x##print_gpu(magma_int_t m, magma_int_t n, const C* da, magma_int_t ldda, \
                                   magma_queue_t queue) {                                       \
    return tephra::api::print_gpu<T>(__func__, m, n, da, ldda, queue);                          \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_PRINTERS)
}
