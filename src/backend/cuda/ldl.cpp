// Launches the kernels of LDL.
#include "kernels/ldl.hpp"

#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/ldl/ldl.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaLdl final : public LdlKernels<T> {
 public:
  explicit CudaLdl(CudaQueue& queue) : LdlKernels<T>(queue), queue_(queue) {}

  Index panel_bytes(Index order, Index width) const override {
    return magmablas::ldl_panel_bytes<T>(order, width);
  }

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Steps = DeviceView<const LdlStep>;

  void do_factor_panel(const LdlPanel<T>& panel) override {
    queue_.launch(magmablas::ldl_panel<T>, panel);
  }

  void do_unpack(LdlForm form, In a, Steps steps, Range columns, IntsIn sources, Out l) override {
    queue_.launch(magmablas::ldl_unpack<T>, form, a, steps, columns, sources, l);
  }

  void do_divide(LdlForm form, In a, Steps steps, Out b) override {
    queue_.launch(magmablas::ldl_divide<T>, form, a, steps, b);
  }

  void do_count_inertia(LdlForm form, In a, Steps steps, IntsOut counts) override {
    queue_.launch(magmablas::ldl_inertia<T>, form, a, steps, counts);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_ldl(CudaQueue& queue) { provide<CudaLdl>(queue); }

}  // namespace tephra::cuda
