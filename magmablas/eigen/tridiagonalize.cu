// Chooses the teams of blocks that tridiagonalize the members of a batch.
#include "magmablas/eigen/eigen.hpp"
#include "magmablas/eigen/tridiagonalize.cuh"

namespace tephra::magmablas {
namespace {

// A larger team has less to do for each column, but waits longer for its exchange.
constexpr Index kFewestColumns = 8;

template <class N, bool OnChip>
__global__ void __launch_bounds__((kMaxPassWarps + 1) * kWarpSize)
    tridiagonalize_kernel(const __grid_constant__ TridiagonalJob<N> job) {
  Tridiagonalizer<N, OnChip>(job).run();
}

struct Teams {
  Index blocks;  // of each
  Index count;   // in one launch
  bool on_chip;
};

template <class N>
Index shared_bytes(Index order, const Teams& teams) {
  return sizeof(TridiagonalScalars<N>) +
         (teams.on_chip ? block_entries(order, teams.blocks) * sizeof(N) : 0);
}

template <class N>
Teams choose_teams(const Capabilities& card, Index order, Index members) {
  const auto fits = [&](Index blocks) {
    return shared_bytes<N>(order, {blocks, 1, true}) <= card.shared_bytes;
  };
  if (fits(1)) return {1, members, true};
  const Index most = std::clamp<Index>(order / 2, 1, card.multiprocessors);
  if (!fits(most)) return {most, 1, false};
  Index fewest = 2;
  while (!fits(fewest)) ++fewest;
  const Index count = std::min(members, card.multiprocessors / fewest);
  return {std::max(fewest, std::min(card.multiprocessors / count, order / kFewestColumns)), count,
          true};
}

template <class N>
Index message_bytes(Index order, Index teams) {
  return message_count(order) * teams * sizeof(WriteOnce<ColumnMessage<N>>);
}

template <class N>
bool try_launch_teams(Stream& stream, TridiagonalJob<N> job, const Teams& teams) {
  const Index order = job.a.rows();
  const int warps = order <= 192 && teams.count > stream.card().multiprocessors ? 8 : kMaxPassWarps;
  const Shape shape{teams.blocks * teams.count, (warps + 1) * kWarpSize,
                    static_cast<std::size_t>(shared_bytes<N>(order, teams)),
                    teams.blocks > 1 ? SyncScope::grid : SyncScope::none, false};
  job.team = narrow(teams.blocks);
  return teams.on_chip
             ? try_launch<tridiagonalize_kernel<N, true>>("tridiagonalize", stream, shape, job)
             : try_launch<tridiagonalize_kernel<N, false>>("tridiagonalize", stream, shape, job);
}

}  // namespace

template <Scalar T>
bool fits_on_chip(const Capabilities& card, Index order) {
  return choose_teams<Number<T>>(card, order, 1).on_chip;
}

// If a context refuses the teams, single blocks work in the same memory.
template <Scalar T>
Index tridiagonalize_bytes(const Capabilities& card, Index order, Index count) {
  const Teams teams = choose_teams<Number<T>>(card, order, count);
  if (teams.blocks == 1 && teams.on_chip) return 0;
  const Index spill = teams.on_chip ? 0 : block_entries(order, teams.blocks) * teams.blocks;
  return std::max<Index>(message_bytes<Number<T>>(order, teams.count) + spill * sizeof(T),
                         block_entries(order, 1) * teams.count * sizeof(T));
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
                        .team = 1,
                        .messages = reinterpret_cast<WriteOnce<ColumnMessage<N>>*>(work.data()),
                        .spill = nullptr};
  for (bool is_refused = false; job.first_member < a.count();) {
    Teams teams = choose_teams<N>(stream.card(), a.rows(), a.count() - job.first_member);
    if (is_refused) teams = {1, teams.count, false};
    const Index messages = teams.blocks > 1 ? message_bytes<N>(a.rows(), teams.count) : 0;
    if (messages > 0) stream.set_bytes(work.data(), kUnwrittenByte, messages);
    job.spill = reinterpret_cast<N*>(work.data() + messages);
    if (try_launch_teams(stream, job, teams)) {
      job.first_member += narrow(teams.count);
    } else {
      is_refused = true;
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
