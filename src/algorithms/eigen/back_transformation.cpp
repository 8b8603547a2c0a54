#include "algorithms/eigen/back_transformation.hpp"

namespace tephra {

template <Scalar T>
BackTransformation<T>::BackTransformation(DeviceGroup& group, Arenas& arenas,
                                          const Overrides& overrides, const ReductionFactors<T>& q,
                                          DeviceView<T> z)
    : group_(group), links_(group) {
  const Index n = q.a.rows();
  const Index cols = share(0, z.cols()).size();
  // This keeps the whole workspace within 3 n^2.
  const Index widest = round_up(ceil_div(n, q.tiles.empty() ? 3 : 4), 32);
  for (int device = 0; device < group.size(); ++device) {
    Arena& arena = arenas.at(device);
    Part& part = parts_.at(device);
    const auto like = [&](DeviceView<T> view) { return arena.device<T>(view.rows(), view.cols()); };
    if (device > 0) {
      part.q = {like(q.a), like(q.tau), like(q.tiles)};
      part.z = like(z.cols({0, cols}));
    }
    if (!q.tiles.empty()) {
      const auto& kernels = BandKernels<T>::on(group[device].panel_queue());
      part.chase_work = arena.device<std::byte>(kernels.apply_chase_bytes(n, cols));
    }
    part.reflectors = {arena, overrides, Side::left, q.tau.rows(), q.tau.rows(), cols, widest};
    if (group.size() == 1) return;
    links_.open(device, group.is_connected(device)
                            ? HostView<std::byte>()
                            : Ring::lay_out(arena, group.transport().chunk_bytes,
                                            std::max(n * n, q.tiles.rows()) * Index{sizeof(T)}));
  }
}

template <Scalar T>
Range BackTransformation<T>::share(int device, Index cols) const {
  const Index width = ceil_div(cols, group_.size());
  return Range{0, cols}.piece(std::min(device * width, cols), width);
}

template <Scalar T>
void BackTransformation<T>::run(const ReductionFactors<T>& q, DeviceView<T> z) {
  const auto send = [&](int from, DeviceView<const T> source, int to, DeviceView<T> target) {
    links_.departure(from).follow(group_[from].panel_queue());
    links_.departure(from).follow(group_[to].panel_queue());
    links_.copy(from, source, to, target);
    group_[to].panel_queue().follow(links_.arrival(from, to));
  };
  const auto for_each_other = [&](auto visit) {
    for (int device = 1; device < group_.size(); ++device) {
      const Range cols = share(device, z.cols());
      Part& part = parts_.at(device);
      if (!cols.empty()) visit(device, part.q, z.cols(cols), part.z.cols({0, cols.size()}));
    }
  };
  for_each_other([&](int device, const auto& copy, auto columns, auto own) {
    send(0, q.a, device, copy.a);
    send(0, q.tau, device, copy.tau);
    send(0, q.tiles, device, copy.tiles);
    send(0, columns, device, own);
    apply(device, copy, own);
  });
  // apply_chase completes the tiles in place, so they must have left.
  if (group_.size() > 1) group_[0].panel_queue().follow(links_.departure(0));
  apply(0, q, z.cols(share(0, z.cols())));
  for_each_other([&](int device, const auto& /*copy*/, auto columns, auto own) {
    send(device, own, 0, columns);
  });
}

template <Scalar T>
void BackTransformation<T>::apply(int device, const ReductionFactors<T>& q, DeviceView<T> z) {
  Part& part = parts_.at(device);
  Queue& queue = group_[device].panel_queue();
  if (!q.tiles.empty()) BandKernels<T>::on(queue).apply_chase(q.tiles, z, part.chase_work);
  const Range rows{q.a.rows() - q.tau.rows(), q.a.rows()};
  part.reflectors.load(queue, DeviceView<const T>(q.tau));
  part.reflectors.apply(group_[device], Op::none, q.a.rows(rows), z.rows(rows));
}

#define TEPHRA_INSTANTIATE(T) template class BackTransformation<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
