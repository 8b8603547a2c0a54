// Entry points that copy matrices and vectors to, from and between devices.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "magmablas.h"

namespace tephra::api {
namespace {

struct Route {
  Names from;
  Names to;
};

constexpr Route setmatrix{{"hA", "lda", Space::host}, {"dB", "lddb", Space::device}};
constexpr Route getmatrix{{"dA", "ldda", Space::device}, {"hB", "ldb", Space::host}};
constexpr Route copymatrix{{"dA", "ldda", Space::device}, {"dB", "lddb", Space::device}};
constexpr Route setvector{{"hx", "incx", Space::host}, {"dy", "incy", Space::device}};
constexpr Route getvector{{"dx", "incx", Space::device}, {"hy", "incy", Space::host}};
constexpr Route copyvector{{"dx", "incx", Space::device}, {"dy", "incy", Space::device}};

enum class Completion { done, queued };

struct Transfer {
  const char* routine;
  Route route;
  Completion completion;
  Index element_size;
  bool size_is_argument;  // in the untyped forms, where it moves the later arguments by one
  magma_queue_t queue;
};

void check_layout(Arguments& in, const Transfer& transfer, Index least_stride, Array from,
                  Array to) {
  if (transfer.size_is_argument) in.size("element_size", transfer.element_size, 1);
  in.skip();
  in.size(transfer.route.from.ld, from.ld, least_stride);
  in.skip();
  in.size(transfer.route.to.ld, to.ld, least_stride);
}

void submit(const Transfer& transfer, Index rows, Index cols, Array from, Array to) {
  Queue& queue = queue_of(transfer.queue);
  if (rows == 0 || cols == 0) return;
  const auto checked_region = [&](const Names& end, Array array) {
    if (end.space == Space::host) {
      require_on_host(queue.device(), end.array, array.data);
    } else {
      require_on_device(queue.device(), end.array, array.data);
    }
    return Region{static_cast<std::byte*>(array.data), rows * transfer.element_size, cols,
                  array.ld * transfer.element_size};
  };
  const Region source = checked_region(transfer.route.from, from);
  queue.copy(source, checked_region(transfer.route.to, to), transfer.element_size);
  if (transfer.completion == Completion::done) queue.sync();
}

magma_int_t transfer_matrix(const Transfer& transfer, Index m, Index n, Array from, Array to) {
  return guarded(transfer.routine, [&] {
    Arguments in;
    in.size("m", m);
    in.size("n", n);
    check_layout(in, transfer, m, from, to);
    submit(transfer, m, n, from, to);
  });
}

magma_int_t transfer_vector(const Transfer& transfer, Index n, Array from, Array to) {
  return guarded(transfer.routine, [&] {
    Arguments in;
    in.length("n", n);
    check_layout(in, transfer, 1, from, to);
    if (from.ld == 1 && to.ld == 1) {
      submit(transfer, n, 1, {from.data, n}, {to.data, n});
    } else {
      submit(transfer, 1, n, from, to);  // a row of a matrix whose leading dimension is the stride
    }
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra::api;

#define TEPHRA_TYPED(x, C, verb, suffix, completion)                                             \
  magma_int_t magma_##x##verb##matrix##suffix(magma_int_t m, magma_int_t n, const C* a,          \
                                              magma_int_t lda, C* b, magma_int_t ldb,            \
                                              magma_queue_t queue) {                             \
    return transfer_matrix({__func__, verb##matrix, completion, sizeof(C), false, queue}, m, n,  \
                           {a, lda}, {b, ldb});                                                  \
  }                                                                                              \
  magma_int_t magma_##x##verb##vector##suffix(magma_int_t n, const C* a, magma_int_t inca, C* b, \
                                              magma_int_t incb, magma_queue_t queue) {           \
    return transfer_vector({__func__, verb##vector, completion, sizeof(C), false, queue}, n,     \
                           {a, inca}, {b, incb});                                                \
  }

#define TEPHRA_UNTYPED(verb, suffix, completion)                                                  \
  magma_int_t magma_##verb##matrix##suffix(magma_int_t m, magma_int_t n, magma_int_t size,        \
                                           const void* a, magma_int_t lda, void* b,               \
                                           magma_int_t ldb, magma_queue_t queue) {                \
    return transfer_matrix({__func__, verb##matrix, completion, size, true, queue}, m, n,         \
                           {a, lda}, {b, ldb});                                                   \
  }                                                                                               \
  magma_int_t magma_##verb##vector##suffix(magma_int_t n, magma_int_t size, const void* a,        \
                                           magma_int_t inca, void* b, magma_int_t incb,           \
                                           magma_queue_t queue) {                                 \
    return transfer_vector({__func__, verb##vector, completion, size, true, queue}, n, {a, inca}, \
                           {b, incb});                                                            \
  }

#define TEPHRA_FOR_EACH_FORM(X, ...)             \
  X(__VA_ARGS__ set, , Completion::done)         \
  X(__VA_ARGS__ get, , Completion::done)         \
  X(__VA_ARGS__ copy, , Completion::done)        \
  X(__VA_ARGS__ set, _async, Completion::queued) \
  X(__VA_ARGS__ get, _async, Completion::queued) \
  X(__VA_ARGS__ copy, _async, Completion::queued)

#define TEPHRA_TYPED_FORMS(x, C, T) TEPHRA_FOR_EACH_FORM(TEPHRA_TYPED, x, C, )

extern "C" {
TEPHRA_FOR_EACH_FORM(TEPHRA_UNTYPED, )
TEPHRA_FOR_EACH_ELEMENT(TEPHRA_TYPED_FORMS)
}
