// A sparse matrix as an operator on a queue, with the cases that the kernels do not take.
#pragma once

#include "kernels/blas.hpp"
#include "kernels/sparse.hpp"
#include "sparse/csr.hpp"

namespace tephra::sparse {

using krylov::Step;

template <class T>
void clear(Queue& queue, T* data, Index count) {
  Blas<float>::on(queue).set_bytes({},
                                   {reinterpret_cast<std::byte*>(data), count * Index{sizeof(T)}});
}

// CsrPattern::longest_row, for arrays on the device. It waits.
template <Scalar T>
int longest_row(Queue& queue, const CsrPattern& a) {
  if (a.rows == 0) return 0;
  const QueuedMemory memory = queue.allocate(sizeof(int));
  const IntsOut longest(reinterpret_cast<int*>(memory.get()), 1);
  SparseKernels<T>::on(queue).survey(a, longest);
  return fetch(queue, longest.data(), 1)[0];
}

template <Scalar T>
class Product {
 public:
  Product(Queue& queue, const CsrView<T>& a, SparseAction action = SparseAction::multiply)
      : kernels_(&SparseKernels<T>::on(queue)),
        a_(a),
        plan_(a.entries > 0 ? kernels_->plan(action, a) : nullptr) {}

  // The columns of x and y have no gaps between them.
  void operator()(const T* x, T* y, T alpha = 1, T beta = 0, Index columns = 1) const {
    const DeviceView<T> result(y, a_.rows, columns, a_.rows);
    if (plan_ && alpha != T{})
      return kernels_->apply(*plan_, alpha, {x, a_.cols, columns, a_.cols}, beta, result);
    const krylov::Term<T> old{
        beta != T{} ? y : nullptr, krylov::kNoSlot, {std::real(beta), std::imag(beta)}};
    kernels_->step({a_.rows * columns}, Step<T>{.updates = {{y, {old}}}, .after_stop = true},
                   result);
  }

 private:
  SparseKernels<T>* kernels_;
  CsrView<T> a_;
  std::unique_ptr<typename SparseKernels<T>::Plan> plan_;
};

}  // namespace tephra::sparse
