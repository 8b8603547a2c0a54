// The plain twins of the kernels for band matrices.
#include "kernels/band.hpp"
#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "lapack/eigen.hpp"

namespace tephra::host {
namespace {

// A band with room for its bulges. Both triangles are kept, so that any block of it is a view.
template <Scalar T>
class BulgedBand {
 public:
  BulgedBand(Uplo uplo, Index width, HostView<const T> a)
      : entries_(a.rows() * (2 * kReach + 1)),
        band_(entries_.data() + kReach, a.rows(), a.rows(), 2 * kReach) {
    for (Index j = 0; j < a.rows(); ++j) {
      for (Index i = j; i < std::min(j + width + 1, a.rows()); ++i) {
        band_(i, j) = uplo == Uplo::lower ? a(i, j) : conjugate(a(j, i));
        band_(j, i) = conjugate(band_(i, j));
      }
    }
  }

  Real<T> entry(Index row, Index col) const { return std::real(band_(row, col)); }

  // Clears a column in all of `rows` but the first, from both sides. Returns the reflector's tau.
  T reduce(Index col, Range rows, HostView<T> v) {
    std::copy_n(&band_(rows.begin, col), rows.size(), v.data());
    const T tau = LapackEigen<T>::larfg(v);
    const T beta = std::exchange(v(0), T{1});
    const Range reach = Range{col + 1, rows.end + kBand}.common({0, band_.rows()});
    LapackEigen<T>::larf(Side::left, v, conjugate(tau), band_.block(rows, reach));
    LapackEigen<T>::larf(Side::right, v, tau, band_.block(reach, rows));
    for (Index i = rows.begin; i < rows.end; ++i) {
      band_(i, col) = band_(col, i) = i == rows.begin ? beta : T{0};
    }
    return tau;
  }

 private:
  static constexpr Index kReach = Index{2} * kBand;

  std::vector<T> entries_;
  HostView<T> band_;
};

template <Scalar T>
class HostBand final : public BandKernels<T> {
 public:
  explicit HostBand(HostQueue& queue) : BandKernels<T>(queue), queue_(queue) {}

  Index chase_bytes(Index /*order*/) const override { return 0; }
  Index apply_chase_bytes(Index /*order*/, Index /*cols*/) const override { return 0; }

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  void do_reverse_upper(Out a) override {
    queue_.submit([a = in_host(a), last = a.rows() - 1] {
      for (Index j = 0; j < last; ++j) {
        for (Index i = 0; i <= j && i + j < last; ++i) std::swap(a(i, j), a(last - j, last - i));
      }
    });
  }

  void do_hermitian_product(Uplo uplo, In a, In v, In x, In c, Out y) override {
    queue_.submit([=] {
      LapackEigen<T>::hemm(uplo, in_host(a), in_host(v), in_host(y));
      if (x.empty()) return;
      Lapack<T>::gemm(Op::none, Op::none, T{1}, in_host(x), in_host(c), T{1}, in_host(y));
    });
  }

  void do_hermitian_update(Uplo uplo, In x, In y, Out c) override {
    queue_.submit([uplo, x = in_host(x), y = in_host(y), c = in_host(c)] {
      const Range head{0, std::min(c.rows(), c.cols())};
      const Range tail{head.end, x.rows()};
      LapackEigen<T>::her2k(uplo, T{-0.5}, x.rows(head), y.rows(head), c.block(head, head));
      const auto [rows, cols] = uplo == Uplo::lower ? std::pair(tail, head) : std::pair(head, tail);
      Lapack<T>::gemm(Op::none, Op::adjoint, T{-1}, x.rows(rows), y.rows(cols), T{1},
                      c.block(rows, cols));
    });
  }

  void do_chase(Uplo uplo, Index width, In a, Tridiagonals<Real<T>> t, Out tiles,
                Bytes /*work*/) override {
    queue_.submit([=, tiles = in_host(tiles)] {
      const int n = narrow(a.rows());
      BulgedBand<T> band(uplo, width, in_host(a));
      std::array<T, kBand> v{};
      for (int sweep = 1; sweep < n; ++sweep) {
        for (int step = 0; sweep + step * kBand < n; ++step) {
          const Range rows = Range{0, n}.piece(sweep + step * kBand, kBand);
          const Index col = rows.begin - (step == 0 ? 1 : kBand);
          const T tau = band.reduce(col, rows, {v.data(), rows.size()});
          if (tiles.empty()) continue;
          const Index tile = ChaseTiles(n).tile(sweep / kBand, step);
          std::copy_n(v.data(), rows.size(), &tiles(ChaseTiles::vector_at(sweep), tile));
          tiles(ChaseTiles::tau_at(sweep), tile) = tau;
        }
      }
      for (Index i = 0; i < n; ++i) {
        in_host(t.d)(i) = band.entry(i, i);
        in_host(t.e)(i) = i + 1 < n ? band.entry(i + 1, i) : 0;
      }
    });
  }

  void do_apply_chase(Out tiles, Out z, Bytes /*work*/) override {
    queue_.submit([tiles = in_host(tiles), z = in_host(z)] {
      const int n = narrow(z.rows());
      for (int sweep = n - 1; sweep > 0; --sweep) {
        for (int step = 0; sweep + step * kBand < n; ++step) {
          const Range rows = Range{0, n}.piece(sweep + step * kBand, kBand);
          const Index tile = ChaseTiles(n).tile(sweep / kBand, step);
          LapackEigen<T>::larf(Side::left,
                               {&tiles(ChaseTiles::vector_at(sweep), tile), rows.size()},
                               tiles(ChaseTiles::tau_at(sweep), tile), z.rows(rows));
        }
      }
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_band(HostQueue& queue) { provide<HostBand>(queue); }

}  // namespace tephra::host
