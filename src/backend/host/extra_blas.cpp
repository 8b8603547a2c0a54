// The remaining BLAS on the host's own, and on plain loops where that has nothing.
#include <algorithm>
#include <utility>
#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "kernels/extra_blas.hpp"

// The routine for a symmetric real matrix, or a Hermitian complex one.
#define TEPHRA_CBLAS_HERMITIAN(T, name) \
  by_scalar<T>(cblas_ssy##name, cblas_dsy##name, cblas_che##name, cblas_zhe##name)

namespace tephra::host {
namespace {

template <class T>
T& vector_entry(VectorView<T> x, Index i) {
  return x.data[(x.stride < 0 ? i - (x.size - 1) : i) * x.stride];
}

// Calls work(contiguous copy of x), with an entry to spare for the reason given at multiply_vector.
template <Scalar T, class Work>
void with_contiguous(VectorView<T> x, Work work) {
  std::vector<T> copy(x.size + 1);
  for (Index i = 0; i < x.size; ++i) copy[i] = vector_entry(x, i);
  work(copy.data());
  for (Index i = 0; i < x.size; ++i) vector_entry(x, i) = copy[i];
}

// No square of an entry overflows a long double.
template <Scalar T>
Real<T> norm_from_triangle(Norm kind, Uplo uplo, HostView<const T> a) {
  const auto largest = [](long double x, long double y) { return x > y || std::isnan(x) ? x : y; };
  std::vector<long double> totals(a.cols());
  const auto add = [&](Index col, long double size) {
    totals[col] = kind == Norm::max ? largest(totals[col], size)
                                    : totals[col] + (kind == Norm::frobenius ? size * size : size);
  };
  for (Index j = 0; j < a.cols(); ++j) {
    add(j, std::abs(std::real(a(j, j))));
    const Range rows = uplo == Uplo::lower ? Range{j + 1, a.rows()} : Range{0, j};
    for (Index i = rows.begin; i < rows.end; ++i) {
      for (const Index col : {i, j}) add(col, std::abs(a(i, j)));
    }
  }
  long double result = 0;
  for (const long double total : totals) {
    result = kind == Norm::frobenius ? result + total : largest(result, total);
  }
  return static_cast<Real<T>>(kind == Norm::frobenius ? std::sqrt(result) : result);
}

template <Scalar T>
class HostExtraBlas final : public ExtraBlas<T> {
 public:
  explicit HostExtraBlas(HostQueue& queue) : ExtraBlas<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;

  // CBLAS has no rot for a complex sine.
  void do_rot(VectorOut x, VectorOut y, Real<T> c, T s) override {
    queue_.submit([=] {
      const auto rotate = [&](auto sine) {
        for (Index i = 0; i < x.size; ++i) {
          T& first = vector_entry(x, i);
          T& second = vector_entry(y, i);
          const T former = std::exchange(first, c * first + sine * second);
          second = c * second - conjugate(sine) * former;
        }
      };
      std::imag(s) == 0 ? rotate(std::real(s)) : rotate(s);
    });
  }

  void do_rotm(VectorOut x, VectorOut y,
               const typename ExtraBlas<T>::ModifiedRotation& h) override {
    if constexpr (!ComplexScalar<T>) {
      submit_in_turn(queue_, [=] {
        const auto routine = by_scalar<T>(cblas_srotm, cblas_drotm, nullptr, nullptr);
        routine(narrow(x.size), x.data, narrow(x.stride), y.data, narrow(y.stride), h.data());
      });
    }
  }

  void do_ger(Op op, T alpha, VectorIn x, VectorIn y, Out a) override {
    submit_in_turn(queue_, [=] {
      const auto routine = op == Op::adjoint
                               ? by_scalar<T>(cblas_sger, cblas_dger, cblas_cgerc, cblas_zgerc)
                               : by_scalar<T>(cblas_sger, cblas_dger, cblas_cgeru, cblas_zgeru);
      routine(CblasColMajor, narrow(a.rows()), narrow(a.cols()), coefficient(alpha), x.data,
              narrow(x.stride), y.data, narrow(y.stride), a.data(), narrow(a.ld()));
    });
  }

  void do_hemv(Uplo uplo, T alpha, In a, VectorIn x, T beta, VectorOut y) override {
    submit_in_turn(queue_, [=] {
      std::vector<T> padded(x.size + 1);  // as in multiply_vector
      for (Index i = 0; i < x.size; ++i) padded[i] = vector_entry(x, i);
      const auto routine = TEPHRA_CBLAS_HERMITIAN(T, mv);
      routine(CblasColMajor, to_cblas(uplo), narrow(a.rows()), coefficient(alpha), a.data(),
              narrow(a.ld()), padded.data(), 1, coefficient(beta), y.data, narrow(y.stride));
    });
  }

  void do_her(Uplo uplo, Real<T> alpha, VectorIn x, Out a) override {
    submit_in_turn(queue_, [=] {
      const auto routine = TEPHRA_CBLAS_HERMITIAN(T, r);
      routine(CblasColMajor, to_cblas(uplo), narrow(a.rows()), alpha, x.data, narrow(x.stride),
              a.data(), narrow(a.ld()));
    });
  }

  void do_her2(Uplo uplo, T alpha, VectorIn x, VectorIn y, Out a) override {
    submit_in_turn(queue_, [=] {
      const auto routine = TEPHRA_CBLAS_HERMITIAN(T, r2);
      routine(CblasColMajor, to_cblas(uplo), narrow(a.rows()), coefficient(alpha), x.data,
              narrow(x.stride), y.data, narrow(y.stride), a.data(), narrow(a.ld()));
    });
  }

  void do_trmv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) override {
    submit_in_turn(queue_, [=] {
      with_contiguous(x, [&](T* copy) {
        const auto routine = TEPHRA_CBLAS(T, trmv);
        routine(CblasColMajor, to_cblas(uplo), to_cblas(op), to_cblas(diag), narrow(a.rows()),
                a.data(), narrow(a.ld()), copy, 1);
      });
    });
  }

  // Lapack's trsm, unlike OpenBLAS's trsv, can divide by a subnormal number.
  void do_trsv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) override {
    queue_.submit([=] {
      with_contiguous(x, [&](T* copy) {
        Lapack<T>::trsm(Side::left, uplo, op, diag, in_host(a), {copy, x.size});
      });
    });
  }

  void do_symm(Op mirror, Side side, Uplo uplo, T alpha, In a, In b, T beta, Out c) override {
    submit_in_turn(queue_, [=] {
      const auto routine =
          mirror == Op::adjoint ? TEPHRA_CBLAS_HERMITIAN(T, mm) : TEPHRA_CBLAS(T, symm);
      routine(CblasColMajor, to_cblas(side), to_cblas(uplo), narrow(c.rows()), narrow(c.cols()),
              coefficient(alpha), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()),
              coefficient(beta), c.data(), narrow(c.ld()));
    });
  }

  void do_syr2k(Op mirror, Uplo uplo, Op op, T alpha, In a, In b, T beta, Out c) override {
    submit_in_turn(queue_, [=] {
      const auto update = [&](auto routine, auto factor) {
        routine(CblasColMajor, to_cblas(uplo), to_cblas(op), narrow(c.rows()),
                narrow(op == Op::none ? a.cols() : a.rows()), coefficient(alpha), a.data(),
                narrow(a.ld()), b.data(), narrow(b.ld()), factor, c.data(), narrow(c.ld()));
      };
      mirror == Op::adjoint ? update(TEPHRA_CBLAS_HERMITIAN(T, r2k), std::real(beta))
                            : update(TEPHRA_CBLAS(T, syr2k), coefficient(beta));
    });
  }

  void do_scale(Part part, Real<T> factor, Out a) override {
    queue_.submit([part, factor, a = in_host(a)] {
      for (Index j = 0; j < a.cols(); ++j) {
        const Index end = part == Part::upper ? std::min(j + 1, a.rows()) : a.rows();
        for (Index i = part == Part::lower ? j : 0; i < end; ++i) a(i, j) *= factor;
      }
    });
  }

  void do_swap_columns(Index first, const std::vector<int>& others, Out a) override {
    queue_.submit([first, others, a = in_host(a)] {
      for (Index j = 0; j < std::ssize(others); ++j) {
        for (Index i = 0; i < a.rows(); ++i) std::swap(a(i, first + j), a(i, others[j]));
      }
    });
  }

  void do_hermitian_norm(Norm kind, Uplo uplo, In a, DeviceView<Real<T>> /*work*/,
                         Real<T>& result) override {
    queue_.submit([=, &result] { result = norm_from_triangle(kind, uplo, in_host(a)); });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_extra_blas(HostQueue& queue) { provide<HostExtraBlas>(queue); }

}  // namespace tephra::host
