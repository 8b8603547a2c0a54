#include "unit/hard_inputs/routes.hpp"

#include <array>
#include <string>

#include "support/c_interface.hpp"
#include "support/setting.hpp"
#include "support/storage.hpp"

namespace tephra::hard_inputs {
namespace {

using support::call;
using support::require_success;
using support::to_c;

// With two logical devices, which share the first card if there is one.
void start_library() {
  std::string devices = "host:2";
  if (on_gpu()) {
    const std::string asked = std::getenv("MAGMA_DEVICES");
    const std::string card = asked.size() > 5 ? asked.substr(5, asked.find(',') - 5) : "0";
    devices = "cuda:" + card + "," + card;
  }
  const support::Setting setting("MAGMA_DEVICES", devices.c_str());
  ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
}

class TwoDevices : public testing::Environment {
  void SetUp() override { start_library(); }
  void TearDown() override { magma_finalize(); }
};

// NOLINTNEXTLINE(cert-err58-cpp, bugprone-throwing-static-initialization)
const auto* const two_devices = testing::AddGlobalTestEnvironment(new TwoDevices);

struct RouteSettings {
  explicit RouteSettings(const Route& route)
      : panel("MAGMA_PANEL", route.panel),
        nb("MAGMA_NB", route.nb),
        devices("MAGMA_NUM_GPUS", route.form == Form::host_on_two_devices ? "2" : "1") {}

  support::Setting panel;
  support::Setting nb;
  support::Setting devices;
};

bool is_on_host(Form form) { return form == Form::host || form == Form::host_on_two_devices; }

constexpr magma_int_t kMembers = 3;

// A copy of a matrix where the form wants it. In a batch it stands between two identities.
template <Scalar T>
class Placed {
 public:
  Placed(Form form, HostView<const T> a)
      : rows(support::narrow(a.rows())),
        cols(support::narrow(a.cols())),
        stride(rows * cols),
        on_host_(is_on_host(form)),
        first_col_(form == Form::batched ? cols : 0),
        host_(rows, form == Form::batched ? kMembers * cols : cols),
        device_(rows, on_host_ ? 1 : host_.cols()) {
    for (Index j = 0; j < host_.cols(); ++j) {
      if (j % cols < rows) host_(j % cols, j) = T{1};
    }
    support::copy<T>(a, own_columns());
    if (on_host_) return;
    TEPHRA_MAGMA(magma_, setmatrix)
    (rows, support::narrow(host_.cols()), to_c(host_.data()), rows, data(), rows, nullptr);
  }

  auto* data() const { return to_c(on_host_ ? host_.data() : device_.data()); }

  Matrix<T> fetch() const {
    if (!on_host_) {
      TEPHRA_MAGMA(magma_, getmatrix)
      (rows, support::narrow(host_.cols()), data(), rows, to_c(host_.data()), rows, nullptr);
    }
    return Matrix<T>::copy_of(own_columns());
  }

  const magma_int_t rows;  // and the leading dimension
  const magma_int_t cols;
  const magma_int_t stride;

 private:
  HostView<T> own_columns() const { return host_.cols({first_col_, first_col_ + cols}); }

  bool on_host_;
  Index first_col_;
  Matrix<T> host_;
  support::DeviceMatrix<T> device_;
};

// The same list of integers for each member of a batch, on the device.
class BatchInts {
 public:
  explicit BatchInts(const std::vector<int>& each) : size_(std::ssize(each)), storage_(size_, 3) {
    const std::vector<magma_int_t> wide(each.begin(), each.end());
    for (Index member = 0; member < kMembers; ++member) {
      magma_isetvector(support::narrow(size_), wide.data(), 1, data() + member * size_, 1, nullptr);
    }
  }

  magma_int_t* data() const { return reinterpret_cast<magma_int_t*>(storage_.data()); }

  std::vector<int> of(Index member) const {
    std::vector<magma_int_t> wide(size_);
    magma_igetvector(support::narrow(size_), data() + member * size_, 1, wide.data(), 1, nullptr);
    return {wide.begin(), wide.end()};
  }

 private:
  Index size_;
  support::DeviceMatrix<double> storage_;
};

// Adds the last arguments of a batched factorization, and returns the second member's info.
template <class Routine, class... Arguments>
Index call_batched(const char* name, Routine routine, Arguments... arguments) {
  const BatchInts info({-1});
  require_success(name, routine(arguments..., info.data(), kMembers, nullptr));
  EXPECT_EQ(info.of(0)[0], 0) << name << " failed on an identity";
  EXPECT_EQ(info.of(2)[0], 0) << name << " failed on an identity";
  return info.of(1)[0];
}

template <Scalar T>
class Qr {
 public:
  Qr(Form form, HostView<const T> input)
      : form_(form),
        a_(form, input),
        k_(std::min(a_.rows, a_.cols)),
        nb_(TEPHRA_MAGMA(magma_get_, geqrf_nb)(a_.rows, a_.cols)),
        tau_(form == Form::batched ? form : Form::host, Matrix<T>(k_, 1)),
        dt_(Form::device, Matrix<T>(nb_, Index{2} * k_ + round_up(a_.cols, 32))),
        info_(factor()) {}

  void solve(const Placed<T>& b) const {
    const magma_int_t m = a_.rows;
    if (form_ == Form::batched) {
      require_success("geqrs_batched", TEPHRA_MAGMA(magma_, geqrs_batched_strided)(
                                           m, a_.cols, b.cols, a_.data(), m, a_.stride, tau_.data(),
                                           k_, b.data(), m, b.stride, kMembers, nullptr));
      return;
    }
    T work{};
    call("geqrs_gpu",
         form_ == Form::device_with_r ? TEPHRA_MAGMA(magma_, geqrs3_gpu)
                                      : TEPHRA_MAGMA(magma_, geqrs_gpu),
         m, a_.cols, b.cols, a_.data(), m, tau_.data(), dt_.data(), b.data(), m, to_c(&work), 1);
  }

  Result<T> result() const {
    Result<T> result{info_, a_.fetch(), dt_.fetch(), tau_.fetch(), {}};
    for (Index i = 0; form_ == Form::device_with_r && i + nb_ < k_; i += nb_) {
      for (Index col = 0; col < nb_; ++col) {
        std::copy_n(&result.b(0, k_ + i + col), col + 1, &result.a(i, i + col));
      }
    }
    return result;
  }

 private:
  Index factor() const {
    const magma_int_t m = a_.rows;
    const magma_int_t n = a_.cols;
    if (is_on_host(form_)) {
      const Placed<T> work(form_, Matrix<T>(n, 32));
      return call("geqrf", TEPHRA_MAGMA(magma_, geqrf), m, n, a_.data(), m, tau_.data(),
                  work.data(), work.stride);
    }
    if (form_ == Form::device) {
      return call("geqrf2_gpu", TEPHRA_MAGMA(magma_, geqrf2_gpu), m, n, a_.data(), m, tau_.data());
    }
    if (form_ == Form::batched) {
      return call_batched("geqrf_batched", TEPHRA_MAGMA(magma_, geqrf_batched_strided), m, n,
                          a_.data(), m, a_.stride, tau_.data(), k_);
    }
    return call("geqrf_gpu",
                form_ == Form::device_with_r ? TEPHRA_MAGMA(magma_, geqrf3_gpu)
                                             : TEPHRA_MAGMA(magma_, geqrf_gpu),
                m, n, a_.data(), m, tau_.data(), dt_.data());
  }

  Form form_;
  Placed<T> a_;
  magma_int_t k_;
  magma_int_t nb_;
  Placed<T> tau_;
  Placed<T> dt_;
  Index info_;
};

// Calls factor(parts, ld) on a copy of A that is dealt to two devices.
template <Scalar T, class Factor>
Result<T> factor_dealt(HostView<const T> a, Index nb, support::Blocks blocks, Factor factor) {
  const support::DistributedMatrix<T> dealt(a.rows(), a.cols(), {2, nb, blocks});
  dealt.upload(a);
  Result<T> result{factor(support::parts_to_c(dealt).data(), support::narrow(dealt.ld())),
                   Matrix<T>(a.rows(), a.cols()),
                   {},
                   {},
                   {}};
  dealt.download(result.a);
  return result;
}

}  // namespace

DeviceMemoryCap::DeviceMemoryCap(Index bytes) {
  magma_finalize();
  const support::Setting cap("MAGMA_DEVICE_MEMORY", std::to_string(bytes).c_str());
  start_library();
}

DeviceMemoryCap::~DeviceMemoryCap() {
  magma_finalize();
  start_library();
}

bool on_gpu() {
  const char* const devices = std::getenv("MAGMA_DEVICES");
  return devices != nullptr && std::string_view(devices).starts_with("cuda");
}

std::ostream& operator<<(std::ostream& out, const Route& route) {
  constexpr std::array kNames{"host matrix",   "host matrix on two devices",
                              "device matrix", "matrix dealt to two devices",
                              "batched",       "geqrf3_gpu",
                              "geqrf_gpu"};
  return out << kNames.at(static_cast<int>(route.form)) << ", MAGMA_PANEL=" << route.panel
             << ", MAGMA_NB=" << route.nb;
}

std::vector<Route> routes(std::initializer_list<Form> forms) {
  std::vector<Route> list;
  for (const Form form : forms) {
    for (const char* nb : {"auto", on_gpu() ? "24" : "8"}) {
      if (form == Form::batched) {
        list.push_back({form, "auto", nb});
      } else {
        list.insert(list.end(), {{form, "gpu", nb}, {form, "cpu", nb}});
      }
    }
  }
  return list;
}

template <Scalar T>
Result<T> Calls<T>::geqrf(const Route& route, In a) {
  const RouteSettings settings(route);
  if (route.form != Form::dealt) return Qr<T>(route.form, a).result();
  const magma_int_t m = support::narrow(a.rows());
  const magma_int_t n = support::narrow(a.cols());
  Matrix<T> tau(std::min(m, n), 1);
  Result<T> result = factor_dealt<T>(a, TEPHRA_MAGMA(magma_get_, geqrf_nb)(m, n),
                                     support::Blocks::columns, [&](auto parts, magma_int_t ld) {
                                       return call("geqrf2_mgpu", TEPHRA_MAGMA(magma_, geqrf2_mgpu),
                                                   2, m, n, parts, ld, to_c(tau.data()));
                                     });
  result.tau = std::move(tau);
  return result;
}

template <Scalar T>
Result<T> Calls<T>::least_squares(const Route& route, In a, In b) {
  const RouteSettings settings(route);
  const Placed<T> x(route.form, b);
  if (is_on_host(route.form) || route.form == Form::device) {
    const Placed<T> qr(route.form, a);
    T work{};
    const Index info =
        call("gels",
             is_on_host(route.form) ? TEPHRA_MAGMA(magma_, gels) : TEPHRA_MAGMA(magma_, gels_gpu),
             MagmaNoTrans, qr.rows, qr.cols, x.cols, qr.data(), qr.rows, x.data(), x.rows,
             to_c(&work), 1);
    return {info, qr.fetch(), x.fetch(), {}, {}};
  }
  const Qr<T> qr(route.form, a);
  qr.solve(x);
  Result<T> result = qr.result();
  result.b = x.fetch();
  return result;
}

template <Scalar T>
Result<T> Calls<T>::gesv(const Route& route, In a, In b) {
  const RouteSettings settings(route);
  const Placed<T> lu(route.form, a);
  const Placed<T> x(route.form, b);
  const magma_int_t n = lu.rows;
  std::vector<int> pivots(n);
  Index info = 0;
  if (route.form == Form::batched) {
    const BatchInts found(pivots);
    info = call_batched("gesv_batched", TEPHRA_MAGMA(magma_, gesv_batched_strided), n, x.cols,
                        lu.data(), n, lu.stride, found.data(), n, x.data(), n, x.stride);
    pivots = found.of(1);
  } else {
    info = support::with_pivots(pivots, [&](magma_int_t* ipiv) {
      return call(
          "gesv",
          is_on_host(route.form) ? TEPHRA_MAGMA(magma_, gesv) : TEPHRA_MAGMA(magma_, gesv_gpu), n,
          x.cols, lu.data(), n, ipiv, x.data(), n);
    });
  }
  return {info, lu.fetch(), x.fetch(), {}, pivots};
}

template <Scalar T>
Result<T> Calls<T>::gesv_nopiv_gpu(const Route& route, In a, In b) {
  const RouteSettings settings(route);
  const Placed<T> lu(Form::device, a);
  const Placed<T> x(Form::device, b);
  const Index info = call("gesv_nopiv_gpu", TEPHRA_MAGMA(magma_, gesv_nopiv_gpu), lu.rows, x.cols,
                          lu.data(), lu.rows, x.data(), x.rows);
  return {info, lu.fetch(), x.fetch(), {}, {}};
}

template <Scalar T>
Result<T> Calls<T>::getrs(const Route& route, Op op, const Result<T>& lu, In b) {
  const RouteSettings settings(route);
  const Placed<T> a(route.form, lu.a);
  const Placed<T> x(route.form, b);
  const magma_int_t n = a.rows;
  if (route.form == Form::batched) {
    const BatchInts pivots(lu.pivots);
    require_success("getrs_batched", TEPHRA_MAGMA(magma_, getrs_batched_strided)(
                                         to_c(op), n, x.cols, a.data(), n, a.stride, pivots.data(),
                                         n, x.data(), n, x.stride, kMembers, nullptr));
  } else {
    std::vector<magma_int_t> pivots(lu.pivots.begin(), lu.pivots.end());
    call("getrs",
         is_on_host(route.form) ? TEPHRA_MAGMA(magma_, getrs) : TEPHRA_MAGMA(magma_, getrs_gpu),
         to_c(op), n, x.cols, a.data(), n, pivots.data(), x.data(), n);
  }
  return {0, {}, x.fetch(), {}, {}};
}

template <Scalar T>
Result<T> Calls<T>::potrf(const Route& route, Uplo uplo, In a) {
  const RouteSettings settings(route);
  if (const magma_int_t order = support::narrow(a.rows()); route.form == Form::dealt) {
    return factor_dealt<T>(a, TEPHRA_MAGMA(magma_get_, potrf_nb)(order),
                           uplo == Uplo::lower ? support::Blocks::rows : support::Blocks::columns,
                           [&](auto parts, magma_int_t ld) {
                             return call("potrf_mgpu", TEPHRA_MAGMA(magma_, potrf_mgpu), 2,
                                         to_c(uplo), order, parts, ld);
                           });
  }
  const Placed<T> factor(route.form, a);
  const magma_int_t n = factor.rows;
  const Index info =
      route.form == Form::batched
          ? call_batched("potrf_batched", TEPHRA_MAGMA(magma_, potrf_batched_strided), to_c(uplo),
                         n, factor.data(), n, factor.stride)
          : call("potrf",
                 is_on_host(route.form) ? TEPHRA_MAGMA(magma_, potrf)
                                        : TEPHRA_MAGMA(magma_, potrf_gpu),
                 to_c(uplo), n, factor.data(), n);
  return {info, factor.fetch(), {}, {}, {}};
}

template <Scalar T>
Result<T> Calls<T>::posv(const Route& route, Uplo uplo, In a, In b) {
  const RouteSettings settings(route);
  const Placed<T> factor(route.form, a);
  const Placed<T> x(route.form, b);
  const magma_int_t n = factor.rows;
  const Index info =
      route.form == Form::batched
          ? call_batched("posv_batched", TEPHRA_MAGMA(magma_, posv_batched_strided), to_c(uplo), n,
                         x.cols, factor.data(), n, factor.stride, x.data(), n, x.stride)
          : call("posv",
                 is_on_host(route.form) ? TEPHRA_MAGMA(magma_, posv)
                                        : TEPHRA_MAGMA(magma_, posv_gpu),
                 to_c(uplo), n, x.cols, factor.data(), n, x.data(), n);
  return {info, factor.fetch(), x.fetch(), {}, {}};
}

#define TEPHRA_INSTANTIATE(T) template struct Calls<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::hard_inputs
