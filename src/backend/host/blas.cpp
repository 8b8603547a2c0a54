// The BLAS on the host's own, and on plain loops where that has nothing.
#include <algorithm>
#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "backend/host/host_queue.hpp"
#include "kernels/blas.hpp"
#include "kernels/trapezoid.hpp"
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

template <Scalar T>
Real<T> lange(Norm kind, DeviceView<const T> a) {
  std::vector<Real<T>> row_sums(kind == Norm::infinity ? a.rows() : 0);
  return TEPHRA_LAPACKE(T, lange)(LAPACK_COL_MAJOR, static_cast<char>(kind), narrow(a.rows()),
                                  narrow(a.cols()), a.data(), narrow(a.ld()), row_sums.data());
}

template <Scalar T>
class HostBlas final : public Blas<T> {
 public:
  explicit HostBlas(HostQueue& queue) : Blas<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;

  void do_axpy(T alpha, VectorIn x, VectorOut y) override {
    submit_in_turn(queue_, [=] {
      const auto routine = TEPHRA_CBLAS(T, axpy);
      routine(narrow(y.size), coefficient(alpha), x.data, narrow(x.stride), y.data,
              narrow(y.stride));
    });
  }

  void do_scal(T alpha, VectorOut x) override {
    queue_.submit([=] { scale(alpha, x); });
  }

  void do_scal_by_real(Real<T> alpha, VectorOut x) override {
    queue_.submit([=] { scale(alpha, x); });
  }

  void do_copy_vector(VectorIn x, VectorOut y) override {
    submit_in_turn(queue_, [=] {
      TEPHRA_CBLAS(T, copy)(narrow(y.size), x.data, narrow(x.stride), y.data, narrow(y.stride));
    });
  }

  void do_swap(VectorOut x, VectorOut y) override {
    submit_in_turn(queue_, [=] {
      TEPHRA_CBLAS(T, swap)(narrow(y.size), x.data, narrow(x.stride), y.data, narrow(y.stride));
    });
  }

  void do_dot(Op op, VectorIn x, VectorIn y, T& result) override {
    submit_in_turn(queue_, [=, &result] {
      const auto routine =
          op == Op::adjoint
              ? by_scalar<T>(cblas_sdot, cblas_ddot, cblas_cdotc_sub, cblas_zdotc_sub)
              : by_scalar<T>(cblas_sdot, cblas_ddot, cblas_cdotu_sub, cblas_zdotu_sub);
      if constexpr (ComplexScalar<T>) {
        routine(narrow(x.size), x.data, narrow(x.stride), y.data, narrow(y.stride), &result);
      } else {
        result = routine(narrow(x.size), x.data, narrow(x.stride), y.data, narrow(y.stride));
      }
    });
  }

  void do_nrm2(VectorIn x, Real<T>& result) override {
    submit_in_turn(queue_, [x, &result] {
      const auto routine = by_scalar<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2);
      result = routine(narrow(x.size), x.data, narrow(x.stride));
    });
  }

  // A running sum in T's own precision would lose digits over a long vector.
  void do_asum(VectorIn x, Real<T>& result) override {
    queue_.submit([x, &result] {
      decltype(by_scalar<T>(0.0, 0.0L, 0.0, 0.0L)) sum = 0;
      for (Index i = 0; i < x.size; ++i) sum += sum_of_parts(x.data[i * x.stride]);
      result = static_cast<Real<T>>(sum);
    });
  }

  // The standard BLAS has no iamin.
  void do_iamin(VectorIn x, Index& result) override {
    queue_.submit([x, &result] {
      const auto size_of = [x](Index i) { return sum_of_parts(x.data[i * x.stride]); };
      Index smallest = 0;
      for (Index i = 1; i < x.size; ++i) {
        if (size_of(i) < size_of(smallest)) smallest = i;
      }
      result = smallest + 1;
    });
  }

  void do_iamax(VectorIn x, Index& result) override {
    submit_in_turn(queue_, [x, &result] {
      const auto routine = by_scalar<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax);
      result = 1 + static_cast<Index>(routine(narrow(x.size), x.data, narrow(x.stride)));
    });
  }

  void do_gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) override {
    submit_in_turn(queue_, [=] { multiply_vector(op, alpha, a, x, beta, y); });
  }

  void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) override {
    queue_.submit(
        [=] { Lapack<T>::gemm(op_a, op_b, alpha, in_host(a), in_host(b), beta, in_host(c)); });
  }

  void do_syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) override {
    submit_in_turn(queue_, [=] {
      const auto routine = TEPHRA_CBLAS(T, syrk);
      routine(CblasColMajor, to_cblas(uplo), to_cblas(op), narrow(c.rows()),
              narrow(op == Op::none ? a.cols() : a.rows()), coefficient(alpha), a.data(),
              narrow(a.ld()), coefficient(beta), c.data(), narrow(c.ld()));
    });
  }

  void do_herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) override {
    split_trapezoid_update(
        uplo, op, a, c,
        [&](In x, Out triangle) {
          queue_.submit(
              [=] { Lapack<T>::herk(uplo, op, alpha, in_host(x), beta, in_host(triangle)); });
        },
        [&](Op op_x, Op op_y, In x, In y, Out rest) {
          do_gemm(op_x, op_y, alpha, x, y, beta, rest);
        });
  }

  void do_trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) override {
    queue_.submit([=] { Lapack<T>::trmm(side, uplo, op, diag, alpha, in_host(a), in_host(b)); });
  }

  void do_trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) override {
    if (alpha == T{0}) return do_fill(Part::all, T{0}, T{0}, b);
    queue_.submit([=, b = in_host(b)] {
      for (Index j = 0; j < b.cols() && alpha != T{1}; ++j) {
        for (Index i = 0; i < b.rows(); ++i) b(i, j) *= alpha;
      }
      Lapack<T>::trsm(side, uplo, op, diag, in_host(a), b);
    });
  }

  void do_copy(Part part, In from, Out to) override {
    queue_.submit([=] { Lapack<T>::copy(part, in_host(from), in_host(to)); });
  }

  void do_fill(Part part, T off_diagonal, T diagonal, Out a) override {
    queue_.submit([=] { Lapack<T>::fill(part, off_diagonal, diagonal, in_host(a)); });
  }

  void do_transpose(Op op, In from, Out to) override {
    queue_.submit([=] { Lapack<T>::transpose(op, in_host(from), in_host(to)); });
  }

  void do_gather(Side side, IntsIn sources, In from, Out to) override {
    queue_.submit([side, sources = in_host(sources), from = in_host(from), to = in_host(to)] {
      for (Index j = 0; j < to.cols(); ++j) {
        for (Index i = 0; i < to.rows(); ++i) {
          to(i, j) = side == Side::left ? from(sources(i), j) : from(i, sources(j));
        }
      }
    });
  }

  void do_geadd(T alpha, In a, Out b) override {
    queue_.submit([alpha, a = in_host(a), b = in_host(b)] {
      for (Index j = 0; j < b.cols(); ++j) {
        for (Index i = 0; i < b.rows(); ++i) b(i, j) += alpha * a(i, j);
      }
    });
  }

  void do_transpose_in_place(Op op, Out a) override {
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

  void do_symmetrize(Uplo given, Out a) override {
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

  void do_set_bytes(std::byte value, DeviceView<std::byte> bytes) override {
    queue_.submit([=] { std::fill_n(bytes.data(), bytes.rows(), value); });
  }

  void do_norm(Norm kind, In a, DeviceView<Real<T>> /*work*/, Real<T>& result) override {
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

  HostQueue& queue_;
};

}  // namespace

void provide_blas(HostQueue& queue) { provide<HostBlas>(queue); }

}  // namespace tephra::host
