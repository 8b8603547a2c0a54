// What the Krylov methods work with: vectors and scalars on the device, and the steps on them.
#pragma once

#include "sparse/product.hpp"
#include "sparse/solver.hpp"

namespace tephra::sparse {

template <Scalar T>
class Iteration {
 public:
  Iteration(Queue& queue, const System<T>& system, int width, Index vectors)
      : queue_(queue),
        kernels_(SparseKernels<T>::on(queue)),
        system_(system),
        width_(width),
        scalars_(krylov::slot_of(krylov::Array::matrix, width) + width * width),
        memory_(queue.allocate(round_up(system.order, kAlignment) * (vectors + 1) * sizeof(T))),
        sums_(
            queue.allocate(sizeof(krylov::State) + (scalars_ + partials()) * sizeof(krylov::Wide))),
        all_(reinterpret_cast<T*>(memory_.get()), system.order, vectors + 1,
             round_up(system.order, kAlignment)),
        state_(reinterpret_cast<krylov::State*>(sums_.get())) {
    clear(0, all_.cols());
    if (system.preconditioner == nullptr) return;
    for (const auto& [action, matrix] : system.preconditioner->stages) {
      stages_.emplace_back(queue, matrix.view(), action);
    }
  }
  Iteration(const Iteration&) = delete;
  Iteration& operator=(const Iteration&) = delete;

  // After a failure, queued work may still be using the plans.
  ~Iteration() {
    try {
      queue_.sync();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is reported
    }
  }

  Index order() const { return all_.rows(); }
  int width() const { return width_; }
  int slot(krylov::Array array) const { return krylov::slot_of(array, width_); }
  bool is_preconditioned() const { return !stages_.empty(); }

  T* vector(Index index) const { return all_.data() + index * all_.ld(); }
  void clear(Index first, Index count) { sparse::clear(queue_, vector(first), count * all_.ld()); }
  void copy(const T* from, T* to) { copy_now(queue_, from, to, order()); }

  void step(const krylov::Step<T>& step) {
    kernels_.step({order(), all_.ld(), state_, scalars() + scalars_}, step, all_);
  }

  void multiply(const T* x, T* y) { system_.multiply(x, y); }

  // Without a preconditioner, the squares of A x can leave the range of a double. A multiple of the
  // identity then serves as one. The norm of x is near 1.
  void keep_products_in_range(const T* x, T* product, T* room) {
    if (is_preconditioned() || sizeof(Real<T>) == 4) return;
    multiply(x, product);
    const double size = norm(product, room);
    if (!std::isfinite(size) || size == 0 || std::abs(std::ilogb(size)) < 200) return;
    inverse_size_ = std::ldexp(1, std::clamp(-std::ilogb(size), -1000, 1000));
  }

  // Returns inv(M) x, which is in `room` or is x itself.
  const T* precondition(const T* x, T* room) {
    if (inverse_size_ != 1) {
      step(Step<T>{.updates = {{room, {{x, krylov::kNoSlot, {inverse_size_}}}}},
                   .after_stop = true});
      return room;
    }
    for (const Product<T>& stage : stages_) {
      T* const result = &stage == &stages_.back() ? room : vector(all_.cols() - 1);
      stage(x, result);
      x = result;
    }
    return x;
  }

  // For a residual of this norm. The scalars that no method starts from are zeros.
  void start(Index iterations, Index limit, double target, double norm) {
    std::vector<krylov::Wide> first(scalars_);
    first[krylov::kRho] = {norm * norm};
    first[krylov::kScale] = {1 / norm};
    first[slot(krylov::Array::rhs)] = {norm};
    copy_now(queue_, first.data(), scalars(), scalars_);
    seen_ = {.iterations = iterations,
             .limit = limit,
             .target = target,
             .width = width_,
             .scalars = scalars()};
    copy_now(queue_, &seen_, state_, 1);
    unseen_ = 0;
  }

  // Call it after each iteration. It waits for the device only now and then, and more seldom as
  // the solve goes on. The steps that were queued past the end do nothing.
  bool has_stopped() {
    ++unseen_;
    const Index patience = std::clamp<Index>(seen_.iterations / 4, 4, 32);
    if (unseen_ >= std::min(patience, seen_.limit - seen_.iterations)) look();
    return seen_.stop != krylov::Stop::not_yet;
  }

  const krylov::State& look() {
    copy_now(queue_, state_, &seen_, 1);
    unseen_ = 0;
    return seen_;
  }

  // It waits. `room` is for a scaled copy, if the squares leave the range of a double.
  double norm(const T* x, T* room) {
    step(Step<T>{.dots = {{x, x}}, .after_stop = true});
    const double square = fetch(queue_, scalars() + krylov::kDot, 1)[0].re;
    if (sizeof(Real<T>) == 4 || (square > 0x1p-900 && square < 0x1p900)) return std::sqrt(square);
    const double scale = square < 1 ? 0x1p600 : 0x1p-600;
    step(Step<T>{.updates = {{room, {{x, krylov::kNoSlot, {scale}}}}},
                 .dots = {{room, room}},
                 .after_stop = true});
    return std::sqrt(fetch(queue_, scalars() + krylov::kDot, 1)[0].re) / scale;
  }

 private:
  static constexpr Index kAlignment = 64;

  Index partials() const { return Index{width_ + 1} * krylov::kMaxStepBlocks; }
  krylov::Wide* scalars() const { return reinterpret_cast<krylov::Wide*>(state_ + 1); }

  Queue& queue_;
  SparseKernels<T>& kernels_;
  const System<T>& system_;
  int width_;
  Index scalars_;
  QueuedMemory memory_;
  QueuedMemory sums_;
  DeviceView<T> all_;  // the last vector lies between the preconditioner's stages
  krylov::State* state_;
  krylov::State seen_;
  Index unseen_ = 0;
  double inverse_size_ = 1;  // of A, if it is extreme
  std::vector<Product<T>> stages_;
};

}  // namespace tephra::sparse
