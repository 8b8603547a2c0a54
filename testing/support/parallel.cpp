#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "lapack/lapack.hpp"

namespace tephra::support {

void parallel_for(Index count, Index cost, const std::function<void(Range)>& body) {
  constexpr Index entries_per_chunk = Index{1} << 19;
  // OpenBLAS's count follows the affinity mask and the user's settings.
  static const Index cores = describe_blas().threads;

  const Index chunk = ceil_div(entries_per_chunk, std::max<Index>(cost, 1));
  std::atomic<Index> next = 0;
  const auto work = [&] {
    for (Index begin = next.fetch_add(chunk); begin < count; begin = next.fetch_add(chunk)) {
      body({begin, std::min(begin + chunk, count)});
    }
  };
  std::vector<std::jthread> helpers;
  for (Index i = 1; i < std::min(cores, ceil_div(count, chunk)); ++i) helpers.emplace_back(work);
  work();
}

}  // namespace tephra::support
