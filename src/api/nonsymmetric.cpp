// Entry points of the nonsymmetric eigenproblem, and of the Schur and Hessenberg forms.
#include "algorithms/nonsymmetric/nonsymmetric.hpp"

#include "algorithms/eigen/band_reduction.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "api/twin_forms.hpp"
#include "magma_v2.h"

namespace tephra::api::nonsymmetric {
namespace {

constexpr MatrixNames kLeft{{"VL", "ldvl", Space::host}, {"dVL", "lddvl"}};
constexpr MatrixNames kRight{{"VR", "ldvr", Space::host}, {"dVR", "lddvr"}};
constexpr MatrixNames kSchurVectors{{"VS", "ldvs", Space::host}, {"dVS", "lddvs"}};

bool take_wish(Arguments& in, const char* name, Index job) {
  const Argument given = in.next(name, job);
  if (job != MagmaVec && job != MagmaNoVec) reject(given, "MagmaVec or MagmaNoVec");
  return job == MagmaVec;
}

struct Vectors {
  Index job;
  Array array;
};

struct GeneralCall {
  std::optional<Vectors> left;  // gees has none
  Vectors right;
  Index n;
  Array a;
  void* w;  // or wr
  void* wi = nullptr;
};

template <Scalar T, Space S>
magma_int_t solve(const char* routine, const GeneralCall& call, const UnusedWork<T>& work,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const bool has_left = call.left && take_wish(in, "jobvl", call.left->job);
    const bool has_right = take_wish(in, call.left ? "jobvr" : "jobvs", call.right.job);
    const MatrixNames& right_names = call.left ? kRight : kSchurVectors;
    const Index n = in.size("n", call.n);
    GeneralEigenProblem<T, S> problem;
    problem.goal = call.left ? EigenGoal::eigenvectors : EigenGoal::schur_form;
    problem.a = take_matrix<T, S>(in, kMatrixA, call.a, n, n);
    const auto w = take_results<T>(in, ComplexScalar<T> ? "w" : "wr", call.w, n);
    const auto wi = ComplexScalar<T> ? HostView<T>{} : take_results<T>(in, "wi", call.wi, n);
    const auto take_vectors = [&](const MatrixNames& names, Array given, bool is_wanted) {
      return take_matrix<T, S>(in, names, given, is_wanted ? n : 0, is_wanted ? n : 0);
    };
    if (call.left) problem.left = take_vectors(kLeft, call.left->array, has_left);
    problem.right = take_vectors(right_names, call.right.array, has_right);
    if (work.answer_query() || n == 0) return 0;

    const Resources resources = in.resources();
    if (!general_eigen_stays_on_cpu(n, resources.overrides)) {
      check_staged(resources, kMatrixA, problem.a);
      check_staged(resources, kLeft, problem.left);
      check_staged(resources, right_names, problem.right);
    }
    std::vector<std::complex<Real<T>>> values(n);
    problem.values = {values.data(), n};
    const Index result = general_eigen<T>(resources, problem);
    for (Index i = 0; i < n; ++i) {
      if constexpr (ComplexScalar<T>) {
        w(i) = values[i];
      } else {
        w(i) = values[i].real();
        wi(i) = values[i].imag();
      }
    }
    return result;
  });
}

enum class HessenbergStep { reduce, form_q };

template <Scalar T>
magma_int_t hessenberg(const char* routine, HessenbergStep step, Index n, Index ilo, Index ihi,
                       Array given, void* scalars, const UnusedWork<T>& work, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    in.size("n", n);
    in.size_up_to("ilo", ilo, std::max<Index>(n, 1), 1);
    in.size_up_to("ihi", ihi, n, std::min(ilo, n));
    const auto a = take_matrix<T, Space::host>(in, kMatrixA, given, n, n);
    const auto tau = take_results<T>(in, "tau", scalars, n - 1);
    if (work.answer_query() || n == 0) return;
    const Resources resources = in.resources();
    check_staged(resources, kMatrixA, a);
    step == HessenbergStep::reduce ? gehrd<T>(resources, a, {ilo - 1, ihi}, tau)
                                   : orghr<T>(resources, a, {ilo - 1, ihi}, tau);
  });
}

}  // namespace
}  // namespace tephra::api::nonsymmetric

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_VALUES_real(C) C *wr, C *wi
#define TEPHRA_VALUES_complex(C) C* w
#define TEPHRA_VALUES_GIVEN_real wr, wi
#define TEPHRA_VALUES_GIVEN_complex w

// The variable arguments are the parameters between ldvr and info.
#define TEPHRA_GEEV(name, S, C, T, kind, work_arrays, ...)                                     \
  magma_int_t name(magma_vec_t jobvl, magma_vec_t jobvr, magma_int_t n, C* a, magma_int_t lda, \
                   TEPHRA_VALUES_##kind(C), C* vl, magma_int_t ldvl, C* vr, magma_int_t ldvr,  \
                   __VA_ARGS__ magma_int_t* info) {                                            \
    const nonsymmetric::Vectors left{jobvl, {vl, ldvl}};                                       \
    return nonsymmetric::solve<T, S>(                                                          \
        __func__, {left, {jobvr, {vr, ldvr}}, n, {a, lda}, TEPHRA_VALUES_GIVEN_##kind},        \
        work_arrays, info);                                                                    \
  }

#define TEPHRA_GEES(name, S, C, T, kind)                                                         \
  magma_int_t name(magma_vec_t jobvs, magma_int_t n, C* a, magma_int_t lda,                      \
                   TEPHRA_VALUES_##kind(C), C* vs, magma_int_t ldvs, magma_int_t* info) {        \
    return nonsymmetric::solve<T, S>(                                                            \
        __func__, {{}, {jobvs, {vs, ldvs}}, n, {a, lda}, TEPHRA_VALUES_GIVEN_##kind}, {}, info); \
  }

#define TEPHRA_HESSENBERG(reduce_name, form_name, C, T)                                           \
  magma_int_t reduce_name(magma_int_t n, magma_int_t ilo, magma_int_t ihi, C* a, magma_int_t lda, \
                          C* tau, C* work, magma_int_t lwork, C* /*t*/, magma_int_t* info) {      \
    return nonsymmetric::hessenberg<T>(__func__, nonsymmetric::HessenbergStep::reduce, n, ilo,    \
                                       ihi, {a, lda}, tau, {work, lwork}, info);                  \
  }                                                                                               \
  magma_int_t form_name(magma_int_t n, magma_int_t ilo, magma_int_t ihi, C* a, magma_int_t lda,   \
                        C* tau, C* /*t*/, magma_int_t /*nb*/, magma_int_t* info) {                \
    return nonsymmetric::hessenberg<T>(__func__, nonsymmetric::HessenbergStep::form_q, n, ilo,    \
                                       ihi, {a, lda}, tau, {}, info);                             \
  }

// The variable arguments are the parameter `rwork,` or none.
#define TEPHRA_NONSYMMETRIC(x, orghr, C, T, kind, ...)                                           \
  TEPHRA_GEEV(magma_##x##geev, Space::host, C, T, kind, (UnusedWork<T>{work, lwork}), C* work,   \
              magma_int_t lwork, __VA_ARGS__)                                                    \
  TEPHRA_GEEV(magma_##x##geev_m, Space::host, C, T, kind, (UnusedWork<T>{work, lwork}), C* work, \
              magma_int_t lwork, __VA_ARGS__)                                                    \
  TEPHRA_GEEV(magma_##x##geev_gpu, Space::device, C, T, kind, {}, )                              \
  TEPHRA_GEES(magma_##x##gees, Space::host, C, T, kind)                                          \
  TEPHRA_GEES(magma_##x##gees_gpu, Space::device, C, T, kind)                                    \
  TEPHRA_HESSENBERG(magma_##x##gehrd, magma_##x##orghr, C, T)                                    \
  TEPHRA_HESSENBERG(magma_##x##gehrd_m, magma_##x##orghr##_m, C, T)                              \
  magma_int_t magma_get_##x##gehrd_nb(magma_int_t /*n*/) {                                       \
    return guarded(__func__, [] { return band_width(read_overrides()); });                       \
  }

extern "C" {
TEPHRA_NONSYMMETRIC(s, orghr, float, float, real, )
TEPHRA_NONSYMMETRIC(d, orghr, double, double, real, )
TEPHRA_NONSYMMETRIC(c, unghr, magmaFloatComplex, std::complex<float>, complex, float* /*rwork*/, )
TEPHRA_NONSYMMETRIC(z, unghr, magmaDoubleComplex, std::complex<double>, complex,
                    double* /*rwork*/, )
}
