#include "standin/scalapack/call.hpp"

#include <array>

#include "standin/common/settings.hpp"
#include "standin/scalapack/redistribution.hpp"

namespace tephra::scalapack {
namespace {

using standin::Way;

// ScaLAPACK answers a workspace query as it does a bad argument, without work.
bool is_acceptable(const Call& call) {
  constexpr int kAnyPosition = 1;
  int info = 0;
  chk1mat_(&call.m, &kAnyPosition, &call.n, &kAnyPosition, &call.ia, &call.ja, &call.desca,
           &kAnyPosition, &info);
  if (info != 0) return false;
  if (call.routine == Routine::qr) return call.lwork >= call.least_work();
  if (call.routine == Routine::cholesky && call.form() == Part::all) return false;
  const int block = call.desca.row_block;
  return block == call.desca.col_block && (call.ia - 1) % block == 0 && (call.ja - 1) % block == 0;
}

Way own_vote(const Call& call) {
  if (!is_acceptable(call) || call.diagonal() == 0) return Way::without_work;
  const bool is_large = call.problem().reaches(standin::settings().crossover.order);
  return is_large && Redistribution::covers(call) ? Way::tephra : Way::usual;
}

}  // namespace

// Settings and local arguments may differ from rank to rank. ScaLAPACK refuses a call whose other
// arguments do, which shows where the greatest of a value is not also the least.
Way Call::way() const {
  if (!grid.has_this_rank()) return Way::without_work;
  const std::array shared{m,
                          n,
                          ia,
                          ja,
                          static_cast<int>(form()),
                          desca.rows,
                          desca.cols,
                          desca.row_block,
                          desca.col_block,
                          desca.first_process_row,
                          desca.first_process_col};
  std::array<int, 2 * shared.size() + 1> mine{};
  for (std::size_t i = 0; i < shared.size(); ++i) {
    mine[2 * i] = shared[i];
    mine[2 * i + 1] = ~shared[i];
  }
  static_assert(Way::tephra < Way::usual && Way::usual < Way::without_work);
  mine.back() = static_cast<int>(own_vote(*this));

  auto greatest = mine;
  MPI_Allreduce(MPI_IN_PLACE, greatest.data(), greatest.size(), MPI_INT, MPI_MAX,
                grid.communicator());
  const bool agreed = std::equal(mine.begin(), mine.end() - 1, greatest.begin());
  return agreed ? static_cast<Way>(greatest.back()) : Way::without_work;
}

Part Call::form() const {
  if (uplo == 'L' || uplo == 'l') return Part::lower;
  return uplo == 'U' || uplo == 'u' ? Part::upper : Part::all;
}

// The local rows and columns are counted from the start of the first block.
Index Call::least_work() const {
  const auto spanned = [](Axis axis, Index first, Index size) {
    return axis.local({first - first % axis.cyclic.block, first + size}).size();
  };
  const Index block = desca.col_block;
  return block * (spanned(down(), ia - 1, m) + spanned(across(), ja - 1, n) + block);
}

}  // namespace tephra::scalapack
