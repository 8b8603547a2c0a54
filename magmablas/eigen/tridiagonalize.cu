// Chooses the groups of blocks that tridiagonalize the members of a batch.
#include "magmablas/eigen/eigen.hpp"
#include "magmablas/eigen/tridiagonalize.cuh"

namespace tephra::magmablas {
namespace {

// A larger group has less to do for each column, but waits longer for its exchange.
constexpr Index kFewestColumns = 8;
constexpr Index kLeastClusterOrder = 96;

// A cluster must lie within about 16 neighbouring multiprocessors, so many larger ones leave gaps.
constexpr Index kLargestPackedCluster = 5;

template <class N, bool OnChip>
__global__ void __launch_bounds__(kMaxPassWarps* kWarpSize)
    tridiagonalize_kernel(const __grid_constant__ TridiagonalJob<N> job) {
  Tridiagonalizer<N, OnChip>(job).run();
}

struct BlockGroups {
  Index blocks;  // of each
  Index count;   // in one launch
  SyncScope scope;
  bool on_chip;
};

template <class N>
Index shared_bytes(Index order, const BlockGroups& groups) {
  const Index inboxes =
      groups.scope == SyncScope::cluster ? 2 * order * sizeof(ColumnMessage<N>) : 0;
  return sizeof(TridiagonalScalars<N>) + inboxes +
         (groups.on_chip ? block_entries(order, groups.blocks) * sizeof(N) : 0);
}

// The groups are as small as they can be, unless that would leave multiprocessors idle.
template <class N>
BlockGroups choose_groups(const Capabilities& card, Index order, Index members, bool may_cluster) {
  const auto fits = [&](Index blocks, SyncScope scope) {
    return shared_bytes<N>(order, {blocks, 1, scope, true}) <= card.shared_bytes;
  };
  const auto spread = [&](SyncScope scope, Index most) {
    Index fewest = 2;
    while (!fits(fewest, scope)) ++fewest;
    const Index count = std::min(members, card.multiprocessors / fewest);
    const Index roomy = std::min({card.multiprocessors / count, order / kFewestColumns, most});
    return BlockGroups{std::max(fewest, roomy), scope == SyncScope::grid ? count : members, scope,
                       true};
  };
  const Index most = std::clamp<Index>(order / 2, 1, card.multiprocessors);
  const Index cluster = may_cluster ? std::min<Index>(card.cluster_blocks, most) : 1;
  const bool is_roomy = members * cluster <= card.multiprocessors / 2;
  const bool fits_cluster = cluster > 1 && fits(cluster, SyncScope::cluster);
  if (fits_cluster && is_roomy && order >= kLeastClusterOrder)
    return spread(SyncScope::cluster, cluster);
  if (fits(1, SyncScope::none)) return {1, members, SyncScope::none, true};
  if (fits_cluster && fits(std::min(cluster, kLargestPackedCluster), SyncScope::cluster)) {
    return spread(SyncScope::cluster, cluster);
  }
  if (fits(most, SyncScope::grid)) return spread(SyncScope::grid, most);
  return {most, 1, most > 1 ? SyncScope::grid : SyncScope::none, false};
}

template <class N>
Index message_bytes(Index order, Index groups) {
  return message_count(order) * groups * sizeof(WriteOnce<ColumnMessage<N>>);
}

template <class N>
bool try_launch_groups(Stream& stream, TridiagonalJob<N> job, const BlockGroups& groups) {
  const Index order = job.a.rows();
  const bool is_light =
      groups.blocks > 1 ? order <= 512 && order <= 32 * groups.blocks : order < kLeastClusterOrder;
  const int warps = is_light ? kMaxPassWarps / 2 : kMaxPassWarps;
  const Shape shape{groups.blocks * groups.count,
                    warps * kWarpSize,
                    static_cast<std::size_t>(shared_bytes<N>(order, groups)),
                    groups.scope,
                    false,
                    groups.blocks};
  job.group_blocks = narrow(groups.blocks);
  job.scope = groups.scope;
  return groups.on_chip
             ? try_launch<tridiagonalize_kernel<N, true>>("tridiagonalize", stream, shape, job)
             : try_launch<tridiagonalize_kernel<N, false>>("tridiagonalize", stream, shape, job);
}

}  // namespace

template <Scalar T>
bool fits_on_chip(const Capabilities& card, Index order) {
  return choose_groups<Number<T>>(card, order, 1, false).on_chip;
}

// If a context refuses clusters, they give way to grids, and those to single blocks in the same
// memory.
template <Scalar T>
Index tridiagonalize_bytes(const Capabilities& card, Index order, Index count) {
  const BlockGroups groups = choose_groups<Number<T>>(card, order, count, false);
  if (groups.blocks == 1 && groups.on_chip) return 0;
  const Index spill = groups.on_chip ? 0 : block_entries(order, groups.blocks) * groups.blocks;
  return std::max<Index>(message_bytes<Number<T>>(order, groups.count) + spill * sizeof(T),
                         block_entries(order, 1) * groups.count * sizeof(T));
}

template <Scalar T>
void tridiagonalize(Stream& stream, Uplo uplo, Batch<T> a, Tridiagonals<Real<T>> t,
                    DeviceView<T> tau, Bytes work) {
  using N = Number<T>;
  TridiagonalJob<N> job{.uplo = uplo,
                        .a = batched::to_numbers(a),
                        .d = to_matrix(t.d),
                        .e = to_matrix(t.e),
                        .tau = to_matrix(tau.empty() ? DeviceView<T>() : tau),
                        .first_member = 0,
                        .group_blocks = 1,
                        .scope = SyncScope::none,
                        .messages = reinterpret_cast<WriteOnce<ColumnMessage<N>>*>(work.data()),
                        .spill = nullptr};
  for (int refusals = 0; job.first_member < a.count();) {
    BlockGroups groups =
        choose_groups<N>(stream.card(), a.rows(), a.count() - job.first_member, refusals == 0);
    if (refusals > 1) groups = {1, groups.count, SyncScope::none, false};
    const Index messages =
        groups.scope == SyncScope::grid ? message_bytes<N>(a.rows(), groups.count) : 0;
    if (messages > 0) stream.set_bytes(work.data(), kUnwrittenByte, messages);
    job.spill = reinterpret_cast<N*>(work.data() + messages);
    if (try_launch_groups(stream, job, groups)) {
      job.first_member += narrow(groups.count);
    } else {
      ++refusals;
    }
  }
}

#define TEPHRA_INSTANTIATE(T)                                                                 \
  template bool fits_on_chip<T>(const Capabilities&, Index);                                  \
  template Index tridiagonalize_bytes<T>(const Capabilities&, Index, Index);                  \
  template void tridiagonalize(Stream&, Uplo, Batch<T>, Tridiagonals<Real<T>>, DeviceView<T>, \
                               Bytes);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
