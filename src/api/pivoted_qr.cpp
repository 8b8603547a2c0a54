// Entry points of QR with column pivoting.
#include "algorithms/pivoted_qr/pivoted_qr.hpp"

#include <vector>

#include "api/precisions.hpp"
#include "api/qr_arguments.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

// The arguments from m to tau, with which every form starts.
template <Scalar T>
class PivotedQrCall {
 public:
  PivotedQrCall(Arguments& in, Space space, Index m, Index n, Array a, magma_int_t* jpvt, void* tau)
      : space_(space) {
    in.size("m", m);
    in.size("n", n);
    a_ = in.matrix<T>(space == Space::host ? kMatrixOnHost : kDeviceA, a, m, n);
    jpvt_ = in.array<magma_int_t>({"jpvt", "", Space::host}, jpvt, n > 0);
    tau_ = {in.array<T>({space == Space::host ? "tau" : "dtau", "", space}, tau, !a_.empty()),
            std::min(m, n)};
  }

  // Once the arrays are checked. The caller's jpvt is written last, so a failure leaves it.
  Index run(const Resources& resources) const {
    std::vector<int> order(a_.cols());
    resources.await_callers_work();
    std::transform(jpvt_, jpvt_ + a_.cols(), order.begin(),
                   [](magma_int_t mark) { return mark != 0 ? 1 : 0; });
    Index info = 0;
    if (a_.empty()) {
      order_fixed_columns(order);
    } else if (space_ == Space::device) {
      info = tephra::geqp3(resources, a_, order, tau_);
    } else {
      const auto a = staged_like_qr(resources, "A", a_, a_.rows(), a_.cols());
      info = tephra::geqp3(resources, a, order, in_host(tau_));
    }
    std::ranges::copy(order, jpvt_);
    return info;
  }

 private:
  Space space_;
  DeviceView<T> a_;
  magma_int_t* jpvt_;
  DeviceView<T> tau_;
};

template <Scalar T>
magma_int_t geqp3(const char* routine, Space space, Index m, Index n, Array a, magma_int_t* jpvt,
                  void* tau, void* work, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const PivotedQrCall<T> call(in, space, m, n, a, jpvt, tau);
    if (space == Space::device) {
      in.skip();
      in.length("lwork", lwork);
    } else if (answer_work_query<T>(in, "work", work, lwork)) {
      return 0;
    }
    return call.run(in.resources());
  });
}

template <Scalar T>
magma_int_t geqp3_on_queue(const char* routine, Index m, Index n, Array a, magma_int_t* jpvt,
                           void* tau, magma_int_t* host_bytes, magma_int_t* device_bytes,
                           magma_int_t* info, magma_queue_t handle) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const PivotedQrCall<T> call(in, Space::device, m, n, a, jpvt, tau);
    Resources resources = current_resources();
    require_on_host(resources.device(), "lwork_host", host_bytes);
    require_on_host(resources.device(), "lwork_device", device_bytes);
    if (*host_bytes < 0 || *device_bytes < 0) {
      *host_bytes = 0;
      *device_bytes = sizeof(T);  // callers take an empty workspace for a failed query
      return 0;
    }
    Queue& queue = in.queue(handle);
    queue.sync();
    resources.pools[0] = &Library::get().pool(queue.device());
    return call.run(resources);
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

// The last arguments are the parameters that only complex routines have.
#define TEPHRA_PIVOTED_QR(x, C, T, ...)                                                           \
  magma_int_t magma_get_##x##geqp3_nb(magma_int_t /*m*/, magma_int_t /*n*/) {                     \
    return guarded(__func__, [] { return pivoted_qr_depth(read_overrides()); });                  \
  }                                                                                               \
  magma_int_t magma_##x##geqp3(magma_int_t m, magma_int_t n, C* a, magma_int_t lda,               \
                               magma_int_t* jpvt, C* tau, C* work, magma_int_t lwork,             \
                               __VA_ARGS__ __VA_OPT__(, ) magma_int_t* info) {                    \
    return geqp3<T>(__func__, Space::host, m, n, {a, lda}, jpvt, tau, work, lwork, info);         \
  }                                                                                               \
  magma_int_t magma_##x##geqp3_gpu(magma_int_t m, magma_int_t n, C* a, magma_int_t lda,           \
                                   magma_int_t* jpvt, C* tau, C* work, magma_int_t lwork,         \
                                   __VA_ARGS__ __VA_OPT__(, ) magma_int_t* info) {                \
    return geqp3<T>(__func__, Space::device, m, n, {a, lda}, jpvt, tau, work, lwork, info);       \
  }                                                                                               \
  magma_int_t magma_##x##geqp3_expert_gpu_work(                                                   \
      magma_int_t m, magma_int_t n, C* a, magma_int_t lda, magma_int_t* jpvt, C* tau,             \
      void* /*host_work*/, magma_int_t* lwork_host, void* /*device_work*/,                        \
      magma_int_t* lwork_device, magma_int_t* info, magma_queue_t queue) {                        \
    return geqp3_on_queue<T>(__func__, m, n, {a, lda}, jpvt, tau, lwork_host, lwork_device, info, \
                             queue);                                                              \
  }

extern "C" {
TEPHRA_PIVOTED_QR(s, float, float)
TEPHRA_PIVOTED_QR(d, double, double)
TEPHRA_PIVOTED_QR(c, magmaFloatComplex, std::complex<float>, float* /*rwork*/)
TEPHRA_PIVOTED_QR(z, magmaDoubleComplex, std::complex<double>, double* /*rwork*/)
}
