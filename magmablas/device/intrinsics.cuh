// All inline PTX. Where an instruction is missing on older cards, a plain equivalent stands in.
#pragma once

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstdint>

#ifdef __CUDA_ARCH__
#define TEPHRA_ARCH __CUDA_ARCH__
#else
#define TEPHRA_ARCH 0
#endif

namespace tephra::magmablas {

// The block's dynamic shared memory.
template <class Layout>
__device__ __forceinline__ Layout* shared_memory() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<Layout*>(bytes);
}

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// A dependent launch starts early, and must call this before it touches global memory.
__device__ __forceinline__ void await_previous_kernel() {
#if TEPHRA_ARCH >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Call it near the end: from then on the next kernel takes multiprocessors from other streams.
__device__ __forceinline__ void admit_next_kernel() {
#if TEPHRA_ARCH >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// __syncthreads for warps that reach it at different places in the code.
__device__ __forceinline__ void sync_block() { asm volatile("barrier.sync 0;" ::: "memory"); }

// A barrier of all threads of a launch with SyncScope::grid. It orders their memory accesses.
__device__ __forceinline__ void sync_grid() { cooperative_groups::this_grid().sync(); }

// A barrier for this many of the block's warps, of which there is one group at a time.
__device__ __forceinline__ void sync_warps(int warps) {
  asm volatile("barrier.sync 1, %0;" ::"r"(warps * 32) : "memory");
}

// Starts a copy of Bytes (4, 8 or 16, aligned) to shared memory. Only `valid_bytes` of them are
// read, a multiple of 4, and the rest become zeros.
template <int Bytes>
__device__ __forceinline__ void copy_async(void* shared, const void* global, int valid_bytes) {
#if TEPHRA_ARCH >= 800
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(shared)),
                 "l"(global), "r"(valid_bytes)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(shared)),
                 "l"(global), "n"(Bytes), "r"(valid_bytes)
                 : "memory");
  }
#else
  for (int word = 0; word < Bytes / 4; ++word) {
    static_cast<unsigned*>(shared)[word] =
        4 * word < valid_bytes ? static_cast<const unsigned*>(global)[word] : 0U;
  }
  asm volatile("" ::: "memory");
#endif
}

// Closes a group of this thread's copies.
__device__ __forceinline__ void commit_copies() {
#if TEPHRA_ARCH >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most Pending of this thread's groups are under way.
template <int Pending>
__device__ __forceinline__ void await_copies() {
#if TEPHRA_ARCH >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// Finer than __nanosleep.
__device__ __forceinline__ void pause(unsigned cycles) {
  const auto start = static_cast<unsigned>(clock());
  while (static_cast<unsigned>(clock()) - start < cycles) {
  }
}

__device__ __forceinline__ void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

inline constexpr bool kHasDoubleMma = TEPHRA_ARCH >= 800;

// C (16 x 8) += A (16 x 8) B (8 x 8) across a warp. With g = lane / 4 and t = lane % 4:
// a = A(g, t), A(g + 8, t), A(g, t + 4), A(g + 8, t + 4);  b = B(t, g), B(t + 4, g);
// c = C(g, 2t), C(g, 2t + 1), C(g + 8, 2t), C(g + 8, 2t + 1).
__device__ __forceinline__ void double_mma(double& c0, double& c1, double& c2, double& c3,
                                           const double (&a)[4], const double (&b)[2]) {
#if TEPHRA_ARCH >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif TEPHRA_ARCH >= 800
  const auto mma_8x8x4 = [](double& left, double& right, double x, double y) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(left), "+d"(right)
        : "d"(x), "d"(y));
  };
  mma_8x8x4(c0, c1, a[0], b[0]);
  mma_8x8x4(c2, c3, a[1], b[0]);
  mma_8x8x4(c0, c1, a[2], b[1]);
  mma_8x8x4(c2, c3, a[3], b[1]);
#endif
}

// To about 20 bits, for normal numbers with normal reciprocals.
__device__ __forceinline__ double rough_reciprocal(double x) {
  double result;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
  return result;
}
__device__ __forceinline__ float rough_reciprocal(float x) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// Likewise for 1 / sqrt(x).
__device__ __forceinline__ double rough_reciprocal_root(double x) {
  double result;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
  return result;
}
__device__ __forceinline__ float rough_reciprocal_root(float x) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

__device__ __forceinline__ void pin_in_register(double& x) { asm volatile("" : "+d"(x)); }
__device__ __forceinline__ void pin_in_register(float& x) { asm volatile("" : "+f"(x)); }

inline constexpr bool kHasWarpMax = TEPHRA_ARCH >= 800;

// Only where kHasWarpMax. warp_max in reduce.cuh serves every card.
__device__ __forceinline__ unsigned native_warp_max(unsigned value) {
#if TEPHRA_ARCH >= 800
  value = __reduce_max_sync(~0U, value);
#endif
  return value;
}

__device__ __forceinline__ unsigned load_acquire(const unsigned* global) {
  unsigned value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(global) : "memory");
  return value;
}

__device__ __forceinline__ void store_release(unsigned* global, unsigned value) {
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(global), "r"(value) : "memory");
}

}  // namespace tephra::magmablas
