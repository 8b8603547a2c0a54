// What the Krylov methods work with: vectors and scalars on the device, and the steps on them.
#pragma once

#include "sparse/product.hpp"
#include "sparse/solver.hpp"
#include "sparse/watch.hpp"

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
        state_(reinterpret_cast<krylov::State*>(sums_.get())),
        watch_(queue, state_) {
    if (system.matrix != nullptr) {
      CsrPattern offsets = *system.matrix;
      offsets.columns = nullptr;
      fuses_products_ = longest_row<T>(queue, offsets) <= krylov::kLongestStepRow;
    }
    clear(0, all_.cols());
    if (system.preconditioner == nullptr) return;
    for (const auto& [action, matrix] : system.preconditioner->stages) {
      if (system.preconditioner->kind == PreconditionerKind::jacobi) {
        diagonal_ = matrix.view().values;
      } else {
        stages_.emplace_back(queue, matrix.view(), action);
      }
    }
  }

  Index order() const { return all_.rows(); }
  int width() const { return width_; }
  int slot(krylov::Array array) const { return krylov::slot_of(array, width_); }
  bool is_preconditioned() const { return is_jacobi() || !stages_.empty(); }
  bool is_jacobi() const { return diagonal_ != nullptr; }

  T* vector(Index index) const { return all_.data() + index * all_.ld(); }
  void clear(Index first, Index count) { sparse::clear(queue_, vector(first), count * all_.ld()); }
  void copy(const T* from, T* to) { copy_now(queue_, from, to, order()); }

  void step(const krylov::Step<T>& step) {
    kernels_.step({order(), all_.ld(), state_, scalars() + scalars_}, step, all_);
  }

  // y <- A x, and then a step that does not write x.
  void multiply(const T* x, T* y, Step<T> then) {
    if (fuses_products_) {
      then.product = {*system_.matrix, x, y};
    } else {
      system_.multiply(x, y);
    }
    step(then);
  }

  // Without a preconditioner, the squares of A x can leave the range of a double. A multiple of the
  // identity then serves as one. The norm of x is near 1.
  void keep_products_in_range(const T* x, T* product, T* room) {
    if (is_preconditioned() || sizeof(Real<T>) == 4) return;
    multiply(x, product, {.after_stop = true});
    const double size = norm(product, room);
    if (!std::isfinite(size) || size == 0 || std::abs(std::ilogb(size)) < 200) return;
    inverse_size_ = std::ldexp(1, std::clamp(-std::ilogb(size), -1000, 1000));
  }

  // room <- inv(M) x, where M is diagonal.
  krylov::Update<T> scaling(const T* x, T* room) const {
    return {room, {{x, krylov::kNoSlot, {inverse_size_}}}, diagonal_};
  }

  // Takes a step, if one is given, and returns inv(M) x, which is in `room` or is x itself.
  const T* precondition(const T* x, T* room, Step<T> before = {.after_stop = true}) {
    const bool is_diagonal = is_jacobi() || inverse_size_ != 1;
    if (is_diagonal) before.updates[std::size(before.updates) - 1] = scaling(x, room);
    if (is_diagonal || before.updates[0].result != nullptr) step(before);
    if (is_diagonal) return room;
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
    watch_.set({.iterations = iterations,
                .limit = limit,
                .target = target,
                .width = width_,
                .scalars = scalars()});
    queued_ = iterations;
    unseen_ = 0;
  }

  // Call it after each iteration. The answer is late, and more so as the solve goes on, so that the
  // device always has work. The steps that were queued past the end do nothing.
  bool has_stopped() {
    if (++unseen_ < std::clamp<Index>(++queued_ / 8, 2, 8)) return false;
    unseen_ = 0;
    return watch_.lately().stop != krylov::Stop::not_yet;
  }

  krylov::State look() { return watch_.now(); }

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
  bool fuses_products_ = false;
  const T* diagonal_ = nullptr;  // of inv(M), for Jacobi
  Index queued_ = 0;             // iterations
  Index unseen_ = 0;
  double inverse_size_ = 1;  // of A, if it is extreme
  std::vector<Product<T>> stages_;
  Watch watch_;  // last, since it waits for the work that uses the others
};

}  // namespace tephra::sparse
