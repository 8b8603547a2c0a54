// The ranks of a communicator. A failure of MPI itself ends the job, as it does within ScaLAPACK.
#pragma once

#include <mpi.h>

#include <array>

#include "core/ranks.hpp"

namespace tephra::scalapack {

class MpiNetwork final : public Network {
 public:
  explicit MpiNetwork(MPI_Comm communicator) : communicator_(communicator) {
    MPI_Comm_rank(communicator, &rank_);
    MPI_Comm_size(communicator, &ranks_);
    broadcasts_.fill(MPI_REQUEST_NULL);
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }

  Index least(Index value) override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, communicator_);
    return value;
  }

  void start_broadcast(int slot, Region region, int root) override {
    MPI_Ibcast(region.data, narrow(region.column_bytes * region.columns), MPI_BYTE, root,
               communicator_, &broadcasts_[slot]);
  }

  void finish_broadcast(int slot) override { MPI_Wait(&broadcasts_[slot], MPI_STATUS_IGNORE); }

 private:
  MPI_Comm communicator_;
  int rank_ = 0;
  int ranks_ = 0;
  std::array<MPI_Request, kBroadcasts> broadcasts_{};
};

}  // namespace tephra::scalapack
