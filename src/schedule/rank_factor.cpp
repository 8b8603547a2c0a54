#include "schedule/rank_factor.hpp"

#include <limits>

#include "schedule/agree_on_status.hpp"
#include "schedule/tiles.hpp"

namespace tephra {
namespace {

// It depends only on the width, on which the ranks have agreed.
// Every byte is copied several times on the host, which is quick only within the caches.
Transport transport_between_ranks(Network& network, Index width) {
  const Index most = 32 * width * width;
  return {.chunk_bytes = std::min(Index{2} << 20, most),
          .network = &network,
          .tile_bytes = std::min(Index{512} << 10, most)};
}

Index first_failure_of_all(Network& network, Index info) {
  constexpr Index kNone = std::numeric_limits<Index>::max();
  const Index first = agree_on_status(network, info == 0 ? kNone : info);
  return first == kNone ? 0 : first;
}

}  // namespace

// A redistribution takes longer than narrow panels do. A rank holds up to four whole panels, which
// should be no larger than its share.
Index width_among_ranks(const Problem& problem, Part form, Index fastest, Index matching) {
  constexpr Index kNarrow = 32;
  if (problem.devices == 1) return std::min(fastest, Tile::kLongestSide);
  const Index quarter = problem.cols / (Index{4} * problem.devices) / kNarrow * kNarrow;
  const Index widest = std::clamp(quarter, kNarrow, Tile::kLongestSide);
  const bool usable = matching >= std::min(fastest, kNarrow) && matching <= widest;
  if (usable) return matching;
  // A tile of wider blocks of columns is so shallow that it comes from few rows of a grid.
  return std::min({fastest, widest, form == Part::lower ? widest : 128});
}

template <Scalar T>
Index factor_as_rank(ContextPool& pool, const Overrides& overrides, const RankCall& call,
                     const Tuning& tuning, const MakeFactorization<T>& make) {
  Network& network = call.network;
  const Problem problem{call.precision, call.rows, call.cols, network.ranks()};
  const Blocking preferred = tuning.blocking(problem, pool.device().properties(), overrides);

  // Ranks may differ in their cards and settings, but must cut the matrix alike.
  const Blocking::Tier& typical = preferred.tier_at(call.cols / 2, call.cols);
  const Index width = width_among_ranks(problem, call.form, agree_on_status(network, typical.width),
                                        call.matrix.matching_block());
  const Blocking blocking{preferred.panel, {{{0, width, typical.window}}}, preferred.leaf};
  const Layout layout{call.form, call.rows, call.cols, {width, network.ranks()}};

  Index info = 0;
  DeviceGroup::run(std::array{&pool}, transport_between_ranks(network, width),
                   [&](DeviceGroup& group) {
                     Tiles<T> tiles(group, layout, call.matrix);
                     const auto factorization = make(group, {layout, blocking});
                     group.trim_at_end();
                     group.claim_workspace([&](Arenas& arenas) {
                       tiles.lay_out(arenas[0]);
                       factorization->lay_out(arenas);
                     });
                     tiles.load();
                     const Factored<T> own = factorization->run(tiles.operand());
                     group[0].sync();
                     info = first_failure_of_all(network, own.info);
                     tiles.store();
                   });
  return info;
}

#define TEPHRA_INSTANTIATE(T)                                                                   \
  template Index factor_as_rank(ContextPool&, const Overrides&, const RankCall&, const Tuning&, \
                                const MakeFactorization<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
