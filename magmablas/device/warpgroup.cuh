// Inline PTX for Hopper's asynchronous products, and for the copies that feed them.
#pragma once

#include "magmablas/device/exchange_intrinsics.cuh"

// These instructions exist only in code for sm_90a.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define TEPHRA_SM_90A(...) asm volatile(__VA_ARGS__)
#else
#define TEPHRA_SM_90A(...) __trap()
#endif

namespace tephra::magmablas {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool kHasWarpgroupMma = true;
#else
inline constexpr bool kHasWarpgroupMma = false;
#endif

inline constexpr int kWarpgroupSize = 128;

// A barrier whose phases end with this many calls of `arrive`. await_bytes waits for one.
__device__ __forceinline__ void init_barrier(ByteBarrier* barrier, int arrivals) {
  TEPHRA_SM_90A("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)),
                "r"(arrivals)
                : "memory");
}

__device__ __forceinline__ void arrive(ByteBarrier* barrier) {
  TEPHRA_SM_90A("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier))
                : "memory");
}

// Starts a copy to shared memory, whose bytes `barrier` counts. All is aligned to 16 bytes.
__device__ __forceinline__ void copy_bulk(void* shared, const void* global, unsigned bytes,
                                          ByteBarrier* barrier) {
  TEPHRA_SM_90A(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(shared)),
      "l"(global), "r"(bytes), "r"(shared_address(barrier))
      : "memory");
}

// Orders this thread's stores to shared memory before later bulk copies.
__device__ __forceinline__ void fence_bulk_copies() {
  TEPHRA_SM_90A("fence.proxy.async.shared::cta;" ::: "memory");
}

// One thread's part of a 64 x 128 product. With g = lane / 4 and t = lane % 4, entry 4j + 2i + e
// lies in row 16 warp + 8i + g and column 8j + 2t + e.
using WarpgroupSum = float[64];

// Describes lines of 64 halves that start on a multiple of 1024 bytes. The c-th 16 bytes of line i
// lie in place c ^ (i % 8).
__device__ __forceinline__ std::uint64_t describe_lines(const void* shared) {
  constexpr std::uint64_t kSwizzle128 = std::uint64_t{1} << 62;
  constexpr std::uint64_t kStrides = std::uint64_t{1024 / 16} << 32 | 1U << 16;
  return kSwizzle128 | kStrides | (shared_address(shared) & 0x3ffffU) / 16;
}

#define TEPHRA_8_SUMS(i)                                                                        \
  "+f"(sum[i]), "+f"(sum[(i) + 1]), "+f"(sum[(i) + 2]), "+f"(sum[(i) + 3]), "+f"(sum[(i) + 4]), \
      "+f"(sum[(i) + 5]), "+f"(sum[(i) + 6]), "+f"(sum[(i) + 7])
#define TEPHRA_64_SUMS                                                                         \
  TEPHRA_8_SUMS(0), TEPHRA_8_SUMS(8), TEPHRA_8_SUMS(16), TEPHRA_8_SUMS(24), TEPHRA_8_SUMS(32), \
      TEPHRA_8_SUMS(40), TEPHRA_8_SUMS(48), TEPHRA_8_SUMS(56)

// Products run between these two, and nothing else may touch the sum meanwhile.
__device__ __forceinline__ void begin_products(WarpgroupSum& sum) {
  TEPHRA_SM_90A("wgmma.fence.sync.aligned;" : TEPHRA_64_SUMS::"memory");
}
__device__ __forceinline__ void await_products(WarpgroupSum& sum) {
  TEPHRA_SM_90A("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                : TEPHRA_64_SUMS::"memory");
}

// Starts sum <- sum + A B', for 64 lines of A and 128 lines of B. The tensor core
// truncates the sum after every 16 terms.
__device__ __forceinline__ void start_product(WarpgroupSum& sum, std::uint64_t a, std::uint64_t b) {
#pragma unroll
  for (int step = 0; step < 4; ++step) {
    TEPHRA_SM_90A(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1, 1, 1, 0, 0;"
        : TEPHRA_64_SUMS
        : "l"(a + 2 * step), "l"(b + 2 * step));
  }
}

#undef TEPHRA_64_SUMS
#undef TEPHRA_8_SUMS

}  // namespace tephra::magmablas
