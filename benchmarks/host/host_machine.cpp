#include "host/host_machine.hpp"

#include <magma_v2.h>

#include <cstring>

#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/generate.hpp"
#include "support/reflectors.hpp"

namespace tephra::bench {
namespace {

template <class T>
HostView<T> column(std::vector<T>& x) {
  return {x.data(), std::ssize(x)};
}

// Calls LAPACKE directly, because Lapack<T> adds guards that a user of LAPACK does not pay for.
template <Scalar T>
class LapackSolver final : public Solver<T> {
 public:
  LapackSolver(const Case& task, HostView<const T> input, HostView<T> work)
      : task_(task),
        input_(input),
        work_(work),
        pivots_(task.n),
        tau_(task.n),
        scratch_(Lapack<T>::geqrf_work(task.n)) {}

  void run() override {
    const int m = narrow(task_.m);
    const int n = narrow(task_.n);
    T* a = work_.data();
    if (task_.routine == Routine::gemm) {
      Lapack<T>::gemm(Op::none, Op::none, T{1}, input_, input_, T{0}, work_);
    } else if (task_.routine == Routine::lu) {
      info_ = TEPHRA_LAPACKE(T, getrf)(LAPACK_COL_MAJOR, m, n, a, m, pivots_.data());
    } else if (task_.is_cholesky()) {
      const auto uplo = static_cast<char>(task_.triangle());
      info_ = TEPHRA_LAPACKE(T, potrf)(LAPACK_COL_MAJOR, uplo, n, a, m);
    } else {
      info_ = TEPHRA_LAPACKE(T, geqrf)(LAPACK_COL_MAJOR, m, n, a, m, tau_.data(), scratch_.data(),
                                       narrow(std::ssize(scratch_)));
    }
  }

  Outputs<T> outputs() override { return {info_, {pivots_.begin(), pivots_.end()}, tau_, {}}; }

 private:
  Case task_;
  HostView<const T> input_;
  HostView<T> work_;
  std::vector<lapack_int> pivots_;
  std::vector<T> tau_;
  std::vector<T> scratch_;
  lapack_int info_ = 0;
};

template <Scalar T>
class HostMachine final : public Machine<T> {
 public:
  using typename Machine<T>::In;
  using typename Machine<T>::Out;
  using typename Machine<T>::Vector;

  Buffer allocate(Index entries) override {
    const bool host_back_end = magma_getdevice_arch() == 0;
    const std::size_t bytes = entries * sizeof(T);
    void* pointer = nullptr;
    if ((host_back_end ? magma_malloc : magma_malloc_cpu)(&pointer, bytes) != MAGMA_SUCCESS) {
      throw Error(Status::host_alloc, "cannot allocate ", bytes, " bytes");
    }
    return {pointer, host_back_end ? magma_free : magma_free_cpu};
  }

  void synchronize() override {}

  void randomize(Out a, unsigned seed) override {
    support::generate<T>({.seed = seed + 1}, in_host(a));
  }

  void add(Op op, In a, T beta, In b, Out c) override {
    for (Index j = 0; j < c.cols(); ++j) {
      for (Index i = 0; i < c.rows(); ++i) {
        const T first = op == Op::none ? in_host(a)(i, j) : conjugate(in_host(a)(j, i));
        in_host(c)(i, j) = first + beta * in_host(b)(i, j);
      }
    }
  }

  void set_diagonal(T value, Out a) override {
    for (Index i = 0; i < a.cols(); ++i) in_host(a)(i, i) = value;
  }

  Vector multiply(Op op, In a, Vector x) override {
    Vector y(op == Op::none ? a.rows() : a.cols());
    Lapack<T>::gemm(op, Op::none, T{1}, in_host(a), column(x), T{0}, column(y));
    return y;
  }

  Vector multiply_triangle(Uplo uplo, Op op, Diag diag, In a, Vector x) override {
    const auto trmv = TEPHRA_CBLAS(T, trmv);
    trmv(CblasColMajor, uplo == Uplo::lower ? CblasLower : CblasUpper,
         op == Op::none ? CblasNoTrans : CblasConjTrans,
         diag == Diag::unit ? CblasUnit : CblasNonUnit, narrow(a.cols()), a.data(), narrow(a.ld()),
         x.data(), 1);
    return x;
  }

  Vector solve_upper(In a, Vector x) override {
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, in_host(a), column(x));
    return x;
  }

  Vector apply_q(Op op, In reflectors, const Vector& tau, Vector x) override {
    support::Reflectors<T>(in_host(reflectors), tau).apply(op, column(x));
    return x;
  }

  std::unique_ptr<Solver<T>> peer(const Case& task, In input, Out work) override {
    return std::make_unique<LapackSolver<T>>(task, in_host(input), in_host(work));
  }

 private:
  void copy_region(Region from, Region to) override {
    for (Index j = 0; j < to.columns; ++j) {
      std::memcpy(to.data + j * to.pitch, from.data + j * from.pitch, to.column_bytes);
    }
  }
};

}  // namespace

template <Scalar T>
std::shared_ptr<Machine<T>> open_host_machine() {
  return std::make_shared<HostMachine<T>>();
}

#define INSTANTIATE(T) template std::shared_ptr<Machine<T>> open_host_machine<T>();
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
