#include "support/solve.hpp"

#include "lapack/lapack.hpp"
#include "support/generate.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"

namespace tephra::support {

template <Scalar T>
double solve_ratio(HostView<const T> a, Index count,
                   const std::function<void(HostView<T>)>& solve) {
  if (a.empty()) return 0;
  const Scaling scaling([&](double s) { return one_norm<T>(a, s); });
  const auto exact = generate<T>({.seed = 0x501e}, a.cols(), count);
  scale<T>(scaling.factor, exact);
  const Matrix<T> b(a.rows(), count);
  Lapack<T>::gemm(Op::none, Op::none, T{1}, a, exact, T{}, b);

  const auto solved = Matrix<T>::copy_of(b);
  solve(solved);
  return system_ratio<T>(Op::none, a, solved.top(a.cols()), b);
}

#define TEPHRA_INSTANTIATE(T) \
  template double solve_ratio<T>(HostView<const T>, Index, const std::function<void(HostView<T>)>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
