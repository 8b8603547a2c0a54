// The few routines of cuSPARSE that the library calls, loaded at their first use. They are spelled
// out so that a toolkit without cuSPARSE can build it. Descriptors are void*, and enums int.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "backend/cuda/cusparse.hpp"

namespace tephra::cuda {

struct Cusparse {
  using Handle = cusparseContext*;

  static constexpr int kAllocFailed = 2;
  static constexpr int kHostPointers = 0;
  static constexpr int kIndex32 = 2;
  static constexpr int kBaseZero = 0;
  static constexpr int kNoTranspose = 0;
  static constexpr int kRepeatableProduct = 3;
  static constexpr int kRepeatableBlockProduct = 12;
  static constexpr int kColumnMajor = 1;
  static constexpr int kDefaultSolve = 0;
  static constexpr int kFillMode = 0;
  static constexpr int kLower = 0;
  static constexpr int kUpper = 1;
  static constexpr int kDiagonalType = 1;
  static constexpr int kNonUnit = 0;

  Cusparse();

  void check(int status, const char* operation) const;

  int (*create)(Handle*) = nullptr;
  int (*destroy)(Handle) = nullptr;
  int (*get_stream)(Handle, cudaStream_t*) = nullptr;
  int (*set_stream)(Handle, cudaStream_t) = nullptr;
  int (*get_pointer_mode)(Handle, int*) = nullptr;
  int (*set_pointer_mode)(Handle, int) = nullptr;
  const char* (*describe)(int) = nullptr;

  int (*create_csr)(void**, std::int64_t rows, std::int64_t cols, std::int64_t entries,
                    const void* offsets, const void* columns, const void* values, int offset_type,
                    int column_type, int base, int type) = nullptr;
  int (*set_attribute)(void*, int attribute, void* value, std::size_t bytes) = nullptr;
  int (*destroy_matrix)(void*) = nullptr;
  int (*create_vector)(void**, std::int64_t size, const void* values, int type) = nullptr;
  int (*set_values)(void*, const void* values) = nullptr;
  int (*destroy_vector)(void*) = nullptr;
  int (*create_block)(void**, std::int64_t rows, std::int64_t cols, std::int64_t ld,
                      const void* values, int type, int order) = nullptr;
  int (*destroy_block)(void*) = nullptr;

  template <class Last>
  using Product = int (*)(Handle, int op, const void* alpha, void* a, void* x, const void* beta,
                          void* y, int type, int method, Last);
  Product<std::size_t*> product_bytes = nullptr;
  Product<void*> product = nullptr;

  template <class Last>
  using BlockProduct = int (*)(Handle, int op_a, int op_x, const void* alpha, void* a, void* x,
                               const void* beta, void* y, int type, int method, Last);
  BlockProduct<std::size_t*> block_product_bytes = nullptr;
  BlockProduct<void*> block_product = nullptr;

  template <class... Last>
  using Solve = int (*)(Handle, int op, const void* alpha, void* a, void* x, void* y, int type,
                        int method, void* analysis, Last...);
  int (*create_analysis)(void**) = nullptr;
  int (*destroy_analysis)(void*) = nullptr;
  Solve<std::size_t*> solve_bytes = nullptr;
  Solve<void*> analyze = nullptr;
  Solve<> solve = nullptr;
};

// A load that fails is tried again at the next call.
const Cusparse& cusparse();

}  // namespace tephra::cuda
