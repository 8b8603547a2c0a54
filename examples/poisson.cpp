// Solves Poisson's equation -laplace(u) = 1 on the unit square, with u = 0 on its edge.
#include <cstdio>
#include <magma/sparse.hpp>
#include <vector>

int main() try {
  const magma::Index side = 31;  // inner points along an edge
  const magma::Index n = side * side;
  const double h = 1.0 / (side + 1);

  std::vector<magma::Triplet<double>> entries;
  for (magma::Index i = 0; i < n; ++i) {
    entries.push_back({i, i, 4});
    if (i % side > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
    if (i >= side) entries.insert(entries.end(), {{i, i - side, -1}, {i - side, i, -1}});
  }
  const magma::DeviceSparseMatrix<double> a(n, n, entries);

  magma::DeviceVector<double> b(n);
  magma::fill(b, h * h);
  magma::HostVector<double> u(n);  // the first guess is zero
  magma::cg(a, b, u, {}, magma::Preconditioner(a, Magma_ICC));
  std::printf("u at the centre: %.4f\n", u[n / 2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
