// The input of any solver, made from one matrix, and the check of the solver's output.
#pragma once

#include <functional>
#include <vector>

#include "support/generate.hpp"
#include "support/solver_call.hpp"

namespace tephra::support {

// The recipe's matrix, made to suit the routine. The inverse of a random triangle would overflow,
// so trtri gets a triangle of the matrix's LU.
template <Scalar T>
Matrix<T> generate_for(const SolverCall& how, Recipe recipe, Index rows, Index cols);

// Needs magma_init.
template <Scalar T>
class SolverProblem {
 public:
  // `original` must outlive this. The library factors it for a routine that takes factors, and it
  // is an Error if they cannot be solved with. `count` is the number of right-hand sides, of
  // vectors that ormqr reflects, or of columns in getri's workspace.
  SolverProblem(const SolverCall& how, HostView<const T> original, Index count);

  // What the routine is to be given. Entries that it must not read may be changed.
  HostView<T> a() const { return a_; }
  HostView<T> b() const { return b_; }

  // Calls the routine on copies of those, which are in the memory that it takes. Returns info.
  Index run(T* a, Index lda, T* b, Index ldb);

  // Fills a and b with LAPACK's input, and returns the call of its routine.
  std::function<void()> lapack_call(HostView<T> a, HostView<T> b) const;

  // The ratios of the output, less any last ones that do not apply. One is infinite if info is
  // wrong, or if a positive info came with a change that it rules out.
  //
  //   getrs, potrs          the system's      gesv, posv    the factors', the system's
  //   getri, potri, trtri   the inverse's     lauum, ormqr  the product's
  //   orgqr                 Q's error, its orthogonality
  //   geqrs, gels           the system's, and that of least squares or least norm
  std::vector<double> check(HostView<const T> a, HostView<const T> b, Index info) const;

  // Whether pivots, tau and dT are as they were, where they are only input.
  bool kept_its_inputs() const;

 private:
  void factor();
  void make_right_hand_sides(Index count);
  Matrix<T> download_blocks() const;
  double factors_ratio(HostView<const T> factors, Index info) const;
  std::vector<double> check_inverse(HostView<const T> inverse, Index info) const;
  std::vector<double> check_reflection(HostView<const T> product) const;
  std::vector<double> check_least_squares(HostView<const T> a, HostView<const T> b,
                                          Index info) const;

  SolverCall how_;
  HostView<const T> original_;
  Matrix<T> a_;
  Matrix<T> b_;
  std::vector<int> pivots_;
  std::vector<T> tau_;
  DeviceMatrix<T> dt_{0, 0};
  std::vector<int> given_pivots_;
  std::vector<T> given_tau_;
  Matrix<T> given_blocks_;
};

}  // namespace tephra::support
