// Entry points of the batched SVD.
#include "algorithms/jacobi/batched_svd.hpp"

#include "api/batch_arguments.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

bool wants_economy_vectors(Arguments& in, const char* name, Index job) {
  const Argument given = in.next(name, job);
  if (job != MagmaNoVec && job != MagmaVec && job != MagmaSomeVec) {
    reject(given, "MagmaNoVec, MagmaVec or MagmaSomeVec");
  }
  return job != MagmaNoVec;
}

template <Scalar T>
magma_int_t svd_of_members(const char* routine, Index jobu, Index jobv, Index m, Index n,
                           batch::Members da, batch::Members ds, batch::Members du,
                           batch::Members dv, BatchInt* info, Index count, magma_queue_t handle) {
  return guarded(routine, [&] {
    batch::BatchArguments in(count);
    const bool left = wants_economy_vectors(in, "jobu", jobu);
    const bool right = wants_economy_vectors(in, "jobv", jobv);
    in.size("m", m);
    in.size("n", n);
    const Index k = std::min(m, n);
    const BatchedSvd<T> problem{
        in.members<const T>(batch::kA, da, m, n),
        in.members<Real<T>>({"dS_array", "dS", "", "strideS"}, ds, k),
        in.members<T>({"dU_array", "dU", "lddu", "strideU"}, du, left ? m : 0, k),
        in.members<T>({"dV_array", "dV", "lddv", "strideV"}, dv, right ? n : 0, k), info};
    in.info(info);
    Queue& queue = in.count_and_queue(handle);
    batched_svd(queue, read_overrides(), Library::get().memory_cap(), problem);
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_BATCHED_SVD(x, C, T)                                                                \
  magma_int_t magma_##x##gesvj_batched(magma_vec_t jobu, magma_vec_t jobv, magma_int_t m,          \
                                       magma_int_t n, C** a, magma_int_t lda, Real<T>** s, C** u,  \
                                       magma_int_t ldu, C** v, magma_int_t ldv, magma_int_t* info, \
                                       magma_int_t count, magma_queue_t queue) {                   \
    return svd_of_members<T>(                                                                      \
        __func__, jobu, jobv, m, n, batch::listed(static_cast<void*>(a), lda),                     \
        batch::listed(static_cast<void*>(s)), batch::listed(static_cast<void*>(u), ldu),           \
        batch::listed(static_cast<void*>(v), ldv), info, count, queue);                            \
  }                                                                                                \
  magma_int_t magma_##x##gesvj_batched_strided(                                                    \
      magma_vec_t jobu, magma_vec_t jobv, magma_int_t m, magma_int_t n, C* a, magma_int_t lda,     \
      magma_int_t a_stride, Real<T>* s, magma_int_t s_stride, C* u, magma_int_t ldu,               \
      magma_int_t u_stride, C* v, magma_int_t ldv, magma_int_t v_stride, magma_int_t* info,        \
      magma_int_t count, magma_queue_t queue) {                                                    \
    return svd_of_members<T>(__func__, jobu, jobv, m, n, batch::strided(a, lda, a_stride),         \
                             batch::strided(s, {}, s_stride), batch::strided(u, ldu, u_stride),    \
                             batch::strided(v, ldv, v_stride), info, count, queue);                \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_BATCHED_SVD)
}
