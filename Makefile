# A front end to CMake. Settings come from make.inc or the command line: see docs/install.md.

-include make.inc

BUILD ?= build
SOURCE := .
JOBS ?= $(shell nproc)
DEMO_SIZE ?= 2048
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= matrix_market settings stand_in
RESULT ?= $(shell date +%Y-%m-%d-%H%M)

is_on = $(filter-out OFF off 0 NO no FALSE false,$1)
ilp64 = $(call is_on,$(MAGMA_ILP64))
python = $(call is_on,$(MAGMA_BUILD_PYTHON))

# A package is not needed where the command after its colon exists.
PACKAGES ?= g++:g++ cmake:cmake ninja-build:ninja pkg-config:pkg-config git:git \
  $(if $(OPENBLASDIR),,libopenblas-dev) liblapacke-dev nlohmann-json3-dev libcli11-dev \
  libgtest-dev libbenchmark-dev $(if $(python),python3-dev) \
  $(if $(ilp64),$(if $(OPENBLASDIR),,libopenblas64-dev) liblapacke64-dev)

mpi := libopenmpi-dev libscalapack-openmpi-dev

options := GPU_TARGET MAGMA_ENABLE_CUDA MAGMA_ILP64 MAGMA_BUILD_TESTERS MAGMA_BUILD_TESTS \
  MAGMA_BUILD_BENCHMARKS MAGMA_BUILD_PYTHON MAGMA_SCALAPACK MAGMA_WERROR MAGMA_SANITIZE \
  MAGMA_TEST_FLAGS MAGMA_UNITY_TESTS MAGMA_UNITY_KERNELS MAGMA_PRECOMPILE CMAKE_BUILD_TYPE \
  CMAKE_UNITY_BUILD

# $(call forward,<make variable>,<CMake variable>[,<suffix>]) is empty unless the user set it.
forward = $(if $($1),-D$2='$(strip $($1))$3')
settings = $(foreach option,$(options),$(call forward,$(option),$(option))) \
  $(call forward,prefix,CMAKE_INSTALL_PREFIX) $(call forward,OPENBLASDIR,CMAKE_PREFIX_PATH) \
  $(call forward,CUDADIR,CMAKE_CUDA_COMPILER,/bin/nvcc) \
  $(call forward,CFLAGS,CMAKE_C_FLAGS) $(call forward,CXXFLAGS,CMAKE_CXX_FLAGS) \
  $(call forward,NVCCFLAGS,CMAKE_CUDA_FLAGS) \
  $(if $(python),-DPython_EXECUTABLE=$(abspath $(venv))/bin/python) $(CMAKE_FLAGS)

# CMake reads these when it creates a build folder.
export CC CXX
export CMAKE_GENERATOR ?= Ninja
compile = cmake --build $(BUILD) --parallel $(JOBS)
ctest = ctest --parallel $(JOBS) --output-on-failure --no-tests=error
demos := testing_dgetrf_gpu testing_dgeqrf_gpu testing_dpotrf_gpu
venv = $(BUILD)/venv

bench_groups = $(addprefix bench-,batched eigen svd geev ldl mixed varying)
.PHONY: all configure lib demo check check-quick check-threads fuzz install package bench \
  $(bench_groups) scaling report check-report lint clean
.NOTPARALLEL:

all: configure
	$(compile)

configure: $(if $(python),$(venv)/ready)
	@tools/install-packages $(PACKAGES)
	cmake -S $(SOURCE) -B $(BUILD) $(strip $(settings))

lib: configure
	$(compile) --target magma magma_static

demo: configure
	$(compile) --target testers
	@for demo in $(demos); do echo; $(BUILD)/testing/$$demo -n $(DEMO_SIZE) || exit; done

check: PACKAGES += python3 liblapack-test python3-numpy python3-scipy $(mpi) scalapack-mpi-test
check: all
	$(ctest) --test-dir $(BUILD)

check-quick: PACKAGES += python3
check-quick: all
	TEPHRA_QUICK=1 $(ctest) --test-dir $(BUILD) --label-exclude long

# These two need builds of their own, beside the main one.
host_build = MAGMA_ENABLE_CUDA=OFF MAGMA_BUILD_TESTS=ON MAGMA_BUILD_BENCHMARKS=OFF

# Tephra is built inside a user's project here, so that one build checks that too. Older runtimes
# of the thread sanitizer cannot start in a widely randomised address space.
check-threads:
	$(MAKE) configure BUILD=$(BUILD)-threads SOURCE=testing/system/install/parent $(host_build) \
	  MAGMA_SANITIZE=thread CFLAGS='$(CFLAGS) -fsanitize=thread' \
	  CMAKE_FLAGS='$(CMAKE_FLAGS) -DFETCHCONTENT_SOURCE_DIR_TEPHRA=$(CURDIR)'
	cmake --build $(BUILD)-threads --parallel $(JOBS) --target thread_tests with_magma with_magma_static
	TEPHRA_QUICK=1 setarch -R $(ctest) --test-dir $(BUILD)-threads --label-regex threads

# The limits fail a small input that takes much time or memory.
fuzz:
	@tools/install-packages clang-22 libclang-rt-22-dev
	$(MAKE) configure BUILD=$(BUILD)-fuzz $(host_build) MAGMA_SANITIZE=OFF CC=clang-22 CXX=clang++-22
	cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzz
	cd $(BUILD)-fuzz && for target in $(FUZZ_TARGETS); do \
	  mkdir -p corpus/$$target && bin/fuzz --target=$$target -max_total_time=$(FUZZ_SECONDS) \
	    -timeout=10 -malloc_limit_mb=32 -print_final_stats=1 corpus/$$target || exit; \
	done

install: all
	cmake --install $(BUILD)

package: all
	cd $(BUILD) && cpack

bench: trials = -^(batched|eigen|svd|geev|ldl|mixed|varying)/
$(bench_groups): trials = ^$(@:bench-%=%)/
bench $(bench_groups): configure
	$(compile) --target bench_factor
	@mkdir -p benchmarks/results
	$(BUILD)/benchmarks/bench_factor '--benchmark_filter=$(trials)' \
	  --benchmark_out=benchmarks/results/$(RESULT)$(@:bench%=%).json $(BENCH_FLAGS)

scaling: configure $(venv)/ready
	$(compile) --target benchmark_scaling
	@mkdir -p benchmarks/results
	$(BUILD)/benchmarks/benchmark_scaling $(SCALING_FLAGS) --python $(venv)/bin/python \
	  --json benchmarks/results/$(RESULT)-scaling.json --plot $(BUILD)/scaling.png

report: $(venv)/ready
	$(venv)/bin/python -m benchmarks.report

check-report: $(venv)/ready
	$(venv)/bin/python -m unittest benchmarks.report.test_report

lint: PACKAGES += $(mpi)
lint: MAGMA_BUILD_PYTHON ?= ON
lint: MAGMA_UNITY_KERNELS ?= ON
lint: $(venv)/ready configure
	@tools/install-packages clang-22 clang-format-14 clang-tidy-22
	PATH="$(abspath $(venv))/bin:$$PATH" tools/lint $(BUILD)

clean:
	cmake --build $(BUILD) --target clean

$(venv)/ready: tools/requirements.txt
	@python3 -c 'import ensurepip' 2>/dev/null || tools/install-packages python3-venv
	python3 -m venv $(venv)
	$(venv)/bin/pip install --quiet --no-compile --requirement $<
	touch $@
