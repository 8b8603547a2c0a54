// The plain twins of the kernels that reduce a matrix to a bidiagonal.
#include "kernels/bidiagonalization.hpp"

#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/eigen.hpp"
#include "lapack/lapack.hpp"
#include "lapack/singular_values.hpp"

namespace tephra::host {
namespace {

// An upper band while its bulges are chased. Column j is stored from row j - kAbove down to row
// j + kBand.
struct BulgedUpperBand {
  static constexpr int kAbove = 2 * kBand - 1;
  static constexpr int kHeight = 3 * kBand;
};

// Clears a line of the band but for its first entry, by a reflector that it returns in `v` and tau.
template <Scalar T>
T clear_line(Op op, HostView<T> line, HostView<T> v) {
  op == Op::none ? Lapack<T>::copy(Part::all, line, v) : Lapack<T>::transpose(op, line, v);
  const T tau = LapackEigen<T>::larfg(v);
  Lapack<T>::fill(Part::all, T{0}, std::exchange(v(0), T{1}), line);
  return tau;
}

// Each step clears a row from the right, and then the first column of the fill from the left.
template <Scalar T>
void chase_upper_band(HostView<T> band, BothSides<DeviceView<T>> tiles) {
  const int n = narrow(band.rows());
  std::array<T, kBand + 1> entries{};
  for (int sweep = 1; sweep < n; ++sweep) {
    for (int step = 0; sweep + step * kBand < n; ++step) {
      const Range lines = Range{0, n}.piece(sweep + step * kBand, kBand);
      const HostView<T> v(entries.data(), lines.size());
      const auto keep = [&](T tau, HostView<T> kept) {
        if (kept.empty()) return;
        const Index tile = ChaseTiles(n).tile(sweep / kBand, step);
        std::copy_n(v.data(), v.rows(), &kept(ChaseTiles::vector_at(sweep), tile));
        kept(ChaseTiles::tau_at(sweep), tile) = tau;
      };
      const Index row = lines.begin - (step == 0 ? 1 : kBand);
      const T taup = clear_line(Op::adjoint, band.block({row, row + 1}, lines), v);
      LapackEigen<T>::larf(Side::right, v, taup, band.block({row + 1, lines.end}, lines));
      keep(taup, in_host(tiles.p));

      const Range cols = Range{0, n}.piece(lines.begin + 1, BulgedUpperBand::kAbove);
      const T tauq = clear_line(Op::none, band.block(lines, {lines.begin, cols.begin}), v);
      if (!cols.empty())
        LapackEigen<T>::larf(Side::left, v, conjugate(tauq), band.block(lines, cols));
      keep(tauq, in_host(tiles.q));
    }
  }
}

template <Scalar T>
class HostBidiagonalization final : public BidiagonalizationKernels<T> {
 public:
  explicit HostBidiagonalization(HostQueue& queue)
      : BidiagonalizationKernels<T>(queue), queue_(queue) {}

  bool prefers_one_stage(Index /*order*/) const override { return true; }
  Index bidiagonalize_bytes(Index /*rows*/, Index /*cols*/, Index /*width*/) const override {
    return 0;
  }
  Index chase_bytes(Index /*order*/) const override { return 0; }

 private:
  using R = Real<T>;
  using Out = DeviceView<T>;

  void do_bidiagonalize(Out a, Index /*width*/, Bidiagonal<R> b, BothSides<Out> tau,
                        Bytes /*work*/) override {
    queue_.submit([=] {
      // OpenBLAS 0.3.21's cgemv reads one entry past a row, so it gets a copy with a spare column.
      std::vector<T> entries(a.rows() * (a.cols() + 1) + 1);
      const HostView<T> copy(entries.data(), a.rows(), a.cols(), a.rows());
      Lapack<T>::copy(Part::all, in_host(a), copy);
      lapack_gebrd<T>(copy, in_host(b.d), in_host(b.e), in_host(tau.q), in_host(tau.p));
      Lapack<T>::copy(Part::all, copy, in_host(a));
    });
  }

  void do_chase(Index width, DeviceView<const T> a, Bidiagonal<R> b, BothSides<Out> tiles,
                Bytes /*work*/) override {
    queue_.submit([=, a = in_host(a)] {
      const Index n = a.rows();
      std::vector<T> entries((n + 1) * BulgedUpperBand::kHeight);
      const HostView<T> band(entries.data() + BulgedUpperBand::kAbove, n, n,
                             BulgedUpperBand::kHeight - 1);
      for (Index j = 0; j < n; ++j) {
        for (Index i = std::max<Index>(j - width, 0); i <= j; ++i) band(i, j) = a(i, j);
      }
      chase_upper_band(band, tiles);
      for (Index i = 0; i < n; ++i) {
        in_host(b.d)(i) = std::real(band(i, i));
        in_host(b.e)(i) = std::real(band(i, i + 1));
      }
    });
  }

  void do_divide_rows(DeviceView<const R> divisors, Out a) override {
    queue_.submit([divisors = in_host(divisors), a = in_host(a)] {
      for (Index j = 0; j < a.cols(); ++j) {
        for (Index i = 0; i < a.rows(); ++i) a(i, j) /= divisors(i);
      }
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_bidiagonalization(HostQueue& queue) { provide<HostBidiagonalization>(queue); }

}  // namespace tephra::host
