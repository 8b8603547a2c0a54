// A contender whose operands the catalogue lays out, guards and checks in full, as for a tester.
#pragma once

#include "routines/common/problem.hpp"
#include "solver.hpp"

namespace tephra::bench {

// What takes the place of Tephra's call. `finish` leaves the results where that call would.
struct Peer {
  std::function<void()> run;
  std::function<void()> finish = [] {};
  std::function<void()> prepare = [] {};
};

using PeerMaker = Peer (*)(const catalogue::Problem&);

// For a routine that takes host matrices, and has one counterpart in LAPACK.
Peer lapacks_peer(const catalogue::Problem& problem);

// The calls are made one after another, each on its own operands.
template <Scalar T>
std::unique_ptr<Solver<T>> make_guarded_solver(const std::vector<Call>& calls, support::Kind kind,
                                               PeerMaker peer = nullptr);

}  // namespace tephra::bench
