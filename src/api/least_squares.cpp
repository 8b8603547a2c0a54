// Entry points that form or apply Q, and that solve by QR.
#include "api/precisions.hpp"
#include "api/solver_arguments.hpp"
#include "lapack/lapack.hpp"
#include "magma_v2.h"
#include "runtime/ops.hpp"
#include "solve/rescaling.hpp"

namespace tephra::api {
namespace {

void require_at_most(const Argument& argument, Index most) {
  require_at_least(argument, 0);
  if (argument.value > most) reject(argument, concat("at most ", most));
}

template <Scalar T>
magma_int_t orgqr(const char* routine, Index m, Index n, Index k, Array a, const void* tau,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    require_sizes({{1, "m", m}});
    require_at_most({2, "n", n}, m);
    require_at_most({3, "k", k}, n);
    require_stride(5, "ldda", a, m);
    const DeviceCall<T> call;
    if (n == 0) return 0;
    const auto q = call.matrix("dA", a, m, n);
    const auto scales = call.tau(tau, k);
    return call.run([&](Team& team) { Orthogonal<T>::orgqr(team, call.overrides(), q, scales); });
  });
}

template <Scalar T>
magma_int_t ormqr(const char* routine, Index side, Index trans, Index m, Index n, Index k, Array a,
                  const void* tau, Array c, void* hwork, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    const Side from = require_side({1, "side", side});
    const Op op = require_none_or_adjoint<T>({2, "trans", trans});
    const Index order = from == Side::left ? m : n;
    require_sizes({{3, "m", m}, {4, "n", n}});
    require_at_most({5, "k", k}, order);
    require_stride(7, "ldda", a, order);
    require_stride(10, "lddc", c, m);
    const DeviceCall<T> call;
    if (answered_query<T>(hwork, {12, "lwork", lwork}) || m == 0 || n == 0 || k == 0) return 0;
    const auto v = call.matrix("dA", a, order, k);
    const auto scales = call.tau(tau, k);
    const auto product = call.matrix("dC", c, m, n);
    return call.run([&](Team& team) {
      Orthogonal<T>::ormqr(team, call.overrides(), from, op, v, scales, product);
    });
  });
}

template <Scalar T>
magma_int_t geqrs(const char* routine, bool inverted, Index m, Index n, Index nrhs, Array a,
                  const void* tau, const void* dt, Array b, void* hwork, Index lwork,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    require_sizes({{1, "m", m}});
    require_at_most({2, "n", n}, m);
    require_sizes({{3, "nrhs", nrhs}});
    require_stride(5, "ldda", a, m);
    require_stride(9, "lddb", b, m);
    const DeviceCall<T> call;
    if (answered_query<T>(hwork, {11, "lwork", lwork}) || n == 0 || nrhs == 0) return 0;
    const auto qr = call.matrix("dA", a, m, n);
    const auto scales = call.tau(tau, n);
    const Index nb = layout_block_size({Routine::qr, precision_letter<T>, m, n}, call.overrides());
    const QrBlocks<T> blocks{call.matrix("dT", {dt, nb}, nb, (inverted ? 3 : 2) * n).data(), nb,
                             inverted};
    const auto x = call.matrix("dB", b, m, nrhs);
    return call.run(
        [&](Team& team) { Orthogonal<T>::geqrs(team, call.overrides(), qr, scales, blocks, x); });
  });
}

template <Scalar T>
void clear(const Sides<T>& b) {
  const DeviceCall<T> call;
  call.run(
      [&](Team& team) { Ops<T>(team[0].panel_queue()).fill(Part::all, T{0}, T{0}, b.device); });
  Lapack<T>::fill(Part::all, T{0}, T{0}, b.host);
}

template <Scalar T>
Index factor_and_solve(const Job<T>& job, Op op, const Sides<T>& b) {
  const Operand<T>& a = job.operand();
  if (job.stays_on_cpu()) return Orthogonal<T>::gels_on_cpu(op, a.host, b.host);
  Index info = 0;
  job.run([&](Team& team, Blocking blocking) {
    if (a.layout.rows < a.layout.cols) {
      blocking = choose_blocking({Routine::qr, precision_letter<T>, a.layout.cols, a.layout.rows},
                                 job.device().properties(), job.overrides());
    }
    info = Orthogonal<T>::gels(team, job.overrides(), blocking, op, a, b);
  });
  return info;
}

// As in LAPACK, a matrix of zeros has the solution zero, and A keeps the factors of its multiple.
template <Scalar T>
Index run_gels(const Job<T>& job, Op op, const Sides<T>& b) {
  const Operand<T>& operand = job.operand();
  const Sides<T> a{operand.parts[0], operand.host};
  const auto [equations, unknowns] =
      op == Op::none ? std::pair(a.rows(), a.cols()) : std::pair(a.cols(), a.rows());
  ContextPool& pool = Library::get().pool(job.device());
  if (operand.on_host()) job.await_callers_work();
  const Real<T> a_scale = Rescaling<T>::choose(pool, a);
  if (a_scale == 0) {
    clear(b);
    return 0;
  }
  const Sides<T> given = b.rows({0, equations});
  Real<T> b_scale = Rescaling<T>::choose(pool, given);
  if (b_scale == 0) b_scale = 1;
  const auto scale = [&](Real<T> factor, const Sides<T>& matrix) {
    Rescaling<T>::scale(pool, factor, matrix);
  };

  scale(a_scale, a);
  scale(b_scale, given);
  Index info = 0;
  try {
    info = factor_and_solve(job, op, b);
  } catch (const std::exception&) {
    scale(1 / a_scale, a);
    scale(1 / b_scale, given);
    throw;
  }
  if (info == 0) scale(a_scale / b_scale, b.rows({0, unknowns}));
  scale(1 / b_scale, b.rows({info == 0 ? std::min(unknowns, equations) : 0, equations}));
  return info;
}

// Through a copy of the adjoint, which can be streamed by columns like any tall matrix.
template <Scalar T>
Index run_wide_gels_on_host(const char* routine, Op op, Index m, Index n, Array a,
                            const Sides<T>& b) {
  const HostView<T> wide(static_cast<T*>(a.data), m, n, a.ld);
  std::vector<T> storage(m * n);
  Job<T> job(routine, Routine::qr, n, m, Matrix::on_host(storage.data(), n));
  job.bind();
  require_on_host(job.device(), "A", a.data);
  job.await_callers_work();
  Lapack<T>::transpose(Op::adjoint, wide, job.operand().host);
  const Index info = run_gels(job, op == Op::none ? Op::adjoint : Op::none, b);
  Lapack<T>::transpose(Op::adjoint, job.operand().host, wide);
  return info;
}

template <Scalar T>
magma_int_t gels(const char* routine, Space space, Index trans, Index m, Index n, Index nrhs,
                 Array a, Array b, void* hwork, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    const Op op = require_none_or_adjoint<T>({1, "trans", trans});
    require_sizes({{2, "m", m}, {3, "n", n}, {4, "nrhs", nrhs}});
    require_stride(6, lda_name(space), a, m);
    require_stride(8, ldb_name(space), b, std::max(m, n));
    const Device& device = Library::get().current();
    if (answered_query<T>(hwork, {10, "lwork", lwork}) || nrhs == 0 || m + n == 0) return 0;
    const Sides<T> sides = checked_sides<T>(device, space, b, std::max(m, n), nrhs);
    if (m == 0 || n == 0) {
      clear(sides);
      return 0;
    }
    if (space == Space::host && m < n) return run_wide_gels_on_host(routine, op, m, n, a, sides);
    Job<T> job(routine, Routine::qr, m, n, matrix_in(space, a));
    job.bind();
    return run_gels(job, op, sides);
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

#define TEPHRA_Q(stem, C, T)                                                                      \
  magma_int_t magma_##stem##gqr_gpu(magma_int_t m, magma_int_t n, magma_int_t k, C* a,            \
                                    magma_int_t lda, const C* tau, const C* /*dt*/,               \
                                    magma_int_t /*nb*/, magma_int_t* info) {                      \
    return orgqr<T>(__func__, m, n, k, {a, lda}, tau, info);                                      \
  }                                                                                               \
  magma_int_t magma_##stem##mqr_gpu(                                                              \
      magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k,        \
      const C* a, magma_int_t lda, const C* tau, C* c, magma_int_t ldc, C* hwork,                 \
      magma_int_t lwork, const C* /*dt*/, magma_int_t /*nb*/, magma_int_t* info) {                \
    return ormqr<T>(__func__, side, trans, m, n, k, {a, lda}, tau, {c, ldc}, hwork, lwork, info); \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_LEAST_SQUARES)
TEPHRA_Q(sor, float, float)
TEPHRA_Q(dor, double, double)
TEPHRA_Q(cun, magmaFloatComplex, std::complex<float>)
TEPHRA_Q(zun, magmaDoubleComplex, std::complex<double>)
}
