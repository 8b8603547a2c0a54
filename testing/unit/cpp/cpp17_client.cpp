// A program in C++17, for the C++ compiler and for nvcc, whose objects outlive main.
#include <magma_operators.h>

#include <iostream>
#include <magma/magma.hpp>
#include <optional>

namespace {

using Complex = std::complex<double>;

// The first is constructed before the library starts, and so is destroyed after CUDA has unloaded.
std::optional<magma::Lu<Complex>> factors;
const magma::Queue queue = magma::Queue::create();
const magma::DeviceMatrix<Complex> A{{4, {1, 1}}, {{1, -1}, 3}};

bool recovers(const magma::HostVector<Complex>& x, const magma::DeviceVector<Complex>& found) {
  auto error = magma::to_host(found, queue);
  magma::print(std::cout, error);
  const magma::HostMatrix<Complex> identity{{1, 0}, {0, 1}};
  magma::multiply(-1, identity, x, 1, error, queue);
  return std::abs(magma::dot(error, error, queue)) < 1e-24 &&
         magma::norm(2 * found - x * 2) < 1e-12;
}

}  // namespace

int main() try {
  const magma::HostVector<Complex> x{{1, 2}, {3, -4}};
  const auto b = magma::product(magma::adjoint(A), magma::to_device(x), queue);
  factors = magma::lu(A, queue);
  const bool right = recovers(x, factors->solve(b, queue)) &&
                     recovers(x, magma::cholesky(A).solve(b)) &&
                     recovers(x, magma::qr(A).solve(b)) && recovers(x, factors->inverse() * b) &&
                     std::abs(factors->log_determinant() - std::log(10.0)) < 1e-12 &&
                     std::abs(magma::eigh(A).values[0] - 2) < 1e-12 &&
                     std::abs(magma::eigvalsh(A, A)[1] - 1) < 1e-12;
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#ifdef __CUDACC__
// Compiling this shows that kernels can use the arithmetic of the C headers.
__global__ void scalar_arithmetic(magmaDoubleComplex* z, magmaFloatComplex* c, magma_int_t n) {
  z[magma_ceildiv(n, 2)] = MAGMA_Z_DIV(MAGMA_Z_MUL(z[0], MAGMA_Z_HALF), z[1] / z[2]);
  c[magma_roundup(n, 2)] = MAGMA_C_ABS(c[0]) < MAGMA_S_INF ? MAGMA_C_CONJ(c[0]) : MAGMA_C_NAN;
}
#endif
