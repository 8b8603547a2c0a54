#include "unit/hard_inputs/routes.hpp"

#include <array>
#include <string>

#include "routines/common/catalogue.hpp"
#include "routines/common/placed_operand.hpp"
#include "support/setting.hpp"

namespace tephra::hard_inputs {
namespace {

using catalogue::Array;
using catalogue::Arrays;
using catalogue::Call;
using catalogue::Values;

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

constexpr Index kMembers = 3;

// `stem` is the routine's name for a host matrix.
Call call_in(Form form, const std::string& stem, const Array& a) {
  const char* suffix = is_on_host(form) ? "" : "_gpu";
  if (form == Form::dealt) suffix = "_mgpu";
  if (form == Form::batched) suffix = "_batched_strided";
  Call call = catalogue::call_of(stem + suffix, a.type(), a.rows(), a.cols());
  call.batch = kMembers;
  call.ngpu = 2;
  return call;
}

// Makes the call on whole copies of these inputs. In a batch, a matrix stands between two
// identities, and the other members share its vectors.
Values result_of(const Call& call, const Arrays& inputs) {
  const Index own = call.is_batched() ? 1 : 0;
  std::vector<catalogue::Operand> operands = catalogue::operands_of(call);
  if (call.takes("info")) {
    operands.push_back(holding(catalogue::Element::integer, catalogue::writes("info", 1)));
  }
  std::vector<catalogue::PlacedOperand> placed;
  Arrays neighbours;
  catalogue::Places places;
  for (catalogue::Operand& operand : operands) {
    const std::string name = operand.name;
    const bool is_given = operand.read.columns > 0;
    if (is_given) operand.read = catalogue::kAllEntries;
    using Kind = catalogue::Parameter::Kind;
    const catalogue::PlacedOperand::Form form{
        .type = operand.element == catalogue::Element::integer ? 'i' : call.precision,
        .home = call.entry->find(Kind::array, name)->home,
        .members = call.members(),
        .devices = call.ngpu,
        .has_ld = call.entry->find(Kind::ld, name) != nullptr,
        .is_batched = call.is_batched()};
    auto& added = placed.emplace_back(operand, form, catalogue::Layout());
    if (is_given) {
      std::vector members(call.members(), &inputs.at(name));
      if (call.is_batched() && form.has_ld) {
        neighbours[name] = Array(form.type, operand.rows, operand.cols).edited([](auto a) {
          for (Index j = 0; j < std::min(a.rows(), a.cols()); ++j) a(j, j) = 1;
        });
        members.front() = members.back() = &neighbours[name];
      }
      added.set_inputs(members);
    }
    added.load(name == "info");
    places[name] = added.place();
  }

  const catalogue::Function& function = call.entry->in(call.precision);
  const auto code = function(call.entry->arguments(call, places));
  support::require_success(function.name, static_cast<Index>(code.real()));
  Values out;
  for (catalogue::PlacedOperand& operand : placed) {
    const std::string& name = operand.operand().name;
    if (!operand.operand().is_written() || name == "work") continue;
    operand.fetch();
    out.arrays[name] = operand.result(own).copy();
    for (Index member = 0; name == "info" && member < call.members(); ++member) {
      const int info = operand.result(member).integers().front();
      if (member == own) out.info = info;
      EXPECT_TRUE(member == own || info == 0) << function.name << " failed on an identity";
    }
  }
  return out;
}

Values factor_qr(Form form, const Array& a) {
  const char* stem = form == Form::device || form == Form::dealt ? "geqrf2" : "geqrf";
  return result_of(call_in(form, form == Form::device_with_r ? "geqrf3" : stem, a), {{"A", a}});
}

Values solve_with(Call call, const Array& a, const Array& b, Arrays others = {}) {
  others.insert_or_assign("A", a);
  others.insert_or_assign("B", b);
  call.nrhs = b.cols();
  return result_of(call, others);
}

template <Scalar T>
Array array_of(HostView<const T> a) {
  return {precision_letter<T>, const_cast<T*>(a.data()), a.rows(), a.cols(), a.ld()};
}

template <Scalar T>
Result<T> typed(const Values& out) {
  const auto matrix = [&](const char* name) { return Matrix<T>::copy_of(out[name].as<T>()); };
  return {out.info, matrix("A"), matrix(out.arrays.contains("B") ? "B" : "T"), matrix("tau"),
          out["ipiv"].integers()};
}

// Puts the diagonal blocks of R back from geqrf3_gpu's dT.
template <Scalar T>
Result<T> typed_qr(Form form, const Values& out) {
  Result<T> result = typed<T>(out);
  const HostView<T> dt = out["T"].as<T>();
  const Index k = result.tau.rows();
  for (Index i = 0; form == Form::device_with_r && i + dt.rows() < k; i += dt.rows()) {
    for (Index col = 0; col < dt.rows(); ++col) {
      std::copy_n(&dt(0, k + i + col), col + 1, &result.a(i, i + col));
    }
  }
  return result;
}

}  // namespace

RestartWith::RestartWith(const char* name, const std::string& value) {
  magma_finalize();
  const support::Setting setting(name, value.c_str());
  start_library();
}

RestartWith::~RestartWith() {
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
  return typed_qr<T>(route.form, factor_qr(route.form, array_of(a)));
}

template <Scalar T>
Result<T> Calls<T>::least_squares(const Route& route, In a, In b) {
  const RouteSettings settings(route);
  if (is_on_host(route.form) || route.form == Form::device) {
    return typed<T>(solve_with(call_in(route.form, "gels", array_of(a)), array_of(a), array_of(b)));
  }
  Values qr = factor_qr(route.form, array_of(a));
  const char* stem = route.form == Form::device_with_r ? "geqrs3" : "geqrs";
  qr.arrays["B"] =
      solve_with(call_in(route.form, stem, qr["A"]), qr["A"], array_of(b), qr.arrays)["B"];
  return typed_qr<T>(route.form, qr);
}

template <Scalar T>
Result<T> Calls<T>::gesv(const Route& route, In a, In b) {
  const RouteSettings settings(route);
  return typed<T>(solve_with(call_in(route.form, "gesv", array_of(a)), array_of(a), array_of(b)));
}

template <Scalar T>
Result<T> Calls<T>::gesv_nopiv_gpu(const Route& route, In a, In b) {
  const RouteSettings settings(route);
  const Call call = call_in(Form::device, "gesv_nopiv", array_of(a));
  return typed<T>(solve_with(call, array_of(a), array_of(b)));
}

template <Scalar T>
Result<T> Calls<T>::getrs(const Route& route, Op op, const Result<T>& lu, In b) {
  const RouteSettings settings(route);
  Call call = call_in(route.form, "getrs", array_of<T>(lu.a));
  call.trans = op;
  return typed<T>(
      solve_with(call, array_of<T>(lu.a), array_of(b), {{"ipiv", Array::of_integers(lu.pivots)}}));
}

template <Scalar T>
Result<T> Calls<T>::potrf(const Route& route, Uplo uplo, In a) {
  const RouteSettings settings(route);
  Call call = call_in(route.form, "potrf", array_of(a));
  call.uplo = part_of(uplo);
  return typed<T>(result_of(call, {{"A", array_of(a)}}));
}

template <Scalar T>
Result<T> Calls<T>::posv(const Route& route, Uplo uplo, In a, In b) {
  const RouteSettings settings(route);
  Call call = call_in(route.form, "posv", array_of(a));
  call.uplo = part_of(uplo);
  return typed<T>(solve_with(call, array_of(a), array_of(b)));
}

#define TEPHRA_INSTANTIATE(T) template struct Calls<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::hard_inputs
