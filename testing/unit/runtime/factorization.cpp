#include "unit/runtime/factorization.hpp"

#include <array>
#include <cmath>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

constexpr Index kLayoutBlock = 8;

Blocking small_blocking(PanelKind panel) {
  return {.panel = panel, .tiers = {{{64, TestMatrix::kWidestPanel, 8}, {0, 16, 8}}}, .leaf = 4};
}

template <class T>
HostView<T> view_of(std::vector<T>& entries) {
  return {entries.data(), std::ssize(entries)};
}

auto lu(DeviceGroup& group, const Plan& plan, Results& results) {
  return make_lu<double>(group, plan, view_of(results.pivots));
}

auto lu_without_pivots(DeviceGroup& group, const Plan& plan, Results& /*results*/) {
  return make_lu<double>(group, plan, {});
}

auto qr(DeviceGroup& group, const Plan& plan, Results& results) {
  return make_qr(group, plan, view_of(results.tau));
}

auto qr_with_blocks(DeviceGroup& group, const Plan& plan, Results& results) {
  const QrBlocks<double> blocks{results.blocks, kLayoutBlock, true};
  return make_qr<double>(group, plan, view_of(results.tau), blocks);
}

auto cholesky(DeviceGroup& group, const Plan& plan, Results& /*results*/) {
  return make_cholesky<double>(group, plan);
}

constexpr std::array<Variant, 6> kAlgorithms{{
    {"lu", &kLuTuning, Part::all, true, lu},
    {"lu_without_pivots", &kLuTuning, Part::all, false, lu_without_pivots},
    {"qr", &kQrTuning, Part::all, true, qr},
    {"qr_with_blocks", &kQrTuning, Part::all, false, qr_with_blocks},
    {"cholesky_lower", &kCholeskyTuning, Part::lower, true, cholesky},
    {"cholesky_upper", &kCholeskyTuning, Part::upper, true, cholesky},
}};

}  // namespace

std::vector<double> Results::joined() const {
  std::vector<double> all = tau;
  all.insert(all.end(), pivots.begin(), pivots.end());
  return all;
}

Layout Variant::layout(Index rows, Index cols, Cyclic cyclic) const {
  if (form != Part::all) rows = cols = std::min(rows, cols);
  return {form, rows, cols, cyclic};
}

std::vector<Variant> all_variants() {
  std::vector<Variant> variants;
  for (const Variant& algorithm : kAlgorithms) {
    for (const PanelKind panel : {PanelKind::cpu, PanelKind::gpu}) {
      variants.emplace_back(algorithm).panel = panel;
    }
  }
  return variants;
}

std::vector<Variant> shared_variants() {
  std::vector<Variant> variants = all_variants();
  std::erase_if(variants, [](const Variant& variant) {
    // The other triangle, and the other CPU panels, are shared in the same way.
    const bool repeats =
        variant.form == Part::upper || (variant.panel == PanelKind::cpu && variant.make != lu);
    return !variant.can_be_shared || (is_quick_tier() && repeats);
  });
  return variants;
}

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << variant.name << (variant.panel == PanelKind::cpu ? "_cpu" : "_gpu");
}

Index run_variant(DeviceGroup& group, const Variant& variant, const Operand<double>& a,
                  Results& results) {
  const Plan plan{a.layout, small_blocking(variant.panel),
                  a.on_host() ? Space::host : Space::device};
  return variant.make(group, plan, results)->run_alone(group, a).info;
}

TestMatrix::TestMatrix(Device& device, Variant variant, Index rows, Index cols)
    : device_(device),
      variant_(variant),
      input_(device, rows, cols),
      matrix_(device, rows, cols),
      blocks_(device, kLayoutBlock, 2 * std::min(rows, cols) + round_up(cols, 32)) {
  // Symmetric and diagonally dominant, which suits every algorithm.
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      input_.view()(i, j) =
          i == j ? static_cast<double>(rows + cols) : std::sin(static_cast<double>(i * j + i + j));
    }
  }
}

void TestMatrix::upload() { device_.default_queue().copy(input_.view(), matrix_.view()); }

Index TestMatrix::run(ContextPool& pool) {
  const Layout layout = variant_.layout(matrix_.view().rows(), matrix_.view().cols());
  const Operand<double> a{layout, {matrix_.view().block(0, 0, layout.rows, layout.cols)}};
  Results results(layout.diagonal());
  results.blocks = blocks_.view().data();
  Index info = 0;
  DeviceGroup::run(std::array{&pool}, {},
                   [&](DeviceGroup& group) { info = run_variant(group, variant_, a, results); });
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
