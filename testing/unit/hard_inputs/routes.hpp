// The ways in which the C interface can factor or solve one problem, behind one set of calls.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <vector>

#include "core/options.hpp"
#include "support/matrix.hpp"

namespace tephra::hard_inputs {

using support::Matrix;

enum class Form {
  host,
  host_on_two_devices,
  device,
  dealt,              // the _mgpu routines, on two devices
  batched,            // the problem is the second of three members
  device_with_r,      // geqrf3_gpu, whose dT holds the diagonal blocks of R
  device_with_inv_r,  // geqrf_gpu, whose dT holds their inverses
};

struct Route {
  Form form;
  const char* panel;  // MAGMA_PANEL
  const char* nb;     // MAGMA_NB
};

std::ostream& operator<<(std::ostream& out, const Route& route);

// Each form with both kinds of panel, and with the tuned block size and a small one.
std::vector<Route> routes(std::initializer_list<Form> forms = {
                              Form::host, Form::host_on_two_devices, Form::device, Form::batched});

bool on_gpu();

// Restarts the library, for a scope, with one of the settings that it reads only at the start.
class RestartWith {
 public:
  RestartWith(const char* name, const std::string& value);
  RestartWith(const RestartWith&) = delete;
  RestartWith& operator=(const RestartWith&) = delete;
  ~RestartWith();
};

// The cases for every back end, and on a GPU also those that reach its other kernels.
template <class Case>
std::vector<Case> cases(std::vector<Case> everywhere, const std::vector<Case>& gpu_only) {
  if (on_gpu()) everywhere.insert(everywhere.end(), gpu_only.begin(), gpu_only.end());
  return everywhere;
}

template <Scalar T>
struct Result {
  Index info = 0;
  Matrix<T> a;  // the factors
  Matrix<T> b;  // the solution, or after geqrf dT as a matrix of nb rows
  Matrix<T> tau;
  std::vector<int> pivots;
};

template <Scalar T>
struct Calls {
  using In = HostView<const T>;

  // In LAPACK's form, except with device_with_inv_r.
  static Result<T> geqrf(const Route& route, In a);
  // By gels, or by geqrf and geqrs in the forms that have no gels.
  static Result<T> least_squares(const Route& route, In a, In b);

  static Result<T> gesv(const Route& route, In a, In b);
  static Result<T> gesv_nopiv_gpu(const Route& route, In a, In b);
  static Result<T> getrs(const Route& route, Op op, const Result<T>& lu, In b);
  static Result<T> potrf(const Route& route, Uplo uplo, In a);
  static Result<T> posv(const Route& route, Uplo uplo, In a, In b);
};

template <class T>
class InEachPrecision : public testing::Test {};

using Precisions = testing::Types<float, double, std::complex<float>, std::complex<double>>;

struct PrecisionNames {
  template <class T>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming)
    return {precision_letter<T>};
  }
};

}  // namespace tephra::hard_inputs

#define TEPHRA_HARD_INPUTS_SUITE(Suite) \
  template <class T>                    \
  using Suite = InEachPrecision<T>;     \
  TYPED_TEST_SUITE(Suite, Precisions, PrecisionNames)
