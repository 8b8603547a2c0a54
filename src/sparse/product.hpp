// A sparse matrix as an operator on a queue, with the cases that the kernels do not take.
#pragma once

#include "kernels/blas.hpp"
#include "kernels/sparse.hpp"

namespace tephra::sparse {

using krylov::Step;

template <class T>
void clear(Queue& queue, T* data, Index count) {
  Blas<float>::on(queue).set_bytes({},
                                   {reinterpret_cast<std::byte*>(data), count * Index{sizeof(T)}});
}

template <Scalar T>
class Product {
 public:
  Product(Queue& queue, const CsrView<T>& a, SparseAction action = SparseAction::multiply)
      : kernels_(&SparseKernels<T>::on(queue)),
        a_(a),
        plan_(a.entries > 0 ? kernels_->plan(action, a) : nullptr) {}

  void operator()(const T* x, T* y, T alpha = 1, T beta = 0) const {
    if (plan_ && alpha != T{})
      return kernels_->apply(*plan_, alpha, {x, a_.cols}, beta, {y, a_.rows});
    const krylov::Term<T> old{
        beta != T{} ? y : nullptr, krylov::kNoSlot, {std::real(beta), std::imag(beta)}};
    kernels_->step({a_.rows}, Step<T>{.updates = {{y, {old}}}, .after_stop = true}, {y, a_.rows});
  }

 private:
  SparseKernels<T>* kernels_;
  CsrView<T> a_;
  std::unique_ptr<typename SparseKernels<T>::Plan> plan_;
};

}  // namespace tephra::sparse
