// Entry points that find plane rotations, on the host, and apply them to vectors.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "kernels/extra_blas.hpp"
#include "magmablas.h"

namespace tephra::api::rotations {
namespace {

template <Scalar T>
struct RotatedPair {
  RotatedPair(Index n, T* dx, Index incx, T* dy, Index incy)
      : size(in.size("n", std::max<Index>(n, 0))),
        x(in.vector<T>({"dx", "incx"}, {dx, incx}, size, n > 0 ? Stride::nonzero : Stride::any)),
        y(in.vector<T>({"dy", "incy"}, {dy, incy}, size, n > 0 ? Stride::nonzero : Stride::any)) {}

  void rot(Real<T> c, T s, magma_queue_t queue) {
    ExtraBlas<T>::on(in.queue(queue)).rot(x, y, c, s);
  }

  void rotm(const T* param, magma_queue_t queue) {
    in.array<T>({"param", "", Space::host}, param, size > 0);
    ExtraBlas<T>& blas = ExtraBlas<T>::on(in.queue(queue));
    if (size > 0) blas.rotm(x, y, {param[0], param[1], param[2], param[3], param[4]});
  }

  Arguments in;
  Index size;
  VectorView<T> x;
  VectorView<T> y;
};

void require_host_numbers(std::initializer_list<std::pair<const char*, const void*>> numbers,
                          magma_queue_t queue) {
  for (const auto& [name, address] : numbers) {
    require_on_host(queue_of(queue).device(), name, address);
  }
}

// In long double, where no square of an entry overflows or underflows.
template <Scalar T>
void rotg(T* a, T* b, Real<T>* c, T* s, magma_queue_t queue) {
  require_host_numbers({{"a", a}, {"b", b}, {"c", c}, {"s", s}}, queue);
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<long double>, long double>;
  const Wide x = *a;
  const Wide y = *b;
  const long double length = std::hypot(std::abs(x), std::abs(y));
  // r takes the sign of the larger real number, and the phase of a complex a.
  const bool follows_x = ComplexScalar<T> ? x != Wide{0} : std::abs(x) > std::abs(y);
  const Wide leader = follows_x ? x : ComplexScalar<T> ? Wide{1} : y;
  const Wide r = y == Wide{0} ? x : leader / std::abs(leader) * length;
  *c = y == Wide{0} ? 1 : static_cast<Real<T>>(std::real(x / r));
  *s = y == Wide{0} ? T{0} : conjugate(static_cast<T>(y / r));
  *a = static_cast<T>(r);
  if constexpr (!ComplexScalar<T>) *b = follows_x || y == 0 ? *s : *c != 0 ? 1 / *c : 1;
}

// The rotation H has two entries of size 1, unless a weight must be brought back into range.
template <Scalar T>
void rotmg(T* d1, T* d2, T* x1, const T* y1, T* param, magma_queue_t queue) {
  require_host_numbers({{"weight1", d1}, {"weight2", d2}, {"x1", x1}, {"y1", y1}, {"param", param}},
                       queue);
  const long double x = *x1;
  const long double y = *y1;
  std::array<long double, 2> weights{*d1, *d2};
  std::array<long double, 4> h{};  // by columns
  long double rotated = 0;
  int flag = -1;
  const bool keeps_order = std::abs(weights[0] * x * x) > std::abs(weights[1] * y * y);
  if (weights[0] >= 0 && weights[1] * y == 0) {
    param[0] = -2;
    return;
  }
  if (weights[0] < 0 || (weights[1] < 0 && !keeps_order)) {
    weights = {};
  } else {
    const long double ratio = weights[0] * x / (weights[1] * y);
    flag = keeps_order ? 0 : 1;
    h = keeps_order ? decltype(h){1, -y / x, 1 / ratio, 1} : decltype(h){ratio, -1, 1, x / y};
    const long double determinant = h[0] * h[3] - h[1] * h[2];
    if (!keeps_order) std::swap(weights[0], weights[1]);
    for (long double& weight : weights) weight /= determinant;
    rotated = (keeps_order ? x : y) * determinant;
  }
  constexpr int kStepBits = 12;
  for (int row = 0; row < 2; ++row) {
    if (!std::isnormal(weights[row])) continue;
    const int bits =
        static_cast<int>(std::log2(std::abs(weights[row])) / (2 * kStepBits)) * kStepBits;
    if (bits != 0) flag = -1;
    weights[row] = std::ldexp(weights[row], -2 * bits);
    for (const int entry : {row, row + 2}) h[entry] = std::ldexp(h[entry], bits);
    if (row == 0) rotated = std::ldexp(rotated, bits);
  }
  param[0] = static_cast<T>(flag);
  std::ranges::transform(h, param + 1, [](long double entry) { return static_cast<T>(entry); });
  *d1 = static_cast<T>(weights[0]);
  *d2 = static_cast<T>(weights[1]);
  *x1 = static_cast<T>(rotated);
}

}  // namespace
}  // namespace tephra::api::rotations

using namespace tephra;
using namespace tephra::api;

// The sine is an S in C and a Sine inside.
#define TEPHRA_ROT(name, C, T, S, Sine)                                                      \
  void name(magma_int_t n, C* dx, magma_int_t incx, C* dy, magma_int_t incy, Real<T> c, S s, \
            magma_queue_t queue) {                                                           \
    guarded(__func__, [&] {                                                                  \
      rotations::RotatedPair(n, inside<T>(dx), incx, inside<T>(dy), incy)                    \
          .rot(c, inside<Sine>(s), queue);                                                   \
    });                                                                                      \
  }

#define TEPHRA_ROTATIONS(x, C, T)                                                          \
  TEPHRA_ROT(magma_##x##rot, C, T, C, T)                                                   \
  void magma_##x##rotg(C* a, C* b, Real<T>* c, C* s, magma_queue_t queue) {                \
    guarded(__func__,                                                                      \
            [&] { rotations::rotg(inside<T>(a), inside<T>(b), c, inside<T>(s), queue); }); \
  }

#define TEPHRA_MODIFIED_ROTATIONS(x, T)                                                           \
  void magma_##x##rotm(magma_int_t n, T* dx, magma_int_t incx, T* dy, magma_int_t incy,           \
                       const T* param, magma_queue_t queue) {                                     \
    guarded(__func__, [&] { rotations::RotatedPair(n, dx, incx, dy, incy).rotm(param, queue); }); \
  }                                                                                               \
  void magma_##x##rotmg(T* weight1, T* weight2, T* x1, const T* y1, T* param,                     \
                        magma_queue_t queue) {                                                    \
    guarded(__func__, [&] { rotations::rotmg(weight1, weight2, x1, y1, param, queue); });         \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_ROTATIONS)
TEPHRA_ROT(magma_csrot, magmaFloatComplex, std::complex<float>, float, float)
TEPHRA_ROT(magma_zdrot, magmaDoubleComplex, std::complex<double>, double, double)
TEPHRA_MODIFIED_ROTATIONS(s, float)
TEPHRA_MODIFIED_ROTATIONS(d, double)
}
