// Every name that PyTorch, JAX, Magma.jl and scikit-cuda look up for their eigensolvers, SVD, LDL
// and pivoted QR. Most of them load the library at run time, so no linker would report a gap.
#include <dlfcn.h>

#include <sstream>
#include <string>

#include "client.hpp"

namespace {

// X is the precision's letter. SY and OR become he and un in complex.
constexpr const char* kNames[] = {
    // PyTorch
    "XSYtrf_gpu XSYevd_gpu Xgeev Xgesdd",
    // JAX
    "Xgeev Xgeqp3_gpu Xgeqp3_expert_gpu_work get_Xgeqp3_nb",
    // Magma.jl
    "Xgelqf Xgeqlf Xgebrd Xgeev Xgesvd Xgesdd XSYsv",
    // scikit-cuda
    "bool_const order_const norm_const dist_const sym_const pack_const trans_const uplo_const "
    "diag_const side_const vec_const range_const vect_const direct_const storev_const iXamin "
    "XORgqr XORmqr Xgehrd XORghr XORgqr_m XORmqr_m Xgehrd_m XORghr_m get_Xgehrd_nb "
    "XSYevd XSYevd_gpu XSYevd_m XSYevdx XSYevdx_m Xgeev Xgeev_m Xgesvd Xgesdd "
    "sasum dasum scasum dzasum"};

void require_export(std::string name, char precision) {
  const bool is_complex = precision == 'c' || precision == 'z';
  const auto spell = [&](const std::string& mark, const std::string& letters) {
    if (const auto at = name.find(mark); at != name.npos) name.replace(at, mark.size(), letters);
  };
  spell("X", {precision});
  spell("SY", is_complex ? "he" : "sy");
  spell("OR", is_complex ? "un" : "or");
  client::require(dlsym(RTLD_DEFAULT, name.c_str()) != nullptr, ("Finding " + name).c_str());
}

}  // namespace

int main() {
  for (const char precision : {'s', 'd', 'c', 'z'}) {
    for (const char* names : kNames) {
      std::istringstream words(names);
      for (std::string word; words >> word;) require_export("magma_" + word, precision);
    }
    require_export("magmablas_Xsymmetrize", precision);
  }
}
