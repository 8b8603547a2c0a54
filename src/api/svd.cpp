// Entry points of the SVD, of least squares by it, and of the reduction to bidiagonal form.
#include "algorithms/svd/svd.hpp"

#include "algorithms/eigen/band_reduction.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "api/twin_forms.hpp"
#include "lapack/lapack.hpp"
#include "magma_v2.h"

namespace tephra::api::svd {
namespace {

constexpr MatrixNames kB{{"B", "ldb", Space::host}, kDeviceB};
constexpr MatrixNames kU{{"U", "ldu", Space::host}, {"dU", "lddu"}};
constexpr MatrixNames kVt{{"VT", "ldvt", Space::host}, {"dVT", "lddvt"}};

Index take_job(Arguments& in, const char* name, Index job, bool may_overwrite = true) {
  const Argument given = in.next(name, job);
  if (job == MagmaAllVec || job == MagmaSomeVec || job == MagmaNoVec) return job;
  if (job != MagmaOverwriteVec)
    reject(given, "MagmaAllVec, MagmaSomeVec, MagmaOverwriteVec or MagmaNoVec");
  if (!may_overwrite) reject(given, "another job than jobu's, since only one side can overwrite A");
  return job;
}

struct SvdCall {
  Index jobu;
  std::optional<Index> jobvt;  // gesdd has one job for both sides
  Index m;
  Index n;
  Array a;
  void* s;
  Array u;
  Array vt;
};

std::pair<Index, Index> take_jobs(Arguments& in, const SvdCall& call) {
  const Index job = take_job(in, call.jobvt ? "jobu" : "jobz", call.jobu);
  if (call.jobvt) return {job, take_job(in, "jobvt", *call.jobvt, job != MagmaOverwriteVec)};
  if (job != MagmaOverwriteVec) return {job, job};
  if (call.m >= call.n) return {job, MagmaSomeVec};
  return {MagmaSomeVec, job};
}

template <Scalar T, Space S>
magma_int_t gesvd(const char* routine, const SvdCall& call, const UnusedWork<T>& work,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const auto [jobu, jobvt] = take_jobs(in, call);
    const Index m = in.size("m", call.m);
    const Index n = in.size("n", call.n);
    const Index k = std::min(m, n);
    const auto count = [k](Index job, Index all) {
      return job == MagmaAllVec ? all : (job == MagmaSomeVec ? k : 0);
    };
    const bool has_u = jobu == MagmaAllVec || jobu == MagmaSomeVec;
    SvdProblem<T, S> problem;
    problem.a = take_matrix<T, S>(in, kMatrixA, call.a, m, n);
    problem.values = take_results<Real<T>>(in, "s", call.s, k);
    problem.u = take_matrix<T, S>(in, kU, call.u, has_u ? m : 0, count(jobu, m));
    problem.vt = take_matrix<T, S>(in, kVt, call.vt, count(jobvt, n), n);
    if (work.answer_query() || k == 0) return 0;

    const Resources resources = in.resources();
    if (!svd_stays_on_cpu(m, n, resources.overrides)) {
      check_staged(resources, kMatrixA, problem.a);
      check_staged(resources, kU, problem.u);
      check_staged(resources, kVt, problem.vt);
    }
    if (jobu == MagmaOverwriteVec) problem.u = problem.a.cols({0, k});
    if (jobvt == MagmaOverwriteVec) problem.vt = problem.a.top(k);
    return tephra::gesvd<T>(resources, problem);
  });
}

template <Scalar T, Space S>
void set_to_zero(const Resources& resources, View<T, S> x) {
  if constexpr (S == Space::host) {
    resources.await_callers_work();
    Lapack<T>::fill(Part::all, T{0}, T{0}, x);
  } else {
    resources.run([&](DeviceGroup& group) {
      Blas<T>::on(group[0].panel_queue()).fill(Part::all, T{0}, T{0}, x);
    });
  }
}

template <Scalar T, Space S>
magma_int_t gelsd(const char* routine, Index m, Index n, Index nrhs, Array a, Array b, void* s,
                  Real<T> rcond, magma_int_t* rank, const UnusedWork<T>& work, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    in.size("m", m);
    in.size("n", n);
    in.size("nrhs", nrhs);
    LeastNormProblem<T, S> problem{};
    problem.a = take_matrix<T, S>(in, kMatrixA, a, m, n);
    problem.b = take_matrix<T, S>(in, kB, b, std::max(m, n), nrhs);
    problem.values = take_results<Real<T>>(in, "s", s, std::min(m, n));
    in.real("rcond", rcond, !std::isnan(rcond), "a number");
    problem.rcond = rcond > 0 && rcond < 1 ? rcond : std::numeric_limits<Real<T>>::epsilon() / 2;
    take_results<magma_int_t>(in, "rank", rank, 1);
    if (work.answer_query()) return 0;

    const Resources resources = in.resources();
    LeastNormResult result{};
    if (problem.a.empty()) {
      set_to_zero(resources, problem.b.top(n));
    } else {
      check_staged(resources, kMatrixA, problem.a);
      check_staged(resources, kB, problem.b);
      result = tephra::gelsd<T>(resources, problem);
    }
    *rank = narrow(result.rank);
    return result.info;
  });
}

template <Scalar T>
magma_int_t gebrd(const char* routine, Index m, Index n, Array given, Real<T>* d, Real<T>* e,
                  void* tauq, void* taup, const UnusedWork<T>& work, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    in.size("m", m);
    in.size("n", n);
    const Index k = std::min(m, n);
    const auto a = take_matrix<T, Space::host>(in, kMatrixA, given, m, n);
    const BidiagonalForm<T> form{
        take_results<Real<T>>(in, "d", d, k), take_results<Real<T>>(in, "e", e, k - 1),
        take_results<T>(in, "tauq", tauq, k), take_results<T>(in, "taup", taup, k)};
    if (work.answer_query() || k == 0) return;
    const Resources resources = in.resources();
    check_staged(resources, kMatrixA, a);
    tephra::gebrd(resources, a, form);
  });
}

}  // namespace
}  // namespace tephra::api::svd

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_SVD_OPERANDS(C, R)                                                          \
  magma_int_t m, magma_int_t n, C *a, magma_int_t lda, R *s, C *u, magma_int_t ldu, C *vt, \
      magma_int_t ldvt
#define TEPHRA_SVD_OPERANDS_GIVEN m, n, Array(a, lda), s, Array(u, ldu), Array(vt, ldvt)

// The variable arguments are the parameter `R* rwork,` or none, and `reals` is its value.
#define TEPHRA_GELSD(name, S, C, T, R, reals, ...)                                                \
  magma_int_t name(magma_int_t m, magma_int_t n, magma_int_t nrhs, C* a, magma_int_t lda, C* b,   \
                   magma_int_t ldb, R* s, R rcond, magma_int_t* rank, C* work, magma_int_t lwork, \
                   __VA_ARGS__ magma_int_t* iwork, magma_int_t* info) {                           \
    return svd::gelsd<T, S>(__func__, m, n, nrhs, {a, lda}, {b, ldb}, s, rcond, rank,             \
                            {work, lwork, reals, iwork}, info);                                   \
  }

#define TEPHRA_SVD(x, C, T, R, reals, ...)                                                         \
  magma_int_t magma_##x##gesvd(magma_vec_t jobu, magma_vec_t jobvt, TEPHRA_SVD_OPERANDS(C, R),     \
                               C* work, magma_int_t lwork, __VA_ARGS__ magma_int_t* info) {        \
    static_cast<void>(reals);                                                                      \
    return svd::gesvd<T, Space::host>(__func__, {jobu, jobvt, TEPHRA_SVD_OPERANDS_GIVEN},          \
                                      {work, lwork}, info);                                        \
  }                                                                                                \
  magma_int_t magma_##x##gesdd(magma_vec_t jobz, TEPHRA_SVD_OPERANDS(C, R), C* work,               \
                               magma_int_t lwork, __VA_ARGS__ magma_int_t* /*iwork*/,              \
                               magma_int_t* info) {                                                \
    static_cast<void>(reals);                                                                      \
    return svd::gesvd<T, Space::host>(__func__, {jobz, {}, TEPHRA_SVD_OPERANDS_GIVEN},             \
                                      {work, lwork}, info);                                        \
  }                                                                                                \
  magma_int_t magma_##x##gesvd_gpu(magma_vec_t jobu, magma_vec_t jobvt, TEPHRA_SVD_OPERANDS(C, R), \
                                   magma_int_t* info) {                                            \
    return svd::gesvd<T, Space::device>(__func__, {jobu, jobvt, TEPHRA_SVD_OPERANDS_GIVEN}, {},    \
                                        info);                                                     \
  }                                                                                                \
  magma_int_t magma_get_##x##gesvd_nb(magma_int_t /*m*/, magma_int_t /*n*/) {                      \
    return guarded(__func__, [] { return band_width(read_overrides()); });                         \
  }                                                                                                \
  TEPHRA_GELSD(magma_##x##gelsd, Space::host, C, T, R, reals, __VA_ARGS__)                         \
  TEPHRA_GELSD(magma_##x##gelsd_gpu, Space::device, C, T, R, reals, __VA_ARGS__)                   \
  magma_int_t magma_##x##gebrd(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, R* d, R* e,    \
                               C* tauq, C* taup, C* work, magma_int_t lwork, magma_int_t* info) {  \
    return svd::gebrd<T>(__func__, m, n, {a, lda}, d, e, tauq, taup, {work, lwork}, info);         \
  }

extern "C" {
TEPHRA_SVD(s, float, float, float, nullptr, )
TEPHRA_SVD(d, double, double, double, nullptr, )
TEPHRA_SVD(c, magmaFloatComplex, std::complex<float>, float, rwork, float* rwork, )
TEPHRA_SVD(z, magmaDoubleComplex, std::complex<double>, double, rwork, double* rwork, )
}
