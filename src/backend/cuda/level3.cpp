#include "backend/cuda/level3.hpp"

#include "backend/cuda/held_handle.hpp"
#include "core/substitution.hpp"
#include "kernels/trapezoid.hpp"

namespace tephra::cuda {
namespace {

constexpr Index kLargestWholeHerk = 2048;  // measured on Hopper
constexpr Index kLargestWholeTrmm = 512;

}  // namespace

template <Scalar T>
bool Level3<T>::try_multiply(const magmablas::Product<T>& product) const {
  if (!queue.is_exclusive()) return false;
  if constexpr (std::same_as<Real<T>, float>) {
    if (queue.launch(magmablas::try_multiply_split<T>, product)) return true;
  }
  return queue.launch(magmablas::try_multiply<T>, product);
}

template <Scalar T>
void Level3<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) const {
  if (try_multiply({Part::all, op_a, op_b, alpha, a, b, beta, c})) {
    return;
  }
  Cublas<T>::gemm(HeldHandle(queue).get(), op_a, op_b, alpha, a, b, beta, c);
}

template <Scalar T>
void Level3<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) const {
  const Op other = op == Op::none ? Op::adjoint : Op::none;
  if (try_multiply({part_of(uplo), op, other, alpha, a, a, beta, c})) {
    return;
  }
  if (c.rows() == c.cols()) {
    // In double precision cuBLAS's gemm is faster than its herk, so halves give most to gemm.
    if (sizeof(Real<T>) == 4 || c.rows() <= kLargestWholeHerk || !queue.is_exclusive()) {
      return Cublas<T>::herk(HeldHandle(queue).get(), uplo, op, alpha, a, beta, c);
    }
    const auto [first, second] = Range{0, c.rows()}.halves(128);
    herk(uplo, op, alpha, a, beta, uplo == Uplo::lower ? c.cols(first) : c.rows(first));
    return herk(uplo, op, alpha, op == Op::none ? a.rows(second) : a.cols(second), beta,
                c.block(second, second));
  }
  split_trapezoid_update(
      uplo, op, a, c, [&](In x, Out triangle) { herk(uplo, op, alpha, x, beta, triangle); },
      [&](Op op_x, Op op_y, In x, In y, Out rest) { gemm(op_x, op_y, alpha, x, y, beta, rest); });
}

// In single precision, halves give most of a large one to the split product.
template <Scalar T>
void Level3<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) const {
  if (sizeof(Real<T>) == 8 || !queue.is_exclusive() ||
      std::min(b.rows(), b.cols()) <= kLargestWholeTrmm / 4 || a.rows() <= kLargestWholeTrmm) {
    return Cublas<T>::trmm(HeldHandle(queue).get(), side, uplo, op, diag, alpha, a, b);
  }
  const TriangleHalves<In, Out> halves(side, uplo, op, a, b, kLargestWholeTrmm);
  const auto multiply = [&](Range half) {
    trmm(side, uplo, op, diag, alpha, a.block(half, half), halves.lines(half));
  };
  multiply(halves.second);
  halves.couple(
      [&](Op op_x, Op op_y, In x, In y, Out c) { gemm(op_x, op_y, alpha, x, y, T{1}, c); });
  multiply(halves.first);
}

// Halves the triangle until one kernel takes it, with a product between the halves.
template <Scalar T>
void Level3<T>::substitute(const magmablas::Substitution<T>& problem) const {
  const bool left = problem.side == Side::left;
  const Index limit = magmablas::max_substitution_order<T>(
      queue.stream().card(), left ? problem.b.cols() : problem.b.rows());
  const In a = problem.a;
  if (a.rows() <= limit) return queue.launch(magmablas::substitute<T>, problem);

  substitute_by_halves(
      problem.side, problem.uplo, problem.op, a, problem.b, limit,
      [&](Range half, Out unknowns) {
        substitute({problem.side, problem.uplo, problem.op, problem.diag, a.block(half, half),
                    unknowns, problem.tau.empty() ? problem.tau : problem.tau.rows(half)});
      },
      [&](Op op_x, Op op_y, In x, In y, Out c) { gemm(op_x, op_y, T{-1}, x, y, T{1}, c); });
}

#define TEPHRA_INSTANTIATE(T) template struct Level3<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::cuda
