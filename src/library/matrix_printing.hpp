// Matrices on stdout, a row to a line.
#pragma once

#include "core/view.hpp"
#include "runtime/queue.hpp"

namespace tephra::api {

template <Scalar T>
void print_matrix(HostView<const T> a);

// After the queue's earlier work.
template <Scalar T>
void print_matrix(Queue& queue, DeviceView<const T> a);

}  // namespace tephra::api
