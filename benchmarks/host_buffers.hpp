// Host matrices for the end-to-end trials.
#pragma once

#include <array>
#include <optional>

#include "problem.hpp"
#include "support/matrix.hpp"
#include "support/storage.hpp"

namespace tephra::bench {

using support::HostMemory;

// One buffer of each kind, kept across trials, since pinning or touching gigabytes takes seconds.
class HostBuffers {
 public:
  // Valid until a larger one of its kind is asked for.
  template <Scalar T>
  HostView<T> matrix(HostMemory memory, const Case& task) {
    auto& buffer = buffers_.at(static_cast<std::size_t>(memory));
    const Index doubles = ceil_div(task.bytes(), sizeof(double));
    if (!buffer || buffer->rows() < doubles) buffer.emplace(doubles, 1, memory);
    return {reinterpret_cast<T*>(buffer->data()), task.m, task.n, task.m};
  }

 private:
  std::array<std::optional<support::HostMatrix<double>>, 2> buffers_;
};

// The problem's working copy in host memory. It travels through the pinned buffer, which together
// with a copy by several threads is much faster than CUDA's own path for pageable memory.
template <Scalar T>
class HostCopy {
 public:
  HostCopy(const Problem<T>& problem, HostMemory memory, HostBuffers& buffers)
      : problem_(problem),
        pinned_(buffers.matrix<T>(HostMemory::pinned, problem.task())),
        view_(buffers.matrix<T>(memory, problem.task())) {}

  HostView<T> view() const { return view_; }

  void fetch() const {
    problem_.machine().copy(problem_.work(), pinned_);
    if (view_.data() != pinned_.data()) support::copy<T>(pinned_, view_);
  }

  void put_back() const {
    if (view_.data() != pinned_.data()) support::copy<T>(view_, pinned_);
    problem_.machine().copy(pinned_, problem_.work());
  }

 private:
  const Problem<T>& problem_;
  HostView<T> pinned_;
  HostView<T> view_;
};

}  // namespace tephra::bench
