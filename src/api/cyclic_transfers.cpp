// Entry points that deal a host matrix out to devices by blocks, and collect it.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "core/cyclic.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

enum class Direction { set, get };
enum class Blocks { col, row };

struct Deal {
  Direction direction;
  Blocks blocks;
  Index element_bytes;
  Index ngpu;
  Index m;
  Index n;
  Index nb;
  const void* host;
  Index lda;
  const void* parts;
  Index ldda;
  magma_queue_t* queues;

  Range dealt() const { return {0, blocks == Blocks::col ? n : m}; }

  // A run of the dealt rows or columns of an array.
  Region slice(const void* data, Index ld, Range run) const {
    const Region origin{static_cast<std::byte*>(const_cast<void*>(data)), 0, 0, ld * element_bytes};
    if (blocks == Blocks::col) return origin.block({0, m * element_bytes}, run);
    return origin.block({run.begin * element_bytes, run.end * element_bytes}, {0, n});
  }
};

Cyclic checked_sizes(const Deal& deal) {
  Arguments in;
  const Cyclic cyclic{deal.nb, in.device_count(deal.ngpu)};
  in.size("m", deal.m);
  in.size("n", deal.n);
  in.size("nb", deal.nb, 1);
  for (const bool is_source : {true, false}) {
    in.skip();
    if (is_source == (deal.direction == Direction::set)) {
      in.size("lda", deal.lda, deal.m);
    } else {
      in.size("ldda", deal.ldda, deal.blocks == Blocks::col ? deal.m : cyclic.count(0, deal.m));
    }
  }
  return cyclic;
}

void transfer(const Deal& deal) {
  const Cyclic cyclic = checked_sizes(deal);
  if (deal.m == 0 || deal.n == 0) return;
  require_not_null("queues", static_cast<const void*>(deal.queues));
  const Index used = std::min(deal.ngpu, ceil_div(deal.dealt().end, deal.nb));
  PerDevice<Queue*> queues{};
  PerDevice<void*> parts{};
  for (int device = 0; device < used; ++device) {
    require_not_null(concat("queues[", device, "]").c_str(), deal.queues[device]);
    queues.at(device) = &queue_of(deal.queues[device]);
    parts.at(device) = require_part(queues.at(device)->device(), deal.parts, device, 1);
  }
  require_on_host(queues[0]->device(), "hA", deal.host);

  cyclic.for_each_run(deal.dealt(), [&](int device, Range run) {
    Region from = deal.slice(deal.host, deal.lda, run);
    Region to = deal.slice(parts.at(device), deal.ldda, cyclic.local(device, run));
    if (deal.direction == Direction::get) std::swap(from, to);
    queues.at(device)->copy(from, to, deal.element_bytes);
  });
  for (int device = 0; device < used; ++device) queues.at(device)->sync();
}

}  // namespace
}  // namespace tephra::api

using namespace tephra::api;

#define TEPHRA_DEAL(x, C, blocks)                                                                  \
  magma_int_t magma_##x##setmatrix_1D_##blocks##_bcyclic(                                          \
      magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const C* a, magma_int_t lda, \
      C* da[], magma_int_t ldda, magma_queue_t queues[]) {                                         \
    return guarded(__func__, [&] {                                                                 \
      transfer({Direction::set, Blocks::blocks, sizeof(C), ngpu, m, n, nb, a, lda,                 \
                static_cast<const void*>(da), ldda, queues});                                      \
    });                                                                                            \
  }                                                                                                \
  magma_int_t magma_##x##getmatrix_1D_##blocks##_bcyclic(                                          \
      magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const C* const da[],         \
      magma_int_t ldda, C* a, magma_int_t lda, magma_queue_t queues[]) {                           \
    return guarded(__func__, [&] {                                                                 \
      transfer({Direction::get, Blocks::blocks, sizeof(C), ngpu, m, n, nb, a, lda,                 \
                static_cast<const void*>(da), ldda, queues});                                      \
    });                                                                                            \
  }

#define TEPHRA_DEALS(x, C, T) TEPHRA_DEAL(x, C, col) TEPHRA_DEAL(x, C, row)

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_DEALS)
}
