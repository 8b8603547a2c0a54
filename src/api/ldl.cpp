// Entry points of LDL, and of what follows from its factors. Without `ipiv` there is no pivoting.
#include "algorithms/ldl/ldl.hpp"

#include <vector>

#include "api/precisions.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api::ldl {
namespace {

using Ipiv = std::optional<const magma_int_t*>;

// The arguments that most of these routines have. Each member takes the next ones.
template <Scalar T>
class SystemArguments : public Arguments {
 public:
  SystemArguments(Space space, Index uplo) : system_{triangle(uplo), space, {}, {}, {}} {}

  void take_a(Array a, Index n) { system_.a = matrix<T>(names({"A", "lda"}, kDeviceA), a, n, n); }

  void take_b(Array b, Index nrhs) {
    system_.b = matrix<T>(names({"B", "ldb"}, kDeviceB), b, system_.order(), nrhs);
  }

  void take_pivots(Ipiv ipiv) {
    if (!ipiv) return;
    ipiv_position_ = Arguments(*this).next("", 0).position;
    ipiv_ = array<magma_int_t>({"ipiv", "", Space::host}, *ipiv, system_.order() > 0);
  }

  // These follow the checks of the arrays.
  const LdlSystem<T>& to_factor() {
    if (ipiv_ != nullptr) steps_.resize(system_.order());
    system_.steps = steps_;
    return system_;
  }

  // A pivot that is out of range would lead a kernel out of the matrix. Wait for the caller's work
  // first, since it may be copying them.
  const LdlSystem<T>& factored() {
    to_factor();
    const std::vector<Index> given(ipiv_, ipiv_ + steps_.size());
    if (const auto bad = read_pivots(system_.form(), given, steps_)) {
      reject({ipiv_position_, concat("ipiv[", bad->at, "]").c_str(), given[bad->at]},
             bad->requirement);
    }
    return system_;
  }

  void store_pivots() const {
    for (Index i = 0; i < std::ssize(steps_); ++i) {
      ipiv_[i] = static_cast<magma_int_t>(lapack_pivot(system_.form(), steps_, i));
    }
  }

  // Also checks the arrays. On the host, threads of ours copy the matrices while kernels run.
  Resources resources_on(const Device& device) const {
    Resources result = current_resources();
    result.pools[0] = &Library::get().pool(device);
    check_arrays(device);
    if (system_.space == Space::device) return result;
    if (!system_.a.empty()) require_on_host_throughout(device, "A", system_.a.data());
    if (!system_.b.empty()) require_on_host_throughout(device, "B", system_.b.data());
    return result;
  }

 private:
  Names names(Names on_host, Names on_device) const {
    on_host.space = Space::host;
    return system_.space == Space::host ? on_host : on_device;
  }

  LdlSystem<T> system_;
  magma_int_t* ipiv_ = nullptr;
  int ipiv_position_ = 0;
  std::vector<LdlStep> steps_;
};

struct GivenRhs {
  Index count;
  Array array;
};

template <Scalar T>
magma_int_t sysv(const char* routine, Space space, Index uplo, Index n, Array a, Ipiv ipiv,
                 std::optional<GivenRhs> b, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    SystemArguments<T> in(space, uplo);
    in.size("n", n);
    if (b) in.size("nrhs", b->count);
    in.take_a(a, n);
    in.take_pivots(ipiv);
    if (b) in.take_b(b->array, b->count);
    const Resources resources = in.resources_on(Library::get().current());
    if (n == 0) return 0;
    const Index result = tephra::sysv(resources, in.to_factor());
    in.store_pivots();
    return result;
  });
}

template <Scalar T>
magma_int_t sytrs(const char* routine, Space space, Index uplo, Index n, Array a, Ipiv ipiv,
                  GivenRhs b, magma_int_t* info, magma_queue_t handle = nullptr) {
  return with_info(routine, info, [&] {
    SystemArguments<T> in(space, uplo);
    in.size("n", n);
    in.size("nrhs", b.count);
    in.take_a(a, n);
    in.take_pivots(ipiv);
    in.take_b(b.array, b.count);
    Queue& queue = queue_of(handle);
    if (n == 0 || b.count == 0) return;
    const Resources resources = in.resources_on(queue.device());
    if (handle != nullptr) queue.sync();  // the library's queues follow only the default one
    if (ipiv) resources.await_callers_work();
    tephra::sytrs(resources, in.factored());
  });
}

template <Scalar T>
magma_int_t sycon(const char* routine, Index uplo, Index n, Array a, const magma_int_t* ipiv,
                  Real<T> anorm, Real<T>* rcond, magma_int_t* info) {
  return with_info(routine, info, [&] {
    SystemArguments<T> in(Space::device, uplo);
    in.take_a(a, in.size("n", n));
    in.take_pivots(ipiv);
    in.real("anorm", anorm, anorm >= 0, "at least 0");
    in.template array<Real<T>>({"rcond", "", Space::host}, rcond, n > 0 || rcond != nullptr);
    const Resources resources = in.resources();
    resources.await_callers_work();
    if (rcond != nullptr) *rcond = n > 0 ? tephra::sycon(resources, in.factored(), anorm) : 1;
  });
}

// An empty matrix has counts too, if the caller has room for them.
DeviceView<int> take_counts(Arguments& in, Index n, int* dcounts) {
  const bool is_used = n > 0 || dcounts != nullptr;
  return {in.array<int>({"dcounts"}, dcounts, is_used), is_used ? 3 : 0};
}

template <Scalar T>
void inertia(Index uplo, Index n, Array a, const magma_int_t* ipiv, int* dcounts,
             magma_queue_t handle) {
  SystemArguments<T> in(Space::device, uplo);
  in.take_a(a, in.size("n", n));
  in.take_pivots(ipiv);
  const auto counts = take_counts(in, n, dcounts);
  Queue& queue = in.queue(handle);
  queue.sync();
  count_inertia(queue, in.factored(), counts);
}

template <Scalar T>
void diagonal_inertia(Index n, Array given, int* dcounts, magma_queue_t handle) {
  Arguments in;
  in.size("n", n);
  const auto a = in.matrix<T>(kDeviceA, given, n, n);
  const auto counts = take_counts(in, n, dcounts);
  count_inertia<T>(in.queue(handle), {Uplo::lower, Space::device, a, {}, {}}, counts);
}

template <std::floating_point T>
magma_int_t sidi(const char* routine, Index uplo, Array a, Index n, const magma_int_t* ipiv, T* det,
                 magma_int_t* inert, Index job, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    SystemArguments<T> in(Space::host, uplo);
    in.take_a(a, std::max<Index>(n, 0));
    in.size("n", n);
    in.take_pivots(ipiv);
    const bool wants_det = job / 10 % 10 != 0 && (n > 0 || det != nullptr);
    const bool wants_inertia = job / 100 != 0 && (n > 0 || inert != nullptr);
    in.template array<T>({"hdet", "", Space::host}, det, wants_det);
    in.template array<magma_int_t>({"inert", "", Space::host}, inert, wants_inertia);
    in.skip();
    in.size_up_to("job", job, 999);
    const Resources resources = in.resources_on(Library::get().current());
    resources.await_callers_work();
    const LdlSystem<T>& system = in.factored();
    const DiagonalSummary summary = summarize_diagonal(system);
    const bool wants_inverse = job % 10 != 0 && n > 0;
    if (wants_inverse && summary.first_zero == 0) sytri(resources, system);
    if (wants_inertia) std::ranges::copy(summary.inertia, inert);
    if (wants_det) std::ranges::copy(std::array{summary.mantissa, summary.exponent}, det);
    return wants_inverse ? summary.first_zero : 0;
  });
}

magma_int_t panel_width(const char* routine, Index n) {
  return guarded(routine, [&] { return ldl_panel_width(n, read_overrides()); });
}

}  // namespace
}  // namespace tephra::api::ldl

using namespace tephra;
using namespace tephra::api;

// The routines that take their matrices in either kind of memory.
#define TEPHRA_LDL_IN(xsy, C, T, suffix, space)                                                  \
  magma_int_t magma_##xsy##trf##suffix(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,  \
                                       magma_int_t* ipiv, magma_int_t* info) {                   \
    return ldl::sysv<T>(__func__, space, uplo, n, {a, lda}, ipiv, {}, info);                     \
  }                                                                                              \
  magma_int_t magma_##xsy##trf_nopiv##suffix(magma_uplo_t uplo, magma_int_t n, C* a,             \
                                             magma_int_t lda, magma_int_t* info) {               \
    return ldl::sysv<T>(__func__, space, uplo, n, {a, lda}, {}, {}, info);                       \
  }                                                                                              \
  magma_int_t magma_##xsy##sv##suffix(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, C* a,  \
                                      magma_int_t lda, magma_int_t* ipiv, C* b, magma_int_t ldb, \
                                      magma_int_t* info) {                                       \
    return ldl::sysv<T>(__func__, space, uplo, n, {a, lda}, ipiv, {{nrhs, {b, ldb}}}, info);     \
  }

#define TEPHRA_LDL(x, sy, si, C, T)                                                                \
  TEPHRA_LDL_IN(x##sy, C, T, , Space::host)                                                        \
  TEPHRA_LDL_IN(x##sy, C, T, _gpu, Space::device)                                                  \
  magma_int_t magma_get_##x##sy##trf_nb(magma_int_t n) { return ldl::panel_width(__func__, n); }   \
  magma_int_t magma_get_##x##sy##trf_nopiv_nb(magma_int_t n) {                                     \
    return ldl::panel_width(__func__, n);                                                          \
  }                                                                                                \
  magma_int_t magma_##x##sy##sv_nopiv_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,      \
                                          C* a, magma_int_t lda, C* b, magma_int_t ldb,            \
                                          magma_int_t* info) {                                     \
    return ldl::sysv<T>(__func__, Space::device, uplo, n, {a, lda}, {}, {{nrhs, {b, ldb}}}, info); \
  }                                                                                                \
  magma_int_t magma_##x##sy##trs(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const C* a,   \
                                 magma_int_t lda, const magma_int_t* ipiv, C* b, magma_int_t ldb,  \
                                 magma_int_t* info) {                                              \
    return ldl::sytrs<T>(__func__, Space::host, uplo, n, {a, lda}, ipiv, {nrhs, {b, ldb}}, info);  \
  }                                                                                                \
  magma_int_t magma_##x##sy##trs_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,           \
                                     const C* a, magma_int_t lda, const magma_int_t* ipiv, C* b,   \
                                     magma_int_t ldb, magma_int_t* info, magma_queue_t queue) {    \
    return ldl::sytrs<T>(__func__, Space::device, uplo, n, {a, lda}, ipiv, {nrhs, {b, ldb}}, info, \
                         queue);                                                                   \
  }                                                                                                \
  magma_int_t magma_##x##sy##trs_nopiv_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,     \
                                           const C* a, magma_int_t lda, C* b, magma_int_t ldb,     \
                                           magma_int_t* info) {                                    \
    return ldl::sytrs<T>(__func__, Space::device, uplo, n, {a, lda}, {}, {nrhs, {b, ldb}}, info);  \
  }                                                                                                \
  magma_int_t magma_##x##sy##con_gpu(magma_uplo_t uplo, magma_int_t n, const C* a,                 \
                                     magma_int_t lda, const magma_int_t* ipiv, Real<T> anorm,      \
                                     Real<T>* rcond, magma_int_t* info) {                          \
    return ldl::sycon<T>(__func__, uplo, n, {a, lda}, ipiv, anorm, rcond, info);                   \
  }                                                                                                \
  magma_int_t magmablas_##x##si##inertia(magma_uplo_t uplo, magma_int_t n, const C* a,             \
                                         magma_int_t lda, const magma_int_t* ipiv, int* dcounts,   \
                                         magma_queue_t queue) {                                    \
    return guarded(__func__, [&] { ldl::inertia<T>(uplo, n, {a, lda}, ipiv, dcounts, queue); });   \
  }                                                                                                \
  magma_int_t magmablas_##x##diinertia(magma_int_t n, const C* a, magma_int_t lda, int* dcounts,   \
                                       magma_queue_t queue) {                                      \
    return guarded(__func__, [&] { ldl::diagonal_inertia<T>(n, {a, lda}, dcounts, queue); });      \
  }

#define TEPHRA_SIDI(x, T)                                                                        \
  magma_int_t magma_##x##sidi(magma_uplo_t uplo, T* a, magma_int_t lda, magma_int_t n,           \
                              const magma_int_t* ipiv, T* hdet, magma_int_t* inert, T* /*work*/, \
                              magma_int_t job, magma_int_t* info) {                              \
    return ldl::sidi<T>(__func__, uplo, {a, lda}, n, ipiv, hdet, inert, job, info);              \
  }

extern "C" {
TEPHRA_LDL(s, sy, si, float, float)
TEPHRA_LDL(d, sy, si, double, double)
TEPHRA_LDL(c, he, he, magmaFloatComplex, std::complex<float>)
TEPHRA_LDL(z, he, he, magmaDoubleComplex, std::complex<double>)
TEPHRA_SIDI(s, float)
TEPHRA_SIDI(d, double)
}
