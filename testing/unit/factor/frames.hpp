// Matrices among sentinels, on the host and copied to one device or several.
#pragma once

#include <gtest/gtest.h>
#include <magma_v2.h>

#include <vector>

#include "support/matrix.hpp"
#include "support/parallel.hpp"
#include "support/routines.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::factor_test {

// Finite, because arithmetic on a NaN can leave its bits as they were.
inline constexpr int sentinel = -7777;
inline constexpr Index margin = 1024;

// The numbers of sentinels.
struct Border {
  Index padding = 0;  // after each column
  Index before = margin;
  Index after = margin;
  support::HostMemory memory = support::HostMemory::pageable;
};

// A host matrix with sentinels before it, between its columns and after it.
template <Scalar T>
class Frame {
 public:
  Frame(Index rows, Index cols, const Border& border)
      : first_(border.before),
        ld_(std::max<Index>(rows + border.padding, 1)),
        all_(first_ + ld_ * cols + border.after, 1, border.memory),
        inside_(all_.data() + first_, rows, cols, ld_) {
    support::parallel_for(all_.rows(), 1, [&](Range part) {
      std::fill_n(all_.data() + part.begin, part.size(), T{sentinel});
    });
  }

  HostView<T> inside() const { return inside_; }
  Index size() const { return all_.rows(); }

  // These move size() entries, on the current device. `upload` returns the copy of the matrix.
  DeviceView<T> upload(T* to) const {
    support::Magma<T>::upload(all_, {to, size()});
    return {to + first_, inside_.rows(), inside_.cols(), ld_};
  }
  void download(const T* from) const { support::Magma<T>::download({from, size()}, all_); }

  void expect_intact(const char* name) const {
    Index written = 0;
    Index from = 0;
    for (Index j = 0; j <= inside_.cols(); ++j) {
      const Index to = j < inside_.cols() ? first_ + j * ld_ : size();
      for (Index i = from; i < to; ++i) written += all_(i) != T{sentinel};
      from = to + inside_.rows();
    }
    EXPECT_EQ(written, 0) << "entries outside " << name << " were written";
  }

 private:
  Index first_;
  Index ld_;
  support::HostMatrix<T> all_;
  HostView<T> inside_;
};

// Returns call(copy) for a copy of the frame on the current device, and takes the changes back.
template <Scalar T, class Call>
Index on_device_copy(const Frame<T>& frame, Call call) {
  const support::DeviceMatrix<T> storage(frame.size(), 1);
  const Index info = call(frame.upload(storage.data()));
  frame.download(storage.data());
  return info;
}

// Calls visit(block of a, the same block in `part`) for the device's blocks. This is the manual's
// rule spelled out, and shares nothing with the library's block-cyclic copies.
template <Scalar T, class Visit>
void for_each_block(HostView<T> a, const support::Distribution& layout, int device,
                    HostView<T> part, Visit visit) {
  const bool by_rows = layout.blocks == support::Blocks::rows;
  const Range all{0, by_rows ? a.rows() : a.cols()};
  for (Index j = device; j * layout.nb < all.end; j += layout.devices) {
    const Range global = all.piece(j * layout.nb, layout.nb);
    const Index at = j / layout.devices * layout.nb;
    const Range local{at, at + global.size()};
    visit(by_rows ? a.rows(global) : a.cols(global), by_rows ? part.rows(local) : part.cols(local));
  }
}

// As on_device_copy, block-cyclic. A device without blocks gets a null pointer. The others' arrays
// have sentinels between the columns and no room to spare, so the sanitizer guards their ends.
template <Scalar T, class Call>
Index on_distributed_copy(HostView<T> a, const support::Distribution& layout, Call call) {
  const support::DistributedMatrix<T> copy(a.rows(), a.cols(), layout);
  std::vector<Frame<T>> frames;
  frames.reserve(layout.devices);
  const auto on_each_device = [&](auto step) {
    const magma_device_t current = test::current_device();
    for (int device = 0; device < layout.devices && !copy.part(device).empty(); ++device) {
      magma_setdevice(device);
      step(device, copy.part(device));
    }
    magma_setdevice(current);
  };

  on_each_device([&](int device, DeviceView<T> part) {
    const auto& frame =
        frames.emplace_back(part.rows(), part.cols(), Border{part.ld() - part.rows(), 0, 0});
    for_each_block(a, layout, device, frame.inside(), support::copy<T>);
    frame.upload(part.data());
  });
  const Index info = call(copy);
  on_each_device([&](int device, DeviceView<T> part) {
    frames[device].download(part.data());
    frames[device].expect_intact("a device's blocks");
    for_each_block(a, layout, device, frames[device].inside(),
                   [](HostView<T> block, HostView<T> held) { support::copy<T>(held, block); });
  });
  return info;
}

}  // namespace tephra::factor_test
