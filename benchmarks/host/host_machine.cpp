#include "host/host_machine.hpp"

#include <magma_v2.h>

#include <cstring>

#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/generate.hpp"
#include "support/reflectors.hpp"
#include "vectors.hpp"

namespace tephra::bench {
namespace {

template <class T>
HostView<T> column(std::vector<T>& x) {
  return {x.data(), std::ssize(x)};
}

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

  void multiply(Op op, In a, In b, Out c) override {
    Lapack<T>::gemm(op, Op::none, T{1}, in_host(a), in_host(b), T{0}, in_host(c));
  }

  void set_diagonal(T value, Out a) override {
    for (Index i = 0; i < a.cols(); ++i) in_host(a)(i, i) = value;
  }

  double frobenius_norm(In packed) override {
    return length(Vector(packed.data(), packed.data() + packed.rows() * packed.cols()));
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
