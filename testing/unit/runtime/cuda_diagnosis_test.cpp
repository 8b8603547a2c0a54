// Each way in which CUDA fails to start has its own cause and remedy.
#include <gtest/gtest.h>

#include "backend/cuda/diagnosis.hpp"

namespace tephra::cuda {
namespace {

using enum Survey::Outcome;

Symptoms symptoms_of(cudaError_t result, int driver_version) {
  Symptoms symptoms;
  symptoms.result = result;
  symptoms.driver_version = driver_version;
  symptoms.runtime_version = 13000;
  symptoms.libraries = "/opt/cuda/libcudart.so.13";
  return symptoms;
}

void expect_mentions(const std::string& text, std::initializer_list<const char*> phrases) {
  for (const char* phrase : phrases) EXPECT_PRED_FORMAT2(testing::IsSubstring, phrase, text);
}

void expect_diagnosis(const Symptoms& symptoms, Survey::Outcome outcome,
                      std::initializer_list<const char*> phrases) {
  const Diagnosis diagnosis = explain_no_cards(symptoms);
  EXPECT_EQ(diagnosis.outcome, outcome) << diagnosis.reason;
  expect_mentions(diagnosis.reason, phrases);
}

TEST(CudaDiagnosis, TellsAMissingDriverFromAnOldOne) {
  expect_diagnosis(symptoms_of(cudaErrorInsufficientDriver, 0), absent,
                   {"no NVIDIA driver", "install"});
  expect_diagnosis(symptoms_of(cudaErrorInsufficientDriver, 12040), broken,
                   {"CUDA 13.0", "CUDA 12.4", "/opt/cuda/libcudart.so.13", "update the driver"});
}

TEST(CudaDiagnosis, AMismatchedDriverGivesBothVersions) {
  expect_diagnosis(symptoms_of(cudaErrorSystemDriverMismatch, 12080), broken,
                   {"CUDA 13.0", "CUDA 12.8", "/opt/cuda/libcudart.so.13", "reboot"});
}

TEST(CudaDiagnosis, TheStubIsAnErrorOnlyBesideARealDriver) {
  Symptoms symptoms = symptoms_of(cudaErrorStubLibrary, 0);
  expect_diagnosis(symptoms, absent, {"stub", "LD_LIBRARY_PATH"});
  symptoms.has_kernel_driver = true;
  expect_diagnosis(symptoms, broken, {"stub", "LD_LIBRARY_PATH"});
}

TEST(CudaDiagnosis, TellsHiddenDevicesFromMissingOnes) {
  Symptoms symptoms = symptoms_of(cudaErrorNoDevice, 13000);
  expect_diagnosis(symptoms, absent, {"finds no GPU", "nvidia-smi"});
  symptoms.visible_devices = "";
  expect_diagnosis(symptoms, absent, {"CUDA_VISIBLE_DEVICES=\"\"", "unset"});
}

TEST(CudaDiagnosis, AWrongArchitectureNamesTheSettingThatFixesIt) {
  const DeviceProperties card{.backend = Backend::cuda, .name = "Card", .architecture = 860};
  const Error error =
      explain_unusable_card(card, symptoms_of(cudaErrorNoKernelImageForDevice, 13000));
  EXPECT_EQ(error.status(), Status::not_supported);
  expect_mentions(error.what(), {"Card (cuda:0) is sm_86", "built for", "GPU_TARGET=sm_86"});
}

TEST(CudaDiagnosis, TheSurveyOfThisMachineHasCardsOrAReason) {
  const Survey result = survey();
  EXPECT_EQ(result.cards.empty(), result.outcome != found);
  EXPECT_EQ(result.reason.empty(), result.outcome == found);
  EXPECT_GE(result.runtime_version, 12000);
  EXPECT_GE(result.blas_version, 120000);
}

}  // namespace
}  // namespace tephra::cuda
