// Entry points of the Hermitian eigensolvers. Their many names differ only in which arguments they
// have, so each fills in an EigenCall.
#include "algorithms/eigen/eigen.hpp"

#include "algorithms/eigen/batched_eigen.hpp"
#include "api/batch_arguments.hpp"
#include "api/results.hpp"
#include "lapack/lapack.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

struct Subset {
  Index range;
  double vl;
  double vu;
  Index il;
  Index iu;
  magma_int_t* mout;
};

struct WorkArrays {
  void* work;
  Index lwork;
  void* rwork;  // these two only in complex precisions
  Index lrwork;
  magma_int_t* iwork;
  Index liwork;
};

struct SecondMatrix {
  Index itype;
  Array b;
};

struct EigenCall {
  std::optional<Index> ngpu;
  Index jobz;
  Index uplo;
  Index n;
  Array a;
  std::optional<SecondMatrix> second;
  std::optional<Subset> subset;
  void* w;
  std::optional<WorkArrays> work;
};

bool take_jobz(Arguments& in, Index jobz) {
  const Argument given = in.next("jobz", jobz);
  if (jobz != MagmaVec && jobz != MagmaNoVec) reject(given, "MagmaVec or MagmaNoVec");
  return jobz == MagmaVec;
}

Pencil take_itype(Arguments& in, Index itype) {
  const Argument given = in.next("itype", itype);
  if (itype < 1 || itype > 3) reject(given, "1, 2 or 3");
  return static_cast<Pencil>(itype);
}

void take_range(Arguments& in, Index range) {
  const Argument given = in.next("range", range);
  if (range != MagmaRangeAll && range != MagmaRangeV && range != MagmaRangeI) {
    reject(given, "MagmaRangeAll, MagmaRangeV or MagmaRangeI");
  }
}

// Takes vl, vu, il, iu and mout.
std::variant<Range, Interval> take_bounds(Arguments& in, const Subset& given, Index n) {
  std::variant<Range, Interval> wanted = Range{0, n};
  const bool by_value = given.range == MagmaRangeV && n > 0;
  in.real("vl", given.vl, !by_value || !std::isnan(given.vl), "a number");
  in.real("vu", given.vu, !by_value || given.vu > given.vl, "above vl");
  if (by_value) wanted = Interval{given.vl, given.vu};
  if (given.range == MagmaRangeI) {
    in.size_up_to("il", given.il, std::max<Index>(n, 1), 1);
    in.size_up_to("iu", given.iu, n, std::min(given.il, n));
    wanted = Range{given.il - 1, given.iu};
  } else {
    in.skip(2);
  }
  in.skip();
  return wanted;
}

template <Scalar T, Space S>
View<T, S> take_square(Arguments& in, char letter, Array given, Index n) {
  if constexpr (S == Space::device) {
    return in.matrix<T>(letter == 'A' ? kDeviceA : kDeviceB, given, n, n);
  } else {
    return in_host(
        in.matrix<T>(letter == 'A' ? Names{"A", "lda", S} : Names{"B", "ldb", S}, given, n, n));
  }
}

template <Scalar T, Space S>
void check_matrices(const Arguments& in, const Resources& resources,
                    const Eigenproblem<T, S>& problem) {
  in.check_arrays(resources.device());
  if (S == Space::device || eigen_stays_on_cpu(problem.a.rows(), resources.overrides)) return;
  require_on_host_throughout(resources.device(), "A", problem.a.data());
  if (!problem.b.empty()) require_on_host_throughout(resources.device(), "B", problem.b.data());
}

template <class Result>
void store(const char* name, void* where, Result value) {
  require_on_host(Library::get().current(), name, where);
  *static_cast<Result*>(where) = value;
}

// Any other length is accepted, even a negative one: the usual formulas overflow at large orders.
template <Scalar T>
bool answer_eigen_query(const WorkArrays& given) {
  if (given.lwork != -1 && given.lrwork != -1 && given.liwork != -1) return false;
  store("work", given.work, T{1});
  if constexpr (ComplexScalar<T>) store("rwork", given.rwork, Real<T>{1});
  store("iwork", given.iwork, magma_int_t{1});
  return true;
}

template <Scalar T, Space S>
magma_int_t eigen(const char* routine, const EigenCall& call, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const Index n = call.n;
    Eigenproblem<T, S> problem{};
    if (call.ngpu) in.device_count(*call.ngpu);
    if (call.second) problem.pencil = take_itype(in, call.second->itype);
    EigenJob job{n, take_jobz(in, call.jobz), Range{0, n}};
    if (call.subset) take_range(in, call.subset->range);
    problem.uplo = in.triangle(call.uplo);
    in.size("n", n);
    problem.a = take_square<T, S>(in, 'A', call.a, n);
    if (call.second) problem.b = take_square<T, S>(in, 'B', call.second->b, n);
    if (call.subset) job.wanted = take_bounds(in, *call.subset, n);
    auto* const values = in.array<Real<T>>({"w", "", Space::host}, call.w, n > 0);

    Library::get();
    if (call.work && answer_eigen_query<T>(*call.work)) return 0;
    if (call.subset) require_on_host(Library::get().current(), "mout", call.subset->mout);
    if (call.subset && n == 0) *call.subset->mout = 0;
    if (n == 0) return 0;
    const int devices = call.ngpu          ? narrow(*call.ngpu)
                        : S == Space::host ? devices_for_host_matrices(routine)
                                           : 1;
    const Resources resources = devices == 1 ? current_resources() : first_resources(devices);
    check_matrices(in, resources, problem);
    const EigenResult result = solve_eigenproblem<T>(resources, problem, job, {values, n});
    if (call.subset) *call.subset->mout = result.info == 0 ? narrow(result.count) : 0;
    return result.info;
  });
}

template <Scalar T, Space S>
magma_int_t standard_form(const char* routine, Index itype, Index uplo, Index n, Array a, Array b,
                          magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    Eigenproblem<T, S> problem{};
    problem.pencil = take_itype(in, itype);
    problem.uplo = in.triangle(uplo);
    in.size("n", n);
    problem.a = take_square<T, S>(in, 'A', a, n);
    problem.b = take_square<T, S>(in, 'B', b, n);
    const Resources resources = current_resources();
    if (n == 0) return;
    check_matrices(in, resources, problem);
    sygst(resources, problem);
  });
}

template <Scalar T>
magma_int_t eigen_of_members(const char* routine, Index jobz, Index uplo, Index n,
                             batch::Members da, batch::Members dw, BatchInt* info, Index count,
                             magma_queue_t handle) {
  return guarded(routine, [&] {
    batch::BatchArguments in(count);
    const bool vectors = take_jobz(in, jobz);
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    const auto a = in.members<T>(batch::kA, da, n, n);
    const auto values = in.members<Real<T>>({"dW_array", "dW", "", "strideW"}, dw, n);
    in.info(info);
    Queue& queue = in.count_and_queue(handle);
    batched_eigen(queue, read_overrides(), Library::get().memory_cap(), triangle, vectors, a,
                  values, info);
  });
}

void store_ones(const char* routine, std::initializer_list<magma_int_t*> lengths) {
  guarded(routine, [&] {
    for (magma_int_t* const length : lengths) cleared("a length", length) = 1;
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

// Groups of parameters, each followed by what it becomes in an EigenCall.
#define TEPHRA_MATRIX(C) magma_uplo_t uplo, magma_int_t n, C *a, magma_int_t lda
#define TEPHRA_MATRIX_GIVEN jobz, uplo, n, Array(a, lda)
#define TEPHRA_MATRICES(C) TEPHRA_MATRIX(C), C *b, magma_int_t ldb
#define TEPHRA_MATRICES_GIVEN \
  TEPHRA_MATRIX_GIVEN, SecondMatrix { itype, Array(b, ldb) }
#define TEPHRA_SUBSET(R) R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t *mout
#define TEPHRA_SUBSET_GIVEN (Subset{range, vl, vu, il, iu, mout})
#define TEPHRA_sy_WORK(C, R) \
  C *work, magma_int_t lwork, magma_int_t *iwork, magma_int_t liwork, magma_int_t *info
#define TEPHRA_sy_WORK_GIVEN (WorkArrays{work, lwork, nullptr, 0, iwork, liwork})
#define TEPHRA_he_WORK(C, R)                                                    \
  C *work, magma_int_t lwork, R *rwork, magma_int_t lrwork, magma_int_t *iwork, \
      magma_int_t liwork, magma_int_t *info
#define TEPHRA_he_WORK_GIVEN (WorkArrays{work, lwork, rwork, lrwork, iwork, liwork})

// The variable arguments are the parameters that come first: `magma_int_t ngpu,` or none.
#define TEPHRA_SUBSET_FORMS(x, sy, C, T, R, ending, devices, ...)                                  \
  magma_int_t magma_##x##sy##evdx##ending(__VA_ARGS__ magma_vec_t jobz, magma_range_t range,       \
                                          TEPHRA_MATRIX(C), TEPHRA_SUBSET(R), R* w,                \
                                          TEPHRA_##sy##_WORK(C, R)) {                              \
    return eigen<T, Space::host>(                                                                  \
        __func__,                                                                                  \
        {devices, TEPHRA_MATRIX_GIVEN, {}, TEPHRA_SUBSET_GIVEN, w, TEPHRA_##sy##_WORK_GIVEN},      \
        info);                                                                                     \
  }                                                                                                \
  magma_int_t magma_##x##sy##gvdx##ending(__VA_ARGS__ magma_int_t itype, magma_vec_t jobz,         \
                                          magma_range_t range, TEPHRA_MATRICES(C),                 \
                                          TEPHRA_SUBSET(R), R* w, TEPHRA_##sy##_WORK(C, R)) {      \
    return eigen<T, Space::host>(                                                                  \
        __func__,                                                                                  \
        {devices, TEPHRA_MATRICES_GIVEN, TEPHRA_SUBSET_GIVEN, w, TEPHRA_##sy##_WORK_GIVEN}, info); \
  }

#define TEPHRA_HOST_FORMS(x, sy, C, T, R, ending, devices, ...)                                \
  magma_int_t magma_##x##sy##evd##ending(__VA_ARGS__ magma_vec_t jobz, TEPHRA_MATRIX(C), R* w, \
                                         TEPHRA_##sy##_WORK(C, R)) {                           \
    return eigen<T, Space::host>(                                                              \
        __func__, {devices, TEPHRA_MATRIX_GIVEN, {}, {}, w, TEPHRA_##sy##_WORK_GIVEN}, info);  \
  }                                                                                            \
  magma_int_t magma_##x##sy##gvd##ending(__VA_ARGS__ magma_int_t itype, magma_vec_t jobz,      \
                                         TEPHRA_MATRICES(C), R* w, TEPHRA_##sy##_WORK(C, R)) { \
    return eigen<T, Space::host>(                                                              \
        __func__, {devices, TEPHRA_MATRICES_GIVEN, {}, w, TEPHRA_##sy##_WORK_GIVEN}, info);    \
  }                                                                                            \
  TEPHRA_SUBSET_FORMS(x, sy, C, T, R, ending, devices, __VA_ARGS__)                            \
  TEPHRA_SUBSET_FORMS(x, sy, C, T, R, _2stage##ending, devices, __VA_ARGS__)

#define TEPHRA_EIGEN(x, sy, C, T, R)                                                               \
  TEPHRA_HOST_FORMS(x, sy, C, T, R, , std::nullopt, )                                              \
  TEPHRA_HOST_FORMS(x, sy, C, T, R, _m, ngpu, magma_int_t ngpu, )                                  \
  magma_int_t magma_##x##sy##evd_gpu(magma_vec_t jobz, TEPHRA_MATRIX(C), R* w, C* /*wa*/,          \
                                     magma_int_t /*ldwa*/, TEPHRA_##sy##_WORK(C, R)) {             \
    return eigen<T, Space::device>(                                                                \
        __func__, {{}, TEPHRA_MATRIX_GIVEN, {}, {}, w, TEPHRA_##sy##_WORK_GIVEN}, info);           \
  }                                                                                                \
  magma_int_t magma_##x##sy##evdx_gpu(magma_vec_t jobz, magma_range_t range, TEPHRA_MATRIX(C),     \
                                      TEPHRA_SUBSET(R), R* w, C* /*wa*/, magma_int_t /*ldwa*/,     \
                                      TEPHRA_##sy##_WORK(C, R)) {                                  \
    return eigen<T, Space::device>(                                                                \
        __func__, {{}, TEPHRA_MATRIX_GIVEN, {}, TEPHRA_SUBSET_GIVEN, w, TEPHRA_##sy##_WORK_GIVEN}, \
        info);                                                                                     \
  }                                                                                                \
  magma_int_t magma_##x##sy##gvdx_gpu(magma_int_t itype, magma_vec_t jobz, magma_range_t range,    \
                                      TEPHRA_MATRICES(C), TEPHRA_SUBSET(R), R* w,                  \
                                      magma_int_t* info) {                                         \
    return eigen<T, Space::device>(__func__,                                                       \
                                   {{}, TEPHRA_MATRICES_GIVEN, TEPHRA_SUBSET_GIVEN, w, {}}, info); \
  }                                                                                                \
  magma_int_t magma_##x##sy##gst(magma_int_t itype, TEPHRA_MATRIX(C), const C* b, magma_int_t ldb, \
                                 magma_int_t* info) {                                              \
    return standard_form<T, Space::host>(__func__, itype, uplo, n, {a, lda}, {b, ldb}, info);      \
  }                                                                                                \
  magma_int_t magma_##x##sy##gst_gpu(magma_int_t itype, TEPHRA_MATRIX(C), const C* b,              \
                                     magma_int_t ldb, magma_int_t* info) {                         \
    return standard_form<T, Space::device>(__func__, itype, uplo, n, {a, lda}, {b, ldb}, info);    \
  }                                                                                                \
  magma_int_t magma_##x##sy##evd_batched(magma_vec_t jobz, TEPHRA_MATRIX(C*), R** w,               \
                                         magma_int_t* info, magma_int_t count,                     \
                                         magma_queue_t queue) {                                    \
    return eigen_of_members<T>(__func__, jobz, uplo, n, batch::listed(static_cast<void*>(a), lda), \
                               batch::listed(static_cast<void*>(w)), info, count, queue);          \
  }                                                                                                \
  magma_int_t magma_##x##sy##evd_batched_strided(                                                  \
      magma_vec_t jobz, TEPHRA_MATRIX(C), magma_int_t a_stride, R* w, magma_int_t w_stride,        \
      magma_int_t* info, magma_int_t count, magma_queue_t queue) {                                 \
    return eigen_of_members<T>(__func__, jobz, uplo, n, batch::strided(a, lda, a_stride),          \
                               batch::strided(w, {}, w_stride), info, count, queue);               \
  }                                                                                                \
  magma_int_t magma_get_##x##sy##trd_nb(magma_int_t /*n*/) {                                       \
    return guarded(__func__, [] { return band_width(read_overrides()); });                         \
  }

#define TEPHRA_REAL_EIGEN(x, T)                                                                 \
  TEPHRA_EIGEN(x, sy, T, T, T)                                                                  \
  void magma_##x##syevdx_getworksize(magma_int_t, magma_int_t, magma_int_t, magma_int_t* lwmin, \
                                     magma_int_t* liwmin) {                                     \
    store_ones(__func__, {lwmin, liwmin});                                                      \
  }

#define TEPHRA_COMPLEX_EIGEN(x, C, R)                                                           \
  TEPHRA_EIGEN(x, he, C, std::complex<R>, R)                                                    \
  void magma_##x##heevdx_getworksize(magma_int_t, magma_int_t, magma_int_t, magma_int_t* lwmin, \
                                     magma_int_t* lrwmin, magma_int_t* liwmin) {                \
    store_ones(__func__, {lwmin, lrwmin, liwmin});                                              \
  }

extern "C" {
TEPHRA_REAL_EIGEN(s, float)
TEPHRA_REAL_EIGEN(d, double)
TEPHRA_COMPLEX_EIGEN(c, magmaFloatComplex, float)
TEPHRA_COMPLEX_EIGEN(z, magmaDoubleComplex, double)

magma_int_t magma_get_parallel_numthreads() {
  return guarded(__func__, [] { return std::max(describe_blas().threads, 1); });
}
}
