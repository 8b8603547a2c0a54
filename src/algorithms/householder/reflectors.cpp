#include "algorithms/householder/reflectors.hpp"

#include "algorithms/householder/rhs_headroom.hpp"

namespace tephra {
namespace {

// A block's Gram matrix costs as much as applying it to a quarter of its width.
Index reflector_block_size(Index lines, const Overrides& overrides) {
  return overrides.block_size.value_or(lines <= 512 ? 256 : (lines <= 8192 ? 512 : 1024));
}

}  // namespace

template <Scalar T>
Reflectors<T>::Reflectors(Arena& arena, const Overrides& overrides, Side side, Index length,
                          Index count, Index lines, Index widest)
    : side_(side),
      width_(std::clamp<Index>(count, 1, std::min(widest, reflector_block_size(lines, overrides)))),
      tau_(arena.device<T>(count)),
      host_tau_(arena.pinned<T>(count)),
      products_(side == Side::left ? arena.device<T>(width_, lines)
                                   : arena.device<T>(lines, width_)) {
  for (Index slot = 0; slot < std::min<Index>(ceil_div(count, width_), 2); ++slot) {
    v_.at(slot) = arena.device<T>(length, width_);
    gram_.at(slot) = arena.device<T>(width_, width_);
  }
}

template <Scalar T>
void Reflectors<T>::load(Queue& queue, HostView<const T> tau) {
  on_host({"prepare", {host_tau_}}, [&] { std::copy_n(tau.data(), tau.rows(), host_tau_.data()); });
  queue.copy(HostView<const T>(host_tau_), tau_);
}

template <Scalar T>
template <class Use>
void Reflectors<T>::for_each_block(Context& context, bool forward, DeviceView<const T> a,
                                   Use&& use) {
  const Range all{0, tau_.rows()};
  const Index blocks = ceil_div(all.end, width_);
  Queue& prepare = context.panel_queue();
  Queue& bulk = blocks > 1 ? context.update_queue() : prepare;
  std::array<Mark, 2> used;
  for (Index step = 0; step < blocks; ++step) {
    const Range reflectors = all.piece((forward ? step : blocks - 1 - step) * width_, width_);
    const auto stored = a.block({reflectors.begin, a.rows()}, reflectors);
    const Index slot = step % 2;
    const Block block{reflectors, v_.at(slot).block(0, 0, stored.rows(), stored.cols()),
                      gram_.at(slot).block(0, 0, stored.cols(), stored.cols()),
                      tau_.rows(reflectors)};
    prepare.wait(used.at(slot));
    HouseholderKernels<T>::on(prepare).extract_reflectors(stored, block.v);
    if (reflectors.size() > 1)
      Blas<T>::on(prepare).herk(Uplo::lower, Op::adjoint, 1, block.v, 0, block.gram);
    if (blocks > 1) bulk.follow(prepare);
    use(block, bulk);
    if (blocks > 1) used.at(slot) = bulk.mark();
  }
  for (const Mark& mark : used) prepare.wait(mark);
}

template <Scalar T>
void Reflectors<T>::apply(Context& context, Op op, DeviceView<const T> a, DeviceView<T> c) {
  const bool left = side_ == Side::left;
  for_each_block(context, left == (op == Op::adjoint), a, [&](const Block& block, Queue& queue) {
    const auto [first, end] = block.reflectors;
    HouseholderKernels<T>::on(queue).reflect(side_, op, block.v, block.gram, block.tau,
                                             left ? c.rows_from(first) : c.cols_from(first),
                                             left ? products_.block(0, 0, end - first, c.cols())
                                                  : products_.block(0, 0, c.rows(), end - first));
  });
}

// From the last block back. A block's own columns start as the identity's, and the rows beside
// them as zeros, so neither takes a product to form V' C.
template <Scalar T>
void Reflectors<T>::generate(Context& context, DeviceView<T> a) {
  const auto make_identity = [&](Blas<T>& ops, Range cols) {
    ops.fill(Part::all, T{0}, T{0}, a.block({0, cols.begin}, cols));
    ops.fill(Part::all, T{0}, T{1}, a.block({cols.begin, a.rows()}, cols));
  };
  make_identity(Blas<T>::on(context.panel_queue()), {tau_.rows(), a.cols()});
  for_each_block(context, false, a, [&](const Block& block, Queue& queue) {
    Blas<T>& ops = Blas<T>::on(queue);
    const auto [first, end] = block.reflectors;
    const auto c = a.rows_from(first).cols_from(first);
    const auto w = products_.block(0, 0, end - first, c.cols());
    const auto [v1, v2] = block.v.split_rows(end - first);
    make_identity(ops, block.reflectors);
    ops.transpose(Op::adjoint, v1, w.cols({0, end - first}));
    ops.gemm(Op::adjoint, Op::none, T{1}, v2, a.rows_from(end).cols_from(end), T{0},
             w.cols_from(end - first));
    HouseholderKernels<T>::on(queue).apply_t(Side::left, Op::none, block.gram, block.tau, w);
    ops.gemm(Op::none, Op::none, T{-1}, block.v, w, T{1}, c);
  });
}

template <Scalar T>
void orgqr(const Resources& resources, DeviceView<T> a, HostView<const T> tau) {
  resources.run([&](DeviceGroup& group) {
    Reflectors<T> q;
    group.claim_workspace([&](Arenas& arenas) {
      q = {arenas[0], resources.overrides, Side::left, a.rows(), tau.rows(), a.cols()};
    });
    q.load(group[0].panel_queue(), tau);
    q.generate(group[0], a);
  });
}

template <Scalar T>
void ormqr(const Resources& resources, Side side, Op op, DeviceView<const T> a,
           HostView<const T> tau, DeviceView<T> c) {
  const Index lines = side == Side::left ? c.cols() : c.rows();
  resources.run([&](DeviceGroup& group) {
    Reflectors<T> q;
    Headroom<T> headroom;
    group.claim_workspace([&](Arenas& arenas) {
      q = {arenas[0], resources.overrides, side, a.rows(), tau.rows(), lines};
      headroom = {arenas[0], c};
    });
    q.load(group[0].panel_queue(), tau);
    headroom.around(Blas<T>::on(group[0].panel_queue()), a.rows(),
                    [&] { q.apply(group[0], op, a, c); });
  });
}

#define TEPHRA_INSTANTIATE(T)                                                             \
  template class Reflectors<T>;                                                           \
  template void orgqr(const Resources&, DeviceView<T>, HostView<const T>);                \
  template void ormqr(const Resources&, Side, Op, DeviceView<const T>, HostView<const T>, \
                      DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
