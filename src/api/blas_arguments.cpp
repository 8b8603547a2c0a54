#include "api/blas_arguments.hpp"

namespace tephra::api::blas {

Index require_size(const Argument& size, Index least) {
  require_at_least(size, least);
  return size.value;
}

Index require_stride(const Argument& stride) { return require_size(stride, -kMaxDimension); }

Index require_nonzero_stride(const Argument& stride) {
  if (stride.value == 0) reject(stride, "nonzero");
  return require_stride(stride);
}

Part require_trapezoid(const Argument& uplo) {
  if (uplo.value == MagmaLower) return Part::lower;
  if (uplo.value == MagmaUpper) return Part::upper;
  if (uplo.value == MagmaFull) return Part::all;
  reject(uplo, "MagmaLower, MagmaUpper or MagmaFull");
}

Norm require_norm(const Argument& norm) {
  if (norm.value == MagmaOneNorm) return Norm::one;
  if (norm.value == MagmaInfNorm) return Norm::infinity;
  if (norm.value == MagmaMaxNorm) return Norm::max;
  if (norm.value == MagmaFrobeniusNorm) return Norm::frobenius;
  reject(norm, "MagmaOneNorm, MagmaInfNorm, MagmaMaxNorm or MagmaFrobeniusNorm");
}

Queue& queue_for(magma_queue_t handle, std::initializer_list<Operand> operands) {
  Queue& queue = queue_of(handle);
  for (const Operand& operand : operands) {
    if (operand.empty) continue;
    // A 32-bit BLAS finds the first entry of such a vector in 32-bit arithmetic.
    if (operand.reals_backwards > kMaxDimension) {
      throw Error(Status::not_supported, operand.name, " runs backwards over ",
                  operand.reals_backwards, " real numbers, but that must fit in 32 bits");
    }
    require_on_device(queue.device(), operand.name, operand.data, operand.element_bytes);
  }
  return queue;
}

}  // namespace tephra::api::blas
