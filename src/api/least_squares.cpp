// Entry points that form or apply Q, and that solve by QR.
#include "algorithms/householder/reflectors.hpp"
#include "algorithms/orthogonal/orthogonal.hpp"
#include "algorithms/qr/qr.hpp"
#include "api/matrix_argument.hpp"
#include "api/precisions.hpp"
#include "api/qr_arguments.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

template <Scalar T>
HostView<const T> take_tau(Arguments& in, const void* tau, Index count) {
  return {in.array<const T>({"tau", "", Space::host}, tau, count > 0), count};
}

template <Scalar T>
magma_int_t orgqr(const char* routine, Space space, Index m, Index n, Index k, Array given,
                  const void* tau, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    in.size("m", m);
    in.size_up_to("n", n, m);
    in.size_up_to("k", k, n);
    const auto a = in.matrix<T>(space == Space::host ? kMatrixOnHost : kDeviceA, given, m, n);
    const auto scales = take_tau<T>(in, tau, k);
    const Resources resources = in.resources();
    if (n == 0) return;
    if (space == Space::device) return tephra::orgqr(resources, a, scales);
    tephra::orgqr(resources, staged_like_qr(resources, "A", a, m, n), scales);
  });
}

template <Scalar T>
magma_int_t ormqr(const char* routine, Space space, std::optional<Index> ngpu, Index side,
                  Index trans, Index m, Index n, Index k, Array given, const void* tau,
                  Array product, void* work, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&] {
    const bool is_on_host = space == Space::host;
    Arguments in;
    if (ngpu) in.device_count(*ngpu);
    const Side from = in.side(side);
    const Op op = in.none_or<T>(Op::adjoint, trans);
    in.size("m", m);
    in.size("n", n);
    const Index order = from == Side::left ? m : n;
    in.size_up_to("k", k, order);
    const auto a = in.matrix<const T>(is_on_host ? kMatrixOnHost : kDeviceA, given, order, k);
    const auto scales = take_tau<T>(in, tau, k);
    const auto c = in.matrix<T>(is_on_host ? Names{"C", "ldc", space} : kDeviceC, product, m, n);
    const Resources resources = current_resources();
    if (answer_work_query<T>(in, is_on_host ? "work" : "hwork", work, lwork)) return;
    if (c.empty() || k == 0) return;
    in.check_arrays(resources.device());
    if (!is_on_host) return tephra::ormqr(resources, from, op, a, scales, c);
    const Index width = std::max(k, m + n - order);
    const auto v = staged_like_qr(resources, "A", a, order, width);
    tephra::ormqr(resources, from, op, v, scales, staged_like_qr(resources, "C", c, order, width));
  });
}

template <Scalar T>
magma_int_t geqrs(const char* routine, bool inverted, Index m, Index n, Index nrhs, Array given,
                  const void* tau, const void* dt, Array rhs, void* hwork, Index lwork,
                  magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    in.size("m", m);
    in.size_up_to("n", n, m);
    in.size("nrhs", nrhs);
    const auto a = in.matrix<const T>(kDeviceA, given, m, n);
    const auto scales = take_tau<T>(in, tau, n);
    T* const blocks = in.array<T>({"dT"}, dt);
    const auto b = in.matrix<T>(kDeviceB, rhs, m, nrhs);
    const Resources resources = current_resources();
    if (answer_work_query<T>(in, "hwork", hwork, lwork) || n == 0 || nrhs == 0) return;
    in.check_arrays(resources.device());
    const Index nb = kQrTuning.block_size({precision_letter<T>, m, n}, resources.overrides);
    tephra::geqrs<T>(resources, a, scales, {blocks, nb, inverted}, b);
  });
}

template <Scalar T>
magma_int_t gels(const char* routine, Space space, Index trans, Index m, Index n, Index nrhs,
                 Array given, Array rhs, void* hwork, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    MatrixArgument<T> a(in, Matrix::in(space, given));
    const Op op = in.none_or<T>(Op::adjoint, trans);
    in.size("m", m);
    in.size("n", n);
    in.size("nrhs", nrhs);
    a.take(Part::all, m, n);
    const Rhs<T> b = take_rhs<T>(in, space, rhs, std::max(m, n), nrhs);
    const Device& device = Library::get().current();
    if (answer_work_query<T>(in, "hwork", hwork, lwork) || nrhs == 0 || m + n == 0) return 0;
    const Job<T> job = a.job(routine, kQrTuning, b);
    if (job.empty()) in.check_arrays(device);  // B is still set to zero
    return tephra::gels(job, op, b);
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_LEAST_SQUARES(x, C, T)                                                              \
  magma_int_t magma_##x##geqrs_gpu(                                                                \
      magma_int_t m, magma_int_t n, magma_int_t nrhs, const C* a, magma_int_t lda, const C* tau,   \
      const C* dt, C* b, magma_int_t ldb, C* hwork, magma_int_t lwork, magma_int_t* info) {        \
    return geqrs<T>(__func__, true, m, n, nrhs, {a, lda}, tau, dt, {b, ldb}, hwork, lwork, info);  \
  }                                                                                                \
  magma_int_t magma_##x##geqrs3_gpu(                                                               \
      magma_int_t m, magma_int_t n, magma_int_t nrhs, const C* a, magma_int_t lda, const C* tau,   \
      const C* dt, C* b, magma_int_t ldb, C* hwork, magma_int_t lwork, magma_int_t* info) {        \
    return geqrs<T>(__func__, false, m, n, nrhs, {a, lda}, tau, dt, {b, ldb}, hwork, lwork, info); \
  }                                                                                                \
  magma_int_t magma_##x##gels_gpu(magma_trans_t trans, magma_int_t m, magma_int_t n,               \
                                  magma_int_t nrhs, C* a, magma_int_t lda, C* b, magma_int_t ldb,  \
                                  C* hwork, magma_int_t lwork, magma_int_t* info) {                \
    return gels<T>(__func__, Space::device, trans, m, n, nrhs, {a, lda}, {b, ldb}, hwork, lwork,   \
                   info);                                                                          \
  }                                                                                                \
  magma_int_t magma_##x##gels(magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t nrhs, \
                              C* a, magma_int_t lda, C* b, magma_int_t ldb, C* hwork,              \
                              magma_int_t lwork, magma_int_t* info) {                              \
    return gels<T>(__func__, Space::host, trans, m, n, nrhs, {a, lda}, {b, ldb}, hwork, lwork,     \
                   info);                                                                          \
  }

#define TEPHRA_Q(stem, C, T)                                                                     \
  magma_int_t magma_##stem##gqr_gpu(magma_int_t m, magma_int_t n, magma_int_t k, C* a,           \
                                    magma_int_t lda, const C* tau, const C* /*dt*/,              \
                                    magma_int_t /*nb*/, magma_int_t* info) {                     \
    return orgqr<T>(__func__, Space::device, m, n, k, {a, lda}, tau, info);                      \
  }                                                                                              \
  magma_int_t magma_##stem##mqr_gpu(                                                             \
      magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k,       \
      const C* a, magma_int_t lda, const C* tau, C* c, magma_int_t ldc, C* hwork,                \
      magma_int_t lwork, const C* /*dt*/, magma_int_t /*nb*/, magma_int_t* info) {               \
    return ormqr<T>(__func__, Space::device, {}, side, trans, m, n, k, {a, lda}, tau, {c, ldc},  \
                    hwork, lwork, info);                                                         \
  }                                                                                              \
  magma_int_t magma_##stem##gqr2(magma_int_t m, magma_int_t n, magma_int_t k, C* a,              \
                                 magma_int_t lda, const C* tau, magma_int_t* info) {             \
    return orgqr<T>(__func__, Space::host, m, n, k, {a, lda}, tau, info);                        \
  }                                                                                              \
  magma_int_t magma_##stem##gqr(magma_int_t m, magma_int_t n, magma_int_t k, C* a,               \
                                magma_int_t lda, const C* tau, const C* /*dt*/,                  \
                                magma_int_t /*nb*/, magma_int_t* info) {                         \
    return orgqr<T>(__func__, Space::host, m, n, k, {a, lda}, tau, info);                        \
  }                                                                                              \
  magma_int_t magma_##stem##gqr_m(magma_int_t m, magma_int_t n, magma_int_t k, C* a,             \
                                  magma_int_t lda, const C* tau, const C* /*t*/,                 \
                                  magma_int_t /*nb*/, magma_int_t* info) {                       \
    return orgqr<T>(__func__, Space::host, m, n, k, {a, lda}, tau, info);                        \
  }                                                                                              \
  magma_int_t magma_##stem##mqr(magma_side_t side, magma_trans_t trans, magma_int_t m,           \
                                magma_int_t n, magma_int_t k, const C* a, magma_int_t lda,       \
                                const C* tau, C* c, magma_int_t ldc, C* work, magma_int_t lwork, \
                                magma_int_t* info) {                                             \
    return ormqr<T>(__func__, Space::host, {}, side, trans, m, n, k, {a, lda}, tau, {c, ldc},    \
                    work, lwork, info);                                                          \
  }                                                                                              \
  magma_int_t magma_##stem##mqr_m(magma_int_t ngpu, magma_side_t side, magma_trans_t trans,      \
                                  magma_int_t m, magma_int_t n, magma_int_t k, const C* a,       \
                                  magma_int_t lda, const C* tau, C* c, magma_int_t ldc, C* work, \
                                  magma_int_t lwork, magma_int_t* info) {                        \
    return ormqr<T>(__func__, Space::host, ngpu, side, trans, m, n, k, {a, lda}, tau, {c, ldc},  \
                    work, lwork, info);                                                          \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_LEAST_SQUARES)
TEPHRA_Q(sor, float, float)
TEPHRA_Q(dor, double, double)
TEPHRA_Q(cun, magmaFloatComplex, std::complex<float>)
TEPHRA_Q(zun, magmaDoubleComplex, std::complex<double>)
}
