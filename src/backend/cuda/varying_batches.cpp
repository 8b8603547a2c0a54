// Batches of varying size, all on our own kernels.
#include "kernels/varying_batches.hpp"
#include "backend/cuda/batched_leaves.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "core/substitution.hpp"
#include "magmablas/batched/varying.hpp"

namespace tephra::cuda {
namespace {

namespace batched = magmablas::batched;

// A leaf has a launch for each class of members, so that a small member does not get the threads
// and shared memory of a large one. These are the most rows, and columns, of each class.
constexpr std::array<Index, 7> kSizeClasses{
    32, 64, 96, 128, 256, batched::kMaxResidentRows, SizeRule::kMost};

template <Scalar T>
class CudaVaryingKernels final : public VaryingKernels<T> {
 public:
  explicit CudaVaryingKernels(CudaQueue& queue) : VaryingKernels<T>(queue), queue_(queue) {}

 private:
  using In = VaryingBatch<const T>;
  using Out = VaryingBatch<T>;
  using Pivots = VaryingBatch<const BatchInt>;

  // Calls launch(class, its most rows, its most columns).
  template <class Launch>
  static void for_each_class(Out a, Launch launch) {
    const Index largest = std::max(a.rows(), a.cols());
    Index done = 0;
    for (const Index bound : kSizeClasses) {
      if (done == largest) break;
      const Index most = std::min(bound, largest);
      launch(batched::SizeClass{done, most}, std::min(a.rows(), most), std::min(a.cols(), most));
      done = most;
    }
  }

  void do_survey(const SizeRules& rules, Index members, SizeFindings* findings) override {
    queue_.launch(batched::survey_sizes, rules, members, findings);
  }

  void do_multiply(const VaryingProduct<T>& product) override {
    queue_.launch(batched::varying_product<T>, product);
  }

  void do_gemv(Op op, T alpha, In a, In x, T beta, Out y) override {
    queue_.launch(batched::varying_gemv<T>, op, alpha, a, x, beta, y);
  }

  void do_trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) override {
    const Index limit =
        batched::max_substitution_order<T>(side == Side::left ? b.cols() : b.rows());
    if (a.rows() <= limit) {
      return queue_.launch(batched::varying_substitute<T>, side, uplo, op, diag, a, b);
    }
    substitute_by_halves(
        side, uplo, op, a, b, limit,
        [&](Range half, Out unknowns) {
          do_trsm(side, uplo, op, diag, a.block(half, half), unknowns);
        },
        [&](Op op_x, Op op_y, In x, In y, Out c) {
          do_multiply({Part::all, op_x, op_y, T{-1}, x, y, T{1}, c});
        });
  }

  void do_lu_leaf(Out a, VaryingBatch<BatchInt> pivots, BatchReport report) override {
    const magmablas::Capabilities& card = queue_.stream().card();
    for_each_class(a, [&](batched::SizeClass taken, Index rows, Index cols) {
      queue_.launch(needs_lu_strips<T>(card, rows, cols)       ? batched::varying_lu_by_strips<T>
                    : batched::fits_block<T>(card, rows, cols) ? batched::varying_lu_in_block<T>
                                                               : batched::varying_lu_in_place<T>,
                    taken, a, pivots, report);
    });
  }

  void do_lu_nopiv_leaf(Out a, PivotTolerances<Real<T>> tolerances, BatchReport report) override {
    queue_.launch(batched::varying_lu_nopiv<T>, a, tolerances, report);
  }

  void do_lu_update(In panel, Pivots pivots, Index origin, Out c) override {
    queue_.launch(batched::varying_lu_update<T>, panel, pivots, origin, c);
  }

  void do_swap_lines(const VaryingSwaps& swaps, Out a) override {
    queue_.launch(batched::varying_swap_rows<T>, swaps, a);
  }

  // Every leaf of Cholesky fits a block.
  void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) override {
    for_each_class(a, [&](batched::SizeClass taken, Index, Index) {
      queue_.launch(batched::varying_cholesky_in_block<T>, taken, uplo, a, report);
    });
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_varying_batches(CudaQueue& queue) { provide<CudaVaryingKernels>(queue); }

}  // namespace tephra::cuda
