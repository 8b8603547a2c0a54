// The steps of the Hermitian eigensolver that take one matrix or a batch alike. All their state is
// in `work`, a column of bytes, so threads and CUDA graphs may share a queue. A column of `factors`
// or `tau` belongs to each member.
#pragma once

#include "core/batch.hpp"
#include "core/eigen_limits.hpp"
#include "kernels/family.hpp"

namespace tephra {

using Bytes = DeviceView<std::byte>;

template <Scalar T>
class EigenKernels : public KernelFamily<EigenKernels<T>> {
 public:
  using R = Real<T>;

  static constexpr const char* kName = "eigenvalue";

  using KernelFamily<EigenKernels>::KernelFamily;

  // Whether solve_small takes this order.
  virtual bool is_small(Index order) const = 0;

  // Whether `tridiagonalize` is quicker than the way through a band. It takes any order.
  virtual bool prefers_one_stage(Index order) const = 0;

  virtual Index tridiagonalize_bytes(Index order, Index count) const = 0;
  virtual Index tridiagonal_solve_bytes(const TridiagonalShape& shape) const = 0;

  // All the steps below in one. The vectors overwrite A.
  void solve_small(Uplo uplo, bool vectors, Batch<T> a, Batch<R> values, BatchInt* info) {
    this->run(a, {"eigen_small", {a.sole(), values.sole(), info_of(a, info)}},
              [&] { do_solve_small(uplo, vectors, a, values, info); });
  }

  // Each info takes 0 or kNotFinite, and each factor the range_factor of the member's triangle.
  void measure(Uplo uplo, Batch<const T> a, DeviceView<R> factors, BatchInt* info) {
    this->run(a, {"measure", {a.sole(), factors, info_of(a, info)}},
              [&] { do_measure(uplo, a, factors, info); });
  }

  // Multiplies the triangle by its factor, and makes the diagonal real.
  void scale(Uplo uplo, DeviceView<const R> factors, Batch<T> a) {
    this->run(a, {"scale", {factors, a.sole()}}, [&] { do_scale(uplo, factors, a); });
  }

  // T <- Q' A Q. Unless tau is empty, Q takes the lower triangle of A in the form of a QR
  // factorization whose first reflector is the identity. A member that has failed counts as zero.
  void tridiagonalize(Uplo uplo, Batch<T> a, Tridiagonals<R> t, DeviceView<T> tau, Bytes work) {
    const double cost = a.count() * flops<T>(2.0 / 3 * a.rows() * a.rows(), a.rows());
    this->run(a, {"tridiagonalize", {a.sole(), t.d, t.e, tau, work}, cost},
              [&] { do_tridiagonalize(uplo, a, t, tau, work); });
  }

  // The eigenvalues in ascending order, divided by the factors. They are NaN for a member whose
  // info is negative. An info becomes positive if the iteration does not converge.
  void find_values(const TridiagonalShape& shape, Tridiagonals<R> t, DeviceView<const R> factors,
                   Batch<R> values, BatchInt* info, Bytes work) {
    this->run(values,
              {"find_values", {t.d, t.e, factors, values.sole(), info_of(values, info), work}},
              [&] { do_find_values(shape, t, factors, values, info, work); });
  }

  // The vectors of the eigenvalues from `first` on, out of what find_values has left in `work`.
  // The members of Z are whole and strided.
  void find_vectors(const TridiagonalShape& shape, Index first, Batch<T> z, Bytes work) {
    const double cost = z.count() * flops<R>(2.0 / 3 * z.rows() * z.cols(), z.rows());
    this->run(z, {"find_vectors", {z.sole(), work}, cost},
              [&] { do_find_vectors(shape, first, z, work); });
  }

 private:
  template <class Entry>
  static DeviceView<BatchInt> info_of(Batch<Entry> batch, BatchInt* info) {
    return {info, batch.count()};
  }

  virtual void do_solve_small(Uplo uplo, bool vectors, Batch<T> a, Batch<R> values,
                              BatchInt* info) = 0;
  virtual void do_measure(Uplo uplo, Batch<const T> a, DeviceView<R> factors, BatchInt* info) = 0;
  virtual void do_scale(Uplo uplo, DeviceView<const R> factors, Batch<T> a) = 0;
  virtual void do_tridiagonalize(Uplo uplo, Batch<T> a, Tridiagonals<R> t, DeviceView<T> tau,
                                 Bytes work) = 0;
  virtual void do_find_values(const TridiagonalShape& shape, Tridiagonals<R> t,
                              DeviceView<const R> factors, Batch<R> values, BatchInt* info,
                              Bytes work) = 0;
  virtual void do_find_vectors(const TridiagonalShape& shape, Index first, Batch<T> z,
                               Bytes work) = 0;
};

}  // namespace tephra
