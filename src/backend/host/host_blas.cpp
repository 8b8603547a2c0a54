#include "backend/host/host_blas.hpp"

#include <algorithm>
#include <vector>

#include "backend/host/host_queue.hpp"
#include "lapack/calling.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

// OpenBLAS's scal turns NaN into zero when alpha is zero, which the reference does not.
template <class Factor, Scalar T>
void scale(Factor alpha, VectorView<T> x) {
  for (Index i = 0; i < x.size; ++i) x.data[i * x.stride] *= alpha;
}

template <Scalar T>
Real<T> sum_of_parts(T entry) {
  return std::abs(std::real(entry)) + std::abs(std::imag(entry));
}

template <class Routine, Scalar T>
void apply_triangle(Routine routine, Side side, Uplo uplo, Op op, Diag diag, T alpha,
                    DeviceView<const T> a, DeviceView<T> b) {
  routine(CblasColMajor, to_cblas(side), to_cblas(uplo), to_cblas(op), to_cblas(diag),
          narrow(b.rows()), narrow(b.cols()), coefficient(alpha), a.data(), narrow(a.ld()),
          b.data(), narrow(b.ld()));
}

template <Scalar T>
void multiply_vector(Op op, T alpha, DeviceView<const T> a, VectorView<const T> x, T beta,
                     VectorView<T> y) {
  // OpenBLAS 0.3.21's cgemv reads one entry past x, so it gets a copy with one to spare.
  std::vector<T> padded(x.size + 1);
  const T* const first = x.stride < 0 ? x.data - (x.size - 1) * x.stride : x.data;
  for (Index i = 0; alpha != T{0} && i < x.size; ++i) padded[i] = first[i * x.stride];
  const auto routine = TEPHRA_CBLAS(T, gemv);
  routine(CblasColMajor, to_cblas(op), narrow(a.rows()), narrow(a.cols()), coefficient(alpha),
          a.data(), narrow(a.ld()), padded.data(), 1, coefficient(beta), y.data, narrow(y.stride));
}

template <Scalar T>
Real<T> lange(Norm kind, DeviceView<const T> a) {
  std::vector<Real<T>> row_sums(kind == Norm::infinity ? a.rows() : 0);
  return TEPHRA_LAPACKE(T, lange)(LAPACK_COL_MAJOR, static_cast<char>(kind), narrow(a.rows()),
                                  narrow(a.cols()), a.data(), narrow(a.ld()), row_sums.data());
}

}  // namespace

template <Scalar T>
template <class Task>
void HostBlas<T>::submit_in_turn(Task task) {
  queue_.submit([task] {
    const auto turn = take_turn();
    task();
  });
}

template <Scalar T>
void HostBlas<T>::axpy(T alpha, VectorIn x, VectorOut y) {
  submit_in_turn([=] {
    const auto routine = TEPHRA_CBLAS(T, axpy);
    routine(narrow(y.size), coefficient(alpha), x.data, narrow(x.stride), y.data, narrow(y.stride));
  });
}

template <Scalar T>
void HostBlas<T>::scal(T alpha, VectorOut x) {
  queue_.submit([=] { scale(alpha, x); });
}

template <Scalar T>
void HostBlas<T>::scal_by_real(Real<T> alpha, VectorOut x) {
  queue_.submit([=] { scale(alpha, x); });
}

template <Scalar T>
void HostBlas<T>::copy(VectorIn x, VectorOut y) {
  submit_in_turn([=] {
    TEPHRA_CBLAS(T, copy)(narrow(y.size), x.data, narrow(x.stride), y.data, narrow(y.stride));
  });
}

template <Scalar T>
void HostBlas<T>::swap(VectorOut x, VectorOut y) {
  submit_in_turn([=] {
    TEPHRA_CBLAS(T, swap)(narrow(y.size), x.data, narrow(x.stride), y.data, narrow(y.stride));
  });
}

template <Scalar T>
void HostBlas<T>::dot(Op op, VectorIn x, VectorIn y, T& result) {
  submit_in_turn([=, &result] {
    const auto routine =
        op == Op::adjoint ? by_scalar<T>(cblas_sdot, cblas_ddot, cblas_cdotc_sub, cblas_zdotc_sub)
                          : by_scalar<T>(cblas_sdot, cblas_ddot, cblas_cdotu_sub, cblas_zdotu_sub);
    if constexpr (ComplexScalar<T>) {
      routine(narrow(x.size), x.data, narrow(x.stride), y.data, narrow(y.stride), &result);
    } else {
      result = routine(narrow(x.size), x.data, narrow(x.stride), y.data, narrow(y.stride));
    }
  });
}

template <Scalar T>
void HostBlas<T>::nrm2(VectorIn x, Real<T>& result) {
  submit_in_turn([x, &result] {
    const auto routine = by_scalar<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2);
    result = routine(narrow(x.size), x.data, narrow(x.stride));
  });
}

// A running sum in T's own precision would lose digits over a long vector.
template <Scalar T>
void HostBlas<T>::asum(VectorIn x, Real<T>& result) {
  queue_.submit([x, &result] {
    decltype(by_scalar<T>(0.0, 0.0L, 0.0, 0.0L)) sum = 0;
    for (Index i = 0; i < x.size; ++i) sum += sum_of_parts(x.data[i * x.stride]);
    result = static_cast<Real<T>>(sum);
  });
}

// The standard BLAS has no iamin.
template <Scalar T>
void HostBlas<T>::iamin(VectorIn x, Index& result) {
  queue_.submit([x, &result] {
    const auto size_of = [x](Index i) { return sum_of_parts(x.data[i * x.stride]); };
    Index smallest = 0;
    for (Index i = 1; i < x.size; ++i) {
      if (size_of(i) < size_of(smallest)) smallest = i;
    }
    result = smallest + 1;
  });
}

template <Scalar T>
void HostBlas<T>::iamax(VectorIn x, Index& result) {
  submit_in_turn([x, &result] {
    const auto routine = by_scalar<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax);
    result = 1 + static_cast<Index>(routine(narrow(x.size), x.data, narrow(x.stride)));
  });
}

template <Scalar T>
void HostBlas<T>::gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) {
  submit_in_turn([=] { multiply_vector(op, alpha, a, x, beta, y); });
}

template <Scalar T>
void HostBlas<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  queue_.submit(
      [=] { Lapack<T>::gemm(op_a, op_b, alpha, in_host(a), in_host(b), beta, in_host(c)); });
}

template <Scalar T>
void HostBlas<T>::gemv_batched(Op op, T alpha, Batch<const T> a, VectorBatch<const T> x, T beta,
                               VectorBatch<T> y) {
  submit_in_turn([=] {
    for (Index i = 0; i < a.count(); ++i) multiply_vector(op, alpha, a[i], x[i], beta, y[i]);
  });
}

template <Scalar T>
void HostBlas<T>::gemm_batched(Op op_a, Op op_b, T alpha, Batch<const T> a, Batch<const T> b,
                               T beta, Batch<T> c) {
  queue_.submit([=] {
    for (Index i = 0; i < c.count(); ++i) {
      Lapack<T>::gemm(op_a, op_b, alpha, in_host(a[i]), in_host(b[i]), beta, in_host(c[i]));
    }
  });
}

template <Scalar T>
void HostBlas<T>::syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) {
  submit_in_turn([=] {
    const auto routine = TEPHRA_CBLAS(T, syrk);
    routine(CblasColMajor, to_cblas(uplo), to_cblas(op), narrow(c.rows()),
            narrow(op == Op::none ? a.cols() : a.rows()), coefficient(alpha), a.data(),
            narrow(a.ld()), coefficient(beta), c.data(), narrow(c.ld()));
  });
}

template <Scalar T>
void HostBlas<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  queue_.submit([=] { Lapack<T>::herk(uplo, op, alpha, in_host(a), beta, in_host(c)); });
}

template <Scalar T>
void HostBlas<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  submit_in_turn([=] { apply_triangle(TEPHRA_CBLAS(T, trmm), side, uplo, op, diag, alpha, a, b); });
}

template <Scalar T>
void HostBlas<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  submit_in_turn([=] { apply_triangle(TEPHRA_CBLAS(T, trsm), side, uplo, op, diag, alpha, a, b); });
}

template <Scalar T>
void HostBlas<T>::geadd(T alpha, In a, Out b) {
  queue_.submit([alpha, a = in_host(a), b = in_host(b)] {
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < b.rows(); ++i) b(i, j) += alpha * a(i, j);
    }
  });
}

template <Scalar T>
void HostBlas<T>::transpose_in_place(Op op, Out a) {
  queue_.submit([op, a = in_host(a)] {
    const auto moved = [op](T entry) { return op == Op::adjoint ? conjugate(entry) : entry; };
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = j; i < a.rows(); ++i) {
        const T below = a(i, j);
        a(i, j) = moved(a(j, i));
        a(j, i) = moved(below);
      }
    }
  });
}

template <Scalar T>
void HostBlas<T>::symmetrize(Uplo given, Out a) {
  queue_.submit([given, a = in_host(a)] {
    for (Index j = 0; j < a.cols(); ++j) {
      a(j, j) = std::real(a(j, j));
      for (Index i = j + 1; i < a.rows(); ++i) {
        if (given == Uplo::lower) {
          a(j, i) = conjugate(a(i, j));
        } else {
          a(i, j) = conjugate(a(j, i));
        }
      }
    }
  });
}

template <Scalar T>
void HostBlas<T>::set_bytes(std::byte value, DeviceView<std::byte> bytes) {
  queue_.submit([=] { std::fill_n(bytes.data(), bytes.rows(), value); });
}

template <Scalar T>
void HostBlas<T>::norm(Norm kind, In a, DeviceView<Real<T>> /*work*/, Real<T>& result) {
  queue_.submit([kind, a, &result] {
    if (kind != Norm::frobenius) {
      result = lange(kind, a);
      return;
    }
    // One running sum over a large matrix would lose digits in single precision.
    std::vector<Real<T>> of_columns(a.cols());
    for (Index j = 0; j < a.cols(); ++j) of_columns[j] = lange(kind, a.cols({j, j + 1}));
    result = lange<Real<T>>(kind, {of_columns.data(), a.cols()});
  });
}

#define TEPHRA_INSTANTIATE(T) template class HostBlas<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::host
