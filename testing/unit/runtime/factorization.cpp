#include "unit/runtime/factorization.hpp"

#include <array>
#include <cmath>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

constexpr std::array kDriverNames = {
    "lu", "lu_without_pivots", "qr", "qr_with_blocks", "cholesky_lower", "cholesky_upper"};
constexpr Index kLayoutBlock = 8;

Blocking small_blocking(PanelKind panel) {
  return {.panel = panel, .tiers = {{{64, TestMatrix::kWidestPanel, 8}, {0, 16, 8}}}, .leaf = 4};
}

}  // namespace

std::vector<Variant> all_variants() {
  std::vector<Variant> variants;
  for (std::size_t driver = 0; driver < kDriverNames.size(); ++driver) {
    for (const PanelKind panel : {PanelKind::cpu, PanelKind::gpu}) {
      variants.push_back({static_cast<Driver>(driver), panel});
    }
  }
  return variants;
}

std::vector<Variant> shared_variants() {
  std::vector<Variant> variants = all_variants();
  std::erase_if(variants, [](const Variant& variant) {
    // The other triangle, and the other CPU panels, are shared in the same way.
    const bool repeats = variant.driver == Driver::cholesky_upper ||
                         (variant.panel == PanelKind::cpu && variant.driver != Driver::lu);
    if (is_quick_tier() && repeats) return true;
    return variant.driver == Driver::qr_with_blocks || variant.driver == Driver::lu_without_pivots;
  });
  return variants;
}

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << kDriverNames.at(static_cast<std::size_t>(variant.driver))
             << (variant.panel == PanelKind::cpu ? "_cpu" : "_gpu");
}

Layout layout_for(Driver driver, Index rows, Index cols, Cyclic cyclic) {
  const Index order = std::min(rows, cols);
  if (driver == Driver::cholesky_lower) return {Part::lower, order, order, cyclic};
  if (driver == Driver::cholesky_upper) return {Part::upper, order, order, cyclic};
  return {Part::all, rows, cols, cyclic};
}

const Tuning& tuning_of(Driver driver) {
  if (driver == Driver::lu || driver == Driver::lu_without_pivots) return kLuTuning;
  return driver == Driver::qr || driver == Driver::qr_with_blocks ? kQrTuning : kCholeskyTuning;
}

std::unique_ptr<Factorization<double>> make_driver(Driver driver, DeviceGroup& group,
                                                   const Plan& plan, HostView<int> pivots,
                                                   HostView<double> tau, double* blocks) {
  if (driver == Driver::lu) return make_lu<double>(group, plan, pivots);
  if (driver == Driver::lu_without_pivots) return make_lu<double>(group, plan, {});
  if (driver == Driver::qr) return make_qr(group, plan, tau);
  if (driver != Driver::qr_with_blocks) return make_cholesky<double>(group, plan);
  return make_qr<double>(group, plan, tau, QrBlocks<double>{blocks, kLayoutBlock, true});
}

Index run_driver(DeviceGroup& group, Variant variant, const Operand<double>& a,
                 std::vector<double>& vector, double* blocks) {
  const Plan plan{a.layout, small_blocking(variant.panel),
                  a.on_host() ? Space::host : Space::device};
  const bool is_qr = variant.driver == Driver::qr || variant.driver == Driver::qr_with_blocks;
  std::vector<double> tau(is_qr ? a.layout.diagonal() : 0);
  std::vector<int> pivots(variant.driver == Driver::lu ? a.layout.diagonal() : 0);
  const auto factorization =
      make_driver(variant.driver, group, plan, {pivots.data(), std::ssize(pivots)},
                  {tau.data(), std::ssize(tau)}, blocks);
  const Index info = factorization->run_alone(group, a).info;
  vector.insert(vector.end(), pivots.begin(), pivots.end());
  vector.insert(vector.end(), tau.begin(), tau.end());
  return info;
}

TestMatrix::TestMatrix(Device& device, Variant variant, Index rows, Index cols)
    : device_(device),
      variant_(variant),
      input_(device, rows, cols),
      matrix_(device, rows, cols),
      blocks_(device, kLayoutBlock, 2 * std::min(rows, cols) + round_up(cols, 32)) {
  // Symmetric and diagonally dominant, which suits every driver.
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      input_.view()(i, j) =
          i == j ? static_cast<double>(rows + cols) : std::sin(static_cast<double>(i * j + i + j));
    }
  }
}

void TestMatrix::upload() { device_.default_queue().copy(input_.view(), matrix_.view()); }

Index TestMatrix::run(ContextPool& pool) {
  const Layout layout = layout_for(variant_.driver, matrix_.view().rows(), matrix_.view().cols());
  const Operand<double> a{layout, {matrix_.view().block(0, 0, layout.rows, layout.cols)}};
  std::vector<double> unused;
  Index info = 0;
  DeviceGroup::run(std::array{&pool}, {}, [&](DeviceGroup& group) {
    info = run_driver(group, variant_, a, unused, blocks_.view().data());
  });
  return info;
}

std::vector<double> TestMatrix::download() {
  const DeviceView<double> a = matrix_.view();
  std::vector<double> entries(a.rows() * a.cols());
  device_.default_queue().copy(a, HostView<double>(entries.data(), a.rows(), a.cols(), a.rows()));
  device_.default_queue().sync();
  return entries;
}

}  // namespace tephra::test
