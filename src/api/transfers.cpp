// Entry points that copy matrices and vectors to, from and between devices.
#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "api/precisions.hpp"
#include "magmablas.h"

namespace tephra::api {
namespace {

// One end of a transfer, with the names that the headers give to its arguments.
struct End {
  Space space;
  const char* array;
  const char* stride;
};

struct Route {
  End from;
  End to;
};

constexpr Route setmatrix{{Space::host, "hA", "lda"}, {Space::device, "dB", "lddb"}};
constexpr Route getmatrix{{Space::device, "dA", "ldda"}, {Space::host, "hB", "ldb"}};
constexpr Route copymatrix{{Space::device, "dA", "ldda"}, {Space::device, "dB", "lddb"}};
constexpr Route setvector{{Space::host, "hx", "incx"}, {Space::device, "dy", "incy"}};
constexpr Route getvector{{Space::device, "dx", "incx"}, {Space::host, "hy", "incy"}};
constexpr Route copyvector{{Space::device, "dx", "incx"}, {Space::device, "dy", "incy"}};

enum class Completion { done, queued };

struct Transfer {
  const char* routine;
  Route route;
  Completion completion;
  Index element_size;
  bool size_is_argument;  // in the untyped forms, where it moves the later arguments by one
  magma_queue_t queue;
};

struct Array {
  const void* data;
  Index stride;
};

// `next` is the position of the argument after the dimensions.
void check_layout(const Transfer& transfer, int next, Index least_stride, Array from, Array to) {
  if (transfer.size_is_argument) {
    require_at_least({next++, "element_size", transfer.element_size}, 1);
  }
  require_at_least({next + 1, transfer.route.from.stride, from.stride}, least_stride);
  require_at_least({next + 3, transfer.route.to.stride, to.stride}, least_stride);
}

void submit(const Transfer& transfer, Index rows, Index cols, Array from, Array to) {
  Queue& queue = queue_of(transfer.queue);
  if (rows == 0 || cols == 0) return;
  const auto checked_region = [&](const End& end, Array array) {
    if (end.space == Space::host) {
      require_on_host(queue.device(), end.array, array.data);
    } else {
      require_on_device(queue.device(), end.array, array.data);
    }
    return Region{static_cast<std::byte*>(const_cast<void*>(array.data)),
                  rows * transfer.element_size, cols, array.stride * transfer.element_size};
  };
  const Region source = checked_region(transfer.route.from, from);
  queue.copy(source, checked_region(transfer.route.to, to), transfer.element_size);
  if (transfer.completion == Completion::done) queue.sync();
}

magma_int_t transfer_matrix(const Transfer& transfer, Index m, Index n, Array from, Array to) {
  return guarded(transfer.routine, [&] {
    require_at_least({1, "m", m}, 0);
    require_at_least({2, "n", n}, 0);
    check_layout(transfer, 3, m, from, to);
    submit(transfer, m, n, from, to);
  });
}

magma_int_t transfer_vector(const Transfer& transfer, Index n, Array from, Array to) {
  return guarded(transfer.routine, [&] {
    require_length({1, "n", n}, 0);
    check_layout(transfer, 2, 1, from, to);
    if (from.stride == 1 && to.stride == 1) {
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
