// Entry points that factor, or solve with, every member of a batch.
#include "algorithms/batched/batched.hpp"

#include "api/batch_arguments.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api::batch {
namespace {

template <Scalar T>
Batched<T> on(Queue& queue) {
  return {queue, read_overrides()};
}

template <Scalar T>
void getrf(Index m, Index n, Members da, std::optional<Members> ipiv, BatchInt* info, Index count,
           magma_queue_t queue) {
  BatchArguments in(count);
  in.size("m", m);
  in.size("n", n);
  const auto a = in.members<T>(kA, da, m, n);
  const auto pivots =
      ipiv ? in.members<BatchInt>(kPivots, *ipiv, std::min(m, n)) : Batch<BatchInt>();
  in.info(info);
  on<T>(in.count_and_queue(queue)).getrf(a, pivots, info);
}

template <Scalar T>
void getrs(Index trans, Index n, Index nrhs, Members da, Members ipiv, Members db, Index count,
           magma_queue_t queue) {
  BatchArguments in(count);
  const Op op = in.op(trans);
  in.size("n", n);
  in.size("nrhs", nrhs);
  const auto lu = in.members<const T>(kA, da, n, n);
  const auto pivots = in.members<const BatchInt>(kPivots, ipiv, n);
  const auto b = in.members<T>(kB, db, n, nrhs);
  on<T>(in.count_and_queue(queue)).getrs(op, lu, pivots, b);
}

template <Scalar T>
void getrs_nopiv(Index trans, Index n, Index nrhs, Members da, Members db, BatchInt* info,
                 Index count, magma_queue_t queue) {
  BatchArguments in(count);
  const Op op = in.op(trans);
  in.size("n", n);
  in.size("nrhs", nrhs);
  const auto lu = in.members<const T>(kA, da, n, n);
  const auto b = in.members<T>(kB, db, n, nrhs);
  in.info(info);
  on<T>(in.count_and_queue(queue)).getrs_nopiv(op, lu, b, info);
}

template <Scalar T>
void gesv(Index n, Index nrhs, Members da, Members ipiv, Members db, BatchInt* info, Index count,
          magma_queue_t queue) {
  BatchArguments in(count);
  in.size("n", n);
  in.size("nrhs", nrhs);
  const auto a = in.members<T>(kA, da, n, n);
  const auto pivots = in.members<BatchInt>(kPivots, ipiv, n);
  const auto b = in.members<T>(kB, db, n, nrhs);
  in.info(info);
  on<T>(in.count_and_queue(queue)).gesv(a, pivots, b, info);
}

template <Scalar T>
void getri(Index n, Members da, Members ipiv, Members dinverse, BatchInt* info, Index count,
           magma_queue_t queue) {
  BatchArguments in(count);
  in.size("n", n);
  const auto lu = in.members<const T>(kA, da, n, n);
  const auto pivots = in.members<const BatchInt>(kPivots, ipiv, n);
  const auto inverse = in.members<T>(kInverse, dinverse, n, n);
  in.info(info);
  on<T>(in.count_and_queue(queue)).getri(lu, pivots, inverse, info);
}

template <Scalar T>
void potrf(Index uplo, Index n, Members da, BatchInt* info, Index count, magma_queue_t queue) {
  BatchArguments in(count);
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  const auto a = in.members<T>(kA, da, n, n);
  in.info(info);
  on<T>(in.count_and_queue(queue)).potrf(triangle, a, info);
}

template <Scalar T>
void potrs(Index uplo, Index n, Index nrhs, Members da, Members db, Index count,
           magma_queue_t queue) {
  BatchArguments in(count);
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  in.size("nrhs", nrhs);
  const auto factor = in.members<const T>(kA, da, n, n);
  const auto b = in.members<T>(kB, db, n, nrhs);
  on<T>(in.count_and_queue(queue)).potrs(triangle, factor, b);
}

template <Scalar T>
void posv(Index uplo, Index n, Index nrhs, Members da, Members db, BatchInt* info, Index count,
          magma_queue_t queue) {
  BatchArguments in(count);
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  in.size("nrhs", nrhs);
  const auto a = in.members<T>(kA, da, n, n);
  const auto b = in.members<T>(kB, db, n, nrhs);
  in.info(info);
  on<T>(in.count_and_queue(queue)).posv(triangle, a, b, info);
}

template <Scalar T>
void geqrf(Index m, Index n, Members da, Members dtau, BatchInt* info, Index count,
           magma_queue_t queue) {
  BatchArguments in(count);
  in.size("m", m);
  in.size("n", n);
  const auto a = in.members<T>(kA, da, m, n);
  const auto tau = in.members<T>(kTau, dtau, std::min(m, n));
  in.info(info);
  on<T>(in.count_and_queue(queue)).geqrf(a, tau, info);
}

template <Scalar T>
void geqrs(Index m, Index n, Index nrhs, Members da, Members dtau, Members db, Index count,
           magma_queue_t queue) {
  BatchArguments in(count);
  in.size("m", m);
  in.size_up_to("n", n, m);
  in.size("nrhs", nrhs);
  const auto qr = in.members<const T>(kA, da, m, n);
  const auto tau = in.members<const T>(kTau, dtau, n);
  const auto b = in.members<T>(kB, db, m, nrhs);
  on<T>(in.count_and_queue(queue)).geqrs(qr, tau, b);
}

template <Scalar T>
void gels(Index trans, Index m, Index n, Index nrhs, Members da, Members db, T* hwork, Index lwork,
          Index count, magma_queue_t handle) {
  const bool is_query = lwork == -1;
  BatchArguments in(is_query ? 0 : count);
  const Op op = in.none_or<T>(Op::adjoint, trans);
  in.size("m", m);
  in.size("n", n);
  in.size("nrhs", nrhs);
  const auto a = in.members<T>(kA, da, m, n);
  const auto b = in.members<T>(kB, db, std::max(m, n), nrhs);
  in.array<T>({"hwork", "", Space::host}, hwork, is_query);
  in.length("lwork", lwork, -1);
  in.skip();
  Queue& queue = in.count_and_queue(handle);
  if (is_query) *hwork = T{1};
  on<T>(queue).gels(op, a, b);
}

template <Scalar T>
void trsm(Index side, Index uplo, Index trans, Index diag, Index m, Index n, T alpha, Members da,
          Members db, Index count, magma_queue_t queue) {
  BatchArguments in(count);
  const Side from = in.side(side);
  const Uplo triangle = in.triangle(uplo);
  const Op op = in.op(trans);
  const Diag diagonal = in.diag(diag);
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const Index order = from == Side::left ? m : n;
  const bool unread = alpha == T{0} || m == 0 || n == 0;
  const auto a = in.members<const T>(kA, da, order, unread ? 0 : order);
  const auto b = in.members<T>(kB, db, m, n);
  on<T>(in.count_and_queue(queue)).trsm(from, triangle, op, diagonal, alpha, a, b);
}

// The members are only counted off, so they may be anywhere.
template <class Entry>
void set_pointer(Entry** list, Entry* base, Index offset, Index stride, Index count,
                 magma_queue_t handle) {
  BatchArguments in(count);
  in.array<Entry*>({"output_array"}, static_cast<void*>(list), count > 0);
  in.skip(5);
  BatchedBlas<float>::on(in.count_and_queue(handle))
      .list_pointers(reinterpret_cast<void**>(list), base + offset, stride * Index{sizeof(Entry)},
                     count);
}

template <class Entry>
void displace_pointers(Entry** to, Entry** from, Index offset, Index count, magma_queue_t handle) {
  BatchArguments in(count);
  in.array<Entry*>({"output_array"}, static_cast<void*>(to), count > 0);
  in.array<Entry*>({"input_array"}, static_cast<void*>(from), count > 0);
  in.skip(3);
  BatchedBlas<float>::on(in.count_and_queue(handle))
      .displace_pointers(reinterpret_cast<void**>(from), offset * Index{sizeof(Entry)},
                         reinterpret_cast<void**>(to), count);
}

}  // namespace
}  // namespace tephra::api::batch

using namespace tephra;
using namespace tephra::api;
using namespace tephra::api::batch;

// Each form of the interface spells an operand's parameters, and its Members, in its own way.
#define TEPHRA_LISTED_MATRIX(C, a) C **a, magma_int_t a##_ld
#define TEPHRA_LISTED_INPUT(C, a) C **a, magma_int_t a##_ld
#define TEPHRA_LISTED_VECTOR(C, x) C** x
#define TEPHRA_LISTED_INPUT_VECTOR(C, x) C** x
#define TEPHRA_LISTED_MATRICES(a) listed(static_cast<void*>(a), a##_ld)
#define TEPHRA_LISTED_VECTORS(x) listed(static_cast<void*>(x))

#define TEPHRA_STRIDED_MATRIX(C, a) C *a, magma_int_t a##_ld, magma_int_t a##_stride
#define TEPHRA_STRIDED_INPUT(C, a) TEPHRA_STRIDED_MATRIX(const C, a)
#define TEPHRA_STRIDED_VECTOR(C, x) C *x, magma_int_t x##_stride
#define TEPHRA_STRIDED_INPUT_VECTOR(C, x) TEPHRA_STRIDED_VECTOR(const C, x)
#define TEPHRA_STRIDED_MATRICES(a) strided(a, a##_ld, a##_stride)
#define TEPHRA_STRIDED_VECTORS(x) strided(x, {}, x##_stride)

#define TEPHRA_BATCHED_FORM(x, C, T, F, ending)                                                    \
  magma_int_t magma_##x##getrf_##ending(magma_int_t m, magma_int_t n, F##_MATRIX(C, a),            \
                                        F##_VECTOR(magma_int_t, ipiv), magma_int_t* info,          \
                                        magma_int_t count, magma_queue_t queue) {                  \
    return guarded(__func__, [&] {                                                                 \
      getrf<T>(m, n, F##_MATRICES(a), F##_VECTORS(ipiv), info, count, queue);                      \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##getrf_nopiv_##ending(magma_int_t m, magma_int_t n, F##_MATRIX(C, a),      \
                                              magma_int_t* info, magma_int_t count,                \
                                              magma_queue_t queue) {                               \
    return guarded(__func__, [&] { getrf<T>(m, n, F##_MATRICES(a), {}, info, count, queue); });    \
  }                                                                                                \
  magma_int_t magma_##x##getrs_##ending(magma_trans_t trans, magma_int_t n, magma_int_t nrhs,      \
                                        F##_INPUT(C, a), F##_INPUT_VECTOR(magma_int_t, ipiv),      \
                                        F##_MATRIX(C, b), magma_int_t count,                       \
                                        magma_queue_t queue) {                                     \
    return guarded(__func__, [&] {                                                                 \
      getrs<T>(trans, n, nrhs, F##_MATRICES(a), F##_VECTORS(ipiv), F##_MATRICES(b), count, queue); \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##gesv_##ending(                                                            \
      magma_int_t n, magma_int_t nrhs, F##_MATRIX(C, a), F##_VECTOR(magma_int_t, ipiv),            \
      F##_MATRIX(C, b), magma_int_t* info, magma_int_t count, magma_queue_t queue) {               \
    return guarded(__func__, [&] {                                                                 \
      gesv<T>(n, nrhs, F##_MATRICES(a), F##_VECTORS(ipiv), F##_MATRICES(b), info, count, queue);   \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##getri_outofplace_##ending(                                                \
      magma_int_t n, F##_INPUT(C, a), F##_INPUT_VECTOR(magma_int_t, ipiv), F##_MATRIX(C, b),       \
      magma_int_t* info, magma_int_t count, magma_queue_t queue) {                                 \
    return guarded(__func__, [&] {                                                                 \
      getri<T>(n, F##_MATRICES(a), F##_VECTORS(ipiv), F##_MATRICES(b), info, count, queue);        \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##potrf_##ending(magma_uplo_t uplo, magma_int_t n, F##_MATRIX(C, a),        \
                                        magma_int_t* info, magma_int_t count,                      \
                                        magma_queue_t queue) {                                     \
    return guarded(__func__, [&] { potrf<T>(uplo, n, F##_MATRICES(a), info, count, queue); });     \
  }                                                                                                \
  magma_int_t magma_##x##potrs_##ending(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,        \
                                        F##_INPUT(C, a), F##_MATRIX(C, b), magma_int_t count,      \
                                        magma_queue_t queue) {                                     \
    return guarded(__func__, [&] {                                                                 \
      potrs<T>(uplo, n, nrhs, F##_MATRICES(a), F##_MATRICES(b), count, queue);                     \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##posv_##ending(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,         \
                                       F##_MATRIX(C, a), F##_MATRIX(C, b), magma_int_t* info,      \
                                       magma_int_t count, magma_queue_t queue) {                   \
    return guarded(__func__, [&] {                                                                 \
      posv<T>(uplo, n, nrhs, F##_MATRICES(a), F##_MATRICES(b), info, count, queue);                \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_##ending(magma_int_t m, magma_int_t n, F##_MATRIX(C, a),            \
                                        F##_VECTOR(C, tau), magma_int_t* info, magma_int_t count,  \
                                        magma_queue_t queue) {                                     \
    return guarded(                                                                                \
        __func__, [&] { geqrf<T>(m, n, F##_MATRICES(a), F##_VECTORS(tau), info, count, queue); }); \
  }                                                                                                \
  magma_int_t magma_##x##geqrs_##ending(                                                           \
      magma_int_t m, magma_int_t n, magma_int_t nrhs, F##_INPUT(C, a), F##_INPUT_VECTOR(C, tau),   \
      F##_MATRIX(C, b), magma_int_t count, magma_queue_t queue) {                                  \
    return guarded(__func__, [&] {                                                                 \
      geqrs<T>(m, n, nrhs, F##_MATRICES(a), F##_VECTORS(tau), F##_MATRICES(b), count, queue);      \
    });                                                                                            \
  }

#define TEPHRA_BATCHED(x, C, T)                                                                    \
  TEPHRA_BATCHED_FORM(x, C, T, TEPHRA_LISTED, batched)                                             \
  TEPHRA_BATCHED_FORM(x, C, T, TEPHRA_STRIDED, batched_strided)                                    \
  magma_int_t magma_##x##getrs_nopiv_batched(                                                      \
      magma_trans_t trans, magma_int_t n, magma_int_t nrhs, TEPHRA_LISTED_INPUT(C, a),             \
      TEPHRA_LISTED_MATRIX(C, b), magma_int_t* info, magma_int_t count, magma_queue_t queue) {     \
    return guarded(__func__, [&] {                                                                 \
      getrs_nopiv<T>(trans, n, nrhs, TEPHRA_LISTED_MATRICES(a), TEPHRA_LISTED_MATRICES(b), info,   \
                     count, queue);                                                                \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##gels_batched(magma_trans_t trans, magma_int_t m, magma_int_t n,           \
                                      magma_int_t nrhs, TEPHRA_LISTED_MATRIX(C, a),                \
                                      TEPHRA_LISTED_MATRIX(C, b), C* hwork, magma_int_t lwork,     \
                                      magma_int_t* info, magma_int_t count, magma_queue_t queue) { \
    return with_info(__func__, info, [&] {                                                         \
      batch::gels(trans, m, n, nrhs, TEPHRA_LISTED_MATRICES(a), TEPHRA_LISTED_MATRICES(b),         \
                  inside<T>(hwork), lwork, count, queue);                                          \
    });                                                                                            \
  }                                                                                                \
  void magma_##x##displace_pointers(C** to, C** from, magma_int_t ld, magma_int_t row,             \
                                    magma_int_t column, magma_int_t count, magma_queue_t queue) {  \
    guarded(__func__,                                                                              \
            [&] { displace_pointers(to, from, row + Index{column} * ld, count, queue); });         \
  }                                                                                                \
  void magmablas_##x##trsm_batched(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans,      \
                                   magma_diag_t diag, magma_int_t m, magma_int_t n, C alpha,       \
                                   TEPHRA_LISTED_INPUT(C, a), TEPHRA_LISTED_MATRIX(C, b),          \
                                   magma_int_t count, magma_queue_t queue) {                       \
    guarded(__func__, [&] {                                                                        \
      trsm(side, uplo, trans, diag, m, n, inside<T>(alpha), TEPHRA_LISTED_MATRICES(a),             \
           TEPHRA_LISTED_MATRICES(b), count, queue);                                               \
    });                                                                                            \
  }

#define TEPHRA_SET_POINTER(x, C, T)                                                            \
  void magma_##x##set_pointer(C** list, C* base, magma_int_t ld, magma_int_t row,              \
                              magma_int_t column, magma_int_t stride, magma_int_t count,       \
                              magma_queue_t queue) {                                           \
    guarded(__func__,                                                                          \
            [&] { set_pointer(list, base, row + Index{column} * ld, stride, count, queue); }); \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_BATCHED)
TEPHRA_FOR_EACH_ELEMENT(TEPHRA_SET_POINTER)
}
