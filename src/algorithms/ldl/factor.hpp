// The factorization, by panels. Any later column may become a pivot, so there is no lookahead.
#pragma once

#include "algorithms/ldl/ldl.hpp"
#include "kernels/band.hpp"
#include "kernels/ldl.hpp"

namespace tephra {

template <Scalar T>
class LdlFactorization {
 public:
  LdlFactorization() = default;
  LdlFactorization(Queue& queue, Arena& arena, const Overrides& overrides,
                   const LdlSystem<T>& system)
      : system_(&system),
        kernels_(&LdlKernels<T>::on(queue)),
        products_(&BandKernels<T>::on(queue)),
        width_(std::min(ldl_panel_width(system.order(), overrides), system.order())),
        x_(arena.device<T>(system.order(), width_ + 1)),
        y_(arena.device<T>(system.order(), width_ + 1)),
        work_(arena.device<std::byte>(kernels_->panel_bytes(system.order(), width_))),
        steps_(arena.device<LdlStep>(system.order())),
        info_(arena.device<int>(1)),
        host_steps_(arena.pinned<LdlStep>(system.order())),
        host_info_(arena.pinned<int>(1)) {}

  // Returns info. The host waits only at the end.
  Index run(DeviceView<T> a) const {
    const LdlForm form = system_->form();
    const Range all{0, a.rows()};
    for (Index first = 0; first < all.end; first += width_) {
      const Range columns = all.piece(first, width_);
      const auto x = x_.cols({0, columns.size() + 1});
      const auto y = y_.cols({0, columns.size() + 1});
      kernels_->factor_panel({form, system_->pivoting(), columns, a, x, y, steps_, info_, work_});
      const Range rest =
          form == LdlForm::reversed ? Range{0, all.end - columns.end} : Range{columns.end, all.end};
      // A22 = A22 - L21 (L21 D1)'
      products_->hermitian_update(system_->uplo, x.rows(rest), y.rows(rest), a.block(rest, rest));
    }
    Queue& queue = kernels_->queue();
    queue.copy(steps_, host_steps_);
    queue.copy(info_, host_info_);
    queue.sync();
    std::copy_n(host_steps_.data(), system_->steps.size(), system_->steps.data());
    return host_info_(0) == 0 ? 0 : stored_row(form, all.end, host_info_(0) - 1) + 1;
  }

 private:
  const LdlSystem<T>* system_ = nullptr;
  LdlKernels<T>* kernels_ = nullptr;
  BandKernels<T>* products_ = nullptr;
  Index width_ = 1;
  DeviceView<T> x_;
  DeviceView<T> y_;
  DeviceView<std::byte> work_;
  DeviceView<LdlStep> steps_;
  DeviceView<int> info_;
  HostView<LdlStep> host_steps_;
  HostView<int> host_info_;
};

}  // namespace tephra
