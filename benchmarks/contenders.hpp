// Gives each contender its machine and its solver. Both need magma_init first.
#pragma once

#include "host_buffers.hpp"
#include "solver.hpp"
#include "trials.hpp"

namespace tephra::bench {

bool runs_on_gpu(Contender contender);

template <Scalar T>
std::shared_ptr<Machine<T>> open_machine(Contender contender);

// It makes the case's untimed calls now.
template <Scalar T>
std::unique_ptr<Solver<T>> make_solver(Contender contender, Problem<T>& problem,
                                       HostBuffers& buffers);

}  // namespace tephra::bench
