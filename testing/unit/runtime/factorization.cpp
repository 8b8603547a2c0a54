#include "unit/runtime/factorization.hpp"

#include <array>
#include <cmath>

#include "factor/factor.hpp"

namespace tephra::test {
namespace {

constexpr std::array kDriverNames = {
    "lu", "lu_without_pivots", "qr", "qr_with_blocks", "cholesky_lower", "cholesky_upper"};
constexpr Index kLayoutBlock = 8;

Blocking small_blocking(PanelKind panel) {
  return {.panel = panel, .tiers = {{{64, Factorization::kWidestPanel, 8}, {0, 16, 8}}}, .leaf = 4};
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

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << kDriverNames.at(static_cast<std::size_t>(variant.driver))
             << (variant.panel == PanelKind::cpu ? "_cpu" : "_gpu");
}

Factorization::Factorization(Device& device, Variant variant, Index rows, Index cols)
    : device_(device),
      variant_(variant),
      input_(device, rows, cols),
      matrix_(device, rows, cols),
      blocks_(device, kLayoutBlock, 2 * std::min(rows, cols) + round_up(cols, 32)),
      tau_(std::min(rows, cols)) {
  // Symmetric and diagonally dominant, which suits every driver.
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      input_.view()(i, j) =
          i == j ? static_cast<double>(rows + cols) : std::sin(static_cast<double>(i * j + i + j));
    }
  }
}

void Factorization::upload() { device_.default_queue().copy(input_.view(), matrix_.view()); }

Index Factorization::run(ContextPool& pool) {
  Index info = 0;
  pool.run([&](Context& context) { info = run(context); });
  return info;
}

Index Factorization::run(Context& context) {
  const Blocking blocking = small_blocking(variant_.panel);
  const DeviceView<double> a = matrix_.view();
  const Index diagonal = std::ssize(tau_);
  const auto square = a.block(0, 0, diagonal, diagonal);
  std::optional<QrBlocks<double>> blocks;
  switch (variant_.driver) {
    case Driver::lu:
      return factor_lu(context, blocking, Pivoting::partial, a).info;
    case Driver::lu_without_pivots:
      return factor_lu(context, blocking, Pivoting::none, a).info;
    case Driver::cholesky_lower:
      return factor_cholesky(context, blocking, Uplo::lower, square);
    case Driver::cholesky_upper:
      return factor_cholesky(context, blocking, Uplo::upper, square);
    case Driver::qr_with_blocks:
      blocks = {blocks_.view().data(), kLayoutBlock, true};
      break;
    case Driver::qr:
      break;
  }
  factor_qr(context, blocking, a, {tau_.data(), diagonal}, blocks);
  return 0;
}

std::vector<double> Factorization::download() {
  const DeviceView<double> a = matrix_.view();
  std::vector<double> entries(a.rows() * a.cols());
  device_.default_queue().copy(a, HostView<double>(entries.data(), a.rows(), a.cols(), a.rows()));
  device_.default_queue().sync();
  return entries;
}

}  // namespace tephra::test
