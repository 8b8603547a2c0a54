// Entry points of QR, LQ and QL.
#include "algorithms/qr/qr.hpp"
#include "algorithms/orthogonal/orthogonal.hpp"
#include "api/matrix_argument.hpp"
#include "api/precisions.hpp"
#include "api/qr_arguments.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

struct Blocks {
  void* dt;
  bool invert_r;
};

// Takes the arguments up to tau, which it returns.
template <Scalar T>
HostView<T> take_matrix_and_tau(Arguments& in, MatrixArgument<T>& a, Index m, Index n, void* tau) {
  in.size("m", m);
  a.take(Part::all, m, in.size("n", n));
  return {in.array<T>({"tau", "", Space::host}, tau), std::min(m, n)};
}

template <Scalar T>
magma_int_t geqrf(const char* routine, Index m, Index n, const Matrix& given, void* tau,
                  magma_int_t* info, std::optional<Blocks> blocks = {}) {
  return with_info(routine, info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, given);
    const HostView<T> scales = take_matrix_and_tau(in, a, m, n, tau);
    std::optional<QrBlocks<T>> dt;
    if (blocks) dt = {.data = in.array<T>({"dT"}, blocks->dt), .invert_r = blocks->invert_r};
    const Job<T> job = a.job(routine, kQrTuning);
    if (dt) dt->nb = job.block_size();
    if (!job.empty()) tephra::geqrf<T>(job, scales, dt, {});
  });
}

template <Scalar T>
magma_int_t geqrf_on_host(const char* routine, Index m, Index n, const Matrix& given, void* tau,
                          void* work, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, given);
    const HostView<T> scales = take_matrix_and_tau(in, a, m, n, tau);
    const bool is_query = lwork == -1;
    in.skip();
    if (!is_query) in.length("lwork", lwork, std::max<Index>(n, 1));
    require_on_host(Library::get().current(), "work", work);
    const HostView<T> space(static_cast<T*>(work), is_query ? 1 : std::min(lwork, kMaxDimension));
    if (!is_query) {
      const Job<T> job = a.job(routine, kQrTuning);
      if (!job.empty()) tephra::geqrf<T>(job, scales, {}, space);
    }
    const Index nb = kQrTuning.block_size({precision_letter<T>, m, n}, read_overrides());
    space(0) = workspace_answer<T>(std::max<Index>(n * nb, 1));
  });
}

template <Scalar T>
magma_int_t lq_or_ql(const char* routine, QrVariant variant, Index m, Index n, Array given,
                     void* tau, void* work, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    in.size("m", m);
    in.size("n", n);
    const auto a = in.matrix<T>(kMatrixOnHost, given, m, n);
    const HostView<T> scales(in.array<T>({"tau", "", Space::host}, tau), std::min(m, n));
    const Resources resources = current_resources();
    if (answer_work_query<T>(in, "work", work, lwork) || a.empty()) return;
    in.check_arrays(resources.device());
    factor_by_qr(resources, variant, staged_like_qr(resources, "A", a, m, n), scales);
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_QR(x, C, T)                                                                         \
  magma_int_t magma_get_##x##geqrf_nb(magma_int_t m, magma_int_t n) {                              \
    return block_size_of<T>(__func__, kQrTuning, m, n);                                            \
  }                                                                                                \
  magma_int_t magma_##x##geqrf2_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau, \
                                    magma_int_t* info) {                                           \
    return geqrf<T>(__func__, m, n, Matrix::on_device(da, ldda), tau, info);                       \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau,  \
                                   C* dt, magma_int_t* info) {                                     \
    return geqrf<T>(__func__, m, n, Matrix::on_device(da, ldda), tau, info, Blocks{dt, true});     \
  }                                                                                                \
  magma_int_t magma_##x##geqrf3_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau, \
                                    C* dt, magma_int_t* info) {                                    \
    return geqrf<T>(__func__, m, n, Matrix::on_device(da, ldda), tau, info, Blocks{dt, false});    \
  }                                                                                                \
  magma_int_t magma_##x##geqrf2_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n, C* da[],      \
                                     magma_int_t ldda, C* tau, magma_int_t* info) {                \
    return geqrf<T>(__func__, m, n, Matrix::dealt(ngpu, static_cast<void*>(da), ldda), tau, info); \
  }                                                                                                \
  magma_int_t magma_##x##geqrf(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, C* tau,        \
                               C* work, magma_int_t lwork, magma_int_t* info) {                    \
    return geqrf_on_host<T>(__func__, m, n, Matrix::on_host(a, lda), tau, work, lwork, info);      \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_ooc(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, C* tau,    \
                                   C* work, magma_int_t lwork, magma_int_t* info) {                \
    return geqrf_on_host<T>(__func__, m, n, Matrix::on_host(a, lda), tau, work, lwork, info);      \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_m(magma_int_t ngpu, magma_int_t m, magma_int_t n, C* a,             \
                                 magma_int_t lda, C* tau, C* work, magma_int_t lwork,              \
                                 magma_int_t* info) {                                              \
    return geqrf_on_host<T>(__func__, m, n, Matrix::on_host(a, lda, ngpu), tau, work, lwork,       \
                            info);                                                                 \
  }

#define TEPHRA_LQ_AND_QL(x, C, T)                                                           \
  magma_int_t magma_##x##gelqf(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, C* tau, \
                               C* work, magma_int_t lwork, magma_int_t* info) {             \
    return lq_or_ql<T>(__func__, QrVariant::lq, m, n, {a, lda}, tau, work, lwork, info);    \
  }                                                                                         \
  magma_int_t magma_##x##geqlf(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, C* tau, \
                               C* work, magma_int_t lwork, magma_int_t* info) {             \
    return lq_or_ql<T>(__func__, QrVariant::ql, m, n, {a, lda}, tau, work, lwork, info);    \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_LQ_AND_QL)
TEPHRA_FOR_EACH_PRECISION(TEPHRA_QR)
}
