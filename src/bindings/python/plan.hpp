// The routines of the C interface for each type, and which of them a stack goes to.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "operands.hpp"

namespace tephra::python {

// The first member whose info is not 0, and that info.
using Failure = std::optional<std::pair<Index, magma_int_t>>;

// The batched kernels need many members to fill a GPU, so a few large matrices go one at a time.
inline bool is_batched(Index count, Index entries) { return count > 1 && count > entries >> 16; }

// The routines that the C++ interface does not name.
template <class T>
struct MoreRoutines;

#define TEPHRA_MORE_ROUTINES(T, native, x, sy, orgqr_name)                    \
  template <>                                                                 \
  struct MoreRoutines<T> : magma::detail::Routines<T> {                       \
    static constexpr auto getrf_host = magma_##x##getrf;                      \
    static constexpr auto getrs_host = magma_##x##getrs;                      \
    static constexpr auto gesv_host = magma_##x##gesv;                        \
    static constexpr auto gesv_gpu = magma_##x##gesv_gpu;                     \
    static constexpr auto potrf_host = magma_##x##potrf;                      \
    static constexpr auto potrs_host = magma_##x##potrs;                      \
    static constexpr auto geqrf_host = magma_##x##geqrf;                      \
    static constexpr auto syevdx_host = magma_##x##sy##evdx;                  \
    static constexpr auto sygvdx_host = magma_##x##sy##gvdx;                  \
    static constexpr auto orgqr = magma_##x##orgqr_name##_gpu;                \
    static constexpr auto getrf_batched = magma_##x##getrf_batched_strided;   \
    static constexpr auto getrs_batched = magma_##x##getrs_batched_strided;   \
    static constexpr auto potrf_batched = magma_##x##potrf_batched_strided;   \
    static constexpr auto potrs_batched = magma_##x##potrs_batched_strided;   \
    static constexpr auto geqrf_batched = magma_##x##geqrf_batched_strided;   \
    static constexpr auto syevd_batched = magma_##x##sy##evd_batched_strided; \
    static constexpr auto gemm_batched = magmablas_##x##gemm_batched_strided; \
    static constexpr auto trsm_batched = magmablas_##x##trsm_batched;         \
    static constexpr auto set_pointer = magma_##x##set_pointer;               \
    static constexpr auto transposed_copy = magmablas_##x##transpose;         \
    static constexpr auto lacpy = magmablas_##x##lacpy;                       \
    static constexpr auto swap = magma_##x##swap;                             \
    static constexpr auto sytrf_gpu = magma_##x##sy##trf_gpu;                 \
    static constexpr auto geqp3_host = magma_##x##geqp3;                      \
    static constexpr auto geqp3_gpu = magma_##x##geqp3_gpu;                   \
    static constexpr auto gesvd_host = magma_##x##gesvd;                      \
    static constexpr auto gesvd_gpu = magma_##x##gesvd_gpu;                   \
    static constexpr auto gelsd_host = magma_##x##gelsd;                      \
    static constexpr auto gelsd_gpu = magma_##x##gelsd_gpu;                   \
    static constexpr auto gesvj_batched = magma_##x##gesvj_batched_strided;   \
    static constexpr auto geev_host = magma_##x##geev;                        \
    static constexpr auto geev_gpu = magma_##x##geev_gpu;                     \
    static constexpr auto gees_host = magma_##x##gees;                        \
    static constexpr auto gees_gpu = magma_##x##gees_gpu;                     \
    using Native = native;                                                    \
  };
TEPHRA_MORE_ROUTINES(float, float, s, sy, orgqr)
TEPHRA_MORE_ROUTINES(double, double, d, sy, orgqr)
TEPHRA_MORE_ROUTINES(std::complex<float>, magmaFloatComplex, c, he, ungqr)
TEPHRA_MORE_ROUTINES(std::complex<double>, magmaDoubleComplex, z, he, ungqr)
#undef TEPHRA_MORE_ROUTINES

// How a call goes through a stack. The batched routines want every operand on the device. The
// others take matrices where they are, and want pivots, tau and eigenvalues on the host.
struct Plan {
  explicit Plan(const Stack& stack) : Plan(stack, is_batched(stack.count, stack.entries)) {}
  Plan(const Stack& sides, const Stack& factors)
      : Plan(sides, is_batched(sides.count, std::max(sides.entries, factors.entries))) {}
  Plan(const Stack& stack, bool as_batch)
      : count(stack.count),
        batched(as_batch),
        matrices(batched ? Space::device : stack.space),
        vectors(batched ? Space::device : Space::host) {}

  template <class Routine>
  Routine choose(Routine for_host, Routine for_device) const {
    return matrices == Space::host ? for_host : for_device;
  }

  template <class Batch, class Member>
  Failure run(Batch batch, Member member) const {
    return batched ? run_batch(batch) : run_each(member);
  }

  // Calls batch(info_array).
  template <class Batch>
  Failure run_batch(Batch batch) const {
    std::vector<magma_int_t> info(count);
    const std::size_t bytes = info.size() * sizeof(magma_int_t);
    const Scratch on_device = scratch(bytes);
    batch(static_cast<magma_int_t*>(on_device.get()));
    transfer(on_device.get(), Space::device, info.data(), Space::host, bytes);
    return first_failure(info);
  }

  // Calls member(i) for each i, which returns its info.
  template <class Member>
  Failure run_each(Member member) const {
    std::vector<magma_int_t> info(count);
    for (Index i = 0; i < count; ++i) {
      try {
        info[i] = member(i);
      } catch (const magma::Error& error) {
        if (error.code() != MAGMA_ERR_NAN) throw;
        info[i] = error.code();  // as the batched routines report it
      }
    }
    return first_failure(info);
  }

  static Failure first_failure(const std::vector<magma_int_t>& info) {
    const auto first = std::ranges::find_if(info, [](magma_int_t code) { return code != 0; });
    if (first == info.end()) return std::nullopt;
    return std::pair<Index, magma_int_t>(first - info.begin(), *first);
  }

  Index count;
  bool batched;
  Space matrices;
  Space vectors;
};

}  // namespace tephra::python
