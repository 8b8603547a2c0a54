// Q from V and tau alone, by blocks. As in QR itself, a block is V, tau and the Gram matrix V' V.
#pragma once

#include <limits>

#include "kernels/householder.hpp"
#include "runtime/resources.hpp"

namespace tephra {

// Work starts after that of the panel queue, and precedes its later work.
template <Scalar T>
class Reflectors {
 public:
  Reflectors() = default;

  // For `count` reflectors of a length, and C of `lines` columns on the left or rows on the right.
  // Blocks are no wider than `widest`, and their workspace grows with their width.
  Reflectors(Arena& arena, const Overrides& overrides, Side side, Index length, Index count,
             Index lines, Index widest = std::numeric_limits<Index>::max());

  void load(Queue& queue, HostView<const T> tau);
  void load(Queue& queue, DeviceView<const T> tau) { queue.copy(tau, tau_); }

  // C <- op(Q) C or C op(Q).
  void apply(Context& context, Op op, DeviceView<const T> a, DeviceView<T> c);

  // A <- the leading columns of Q.
  void generate(Context& context, DeviceView<T> a);

 private:
  struct Block {
    Range reflectors;
    DeviceView<T> v;
    DeviceView<T> gram;
    DeviceView<const T> tau;
  };

  // Calls use(block, queue) for each block, while the panel queue prepares the next.
  template <class Use>
  void for_each_block(Context& context, bool forward, DeviceView<const T> a, Use&& use);

  Side side_ = Side::left;
  Index width_ = 1;
  DeviceView<T> tau_;
  HostView<T> host_tau_;
  std::array<DeviceView<T>, 2> v_;
  std::array<DeviceView<T>, 2> gram_;
  DeviceView<T> products_;
};

// `op` is none or adjoint, and the reflectors are the first tau.rows() columns of A.
template <Scalar T>
void orgqr(const Resources& resources, DeviceView<T> a, HostView<const T> tau);
template <Scalar T>
void ormqr(const Resources& resources, Side side, Op op, DeviceView<const T> a,
           HostView<const T> tau, DeviceView<T> c);

}  // namespace tephra
