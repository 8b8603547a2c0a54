"""What the programs say on machines that are set up wrongly.

Usage: start_up_test.py <build folder> [--gpu-or-skip] [unittest's arguments]
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
HELPERS = BUILD / "testing/system/setup"
CHECK = ("bin/magma_machine_display", "--check")
TESTER = ("testing/testing_dgetrf_gpu", "-n", "50")
UNUSABLE, WRONG_RESULT, NO_GPU, SKIPPED = 1, 3, 4, 77


def run(command: tuple[str, ...], **settings: str) -> subprocess.CompletedProcess[str]:
    # The address sanitizer would otherwise refuse to follow a preloaded library.
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return subprocess.run(
        [BUILD / command[0], *command[1:]],
        env={**os.environ, "ASAN_OPTIONS": options, **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )


MACHINE = run(CHECK[:1], MAGMA_DEVICES="host").stdout
HAS_CUDA = ", MAGMA_ENABLE_CUDA=ON" in MACHINE  # the remedy for its absence names the option too
HAS_DRIVER = HAS_CUDA and "driver none" not in MACHINE
CARDS = re.findall(r"^GPU +cuda:\d+, .*, (sm_\d+),", MACHINE, re.MULTILINE)

if "--gpu-or-skip" in sys.argv:
    sys.argv.remove("--gpu-or-skip")
    wanted = os.environ.get("MAGMA_DEVICES", "")
    if not wanted.startswith("cuda"):
        if wanted.startswith("host") or not CARDS:
            print("Skipped: there is no GPU, or MAGMA_DEVICES rules it out")
            sys.exit(SKIPPED)
        os.environ["MAGMA_DEVICES"] = "cuda"
ON_GPU = os.environ.setdefault("MAGMA_DEVICES", "host").startswith("cuda")
FIRST_CARD = (re.findall(r"\d+", os.environ["MAGMA_DEVICES"]) or ["0"])[0]
ONE_DEVICE = f"cuda:{FIRST_CARD}" if ON_GPU else "host"
TWO_DEVICES = f"cuda:{FIRST_CARD},{FIRST_CARD}" if ON_GPU else "host:2"


class Case(unittest.TestCase):
    def expect(self, command: tuple[str, ...], status: int, *patterns: str, **settings: str) -> str:
        ran = run(command, **settings)
        self.assertEqual(ran.returncode, status, ran.stdout)
        for pattern in patterns:
            self.assertRegex(ran.stdout, pattern)
        return ran.stdout

    def expect_verdict(self, status: int, verdict: str, remedy: str, **settings: str) -> str:
        ending = rf"\nVerdict +{verdict}.*\nRemedy +.*{remedy}.*\n\Z"
        return self.expect(CHECK, status, ending, **settings)

    def expect_no_gpu(self, cause: str, **settings: str) -> None:
        self.expect_verdict(NO_GPU, "NO GPU", cause, MAGMA_DEVICES="auto", **settings)
        notice = f"using the host back end, because .*{cause}"
        self.expect(TESTER, 0, notice, "no GPU is used", MAGMA_DEVICES="auto", **settings)
        refusal = rf"asks for a GPU, but .*{cause}.*\(error -105\)"
        self.expect(TESTER, 2, refusal, MAGMA_DEVICES="cuda", **settings)

    def expect_unusable(self, cause: str, **settings: str) -> None:
        self.expect_verdict(UNUSABLE, "UNUSABLE", cause, MAGMA_DEVICES="auto", **settings)
        self.expect(TESTER, 2, f"magma_init: .*{cause}", MAGMA_DEVICES="auto", **settings)


class Check(Case):
    def test_passes_each_device_and_says_of_what_kind(self) -> None:
        verdict = "OK: .* GPU" if ON_GPU else "OK on the host back end.*no GPU was checked"
        output = self.expect_verdict(0, verdict, "none", MAGMA_DEVICES=TWO_DEVICES)
        self.assertEqual(re.findall(r"Check +device (\d).*: ok\n", output), ["0", "1"])

    def test_names_the_device_with_a_wrong_result(self) -> None:
        settings = {"MAGMA_DEVICES": TWO_DEVICES, "LD_PRELOAD": str(HELPERS / "libidle_solver.so")}
        output = self.expect_verdict(WRONG_RESULT, "WRONG RESULT on device 1", "report", **settings)
        self.assertRegex(output, r"device 0.*: ok\n.*device 1.*: wrong\n")

    def test_tells_a_failed_call_from_a_failed_start(self) -> None:
        verdict = "UNUSABLE: device 0"
        self.expect_verdict(UNUSABLE, verdict, "MAGMA_DEVICE_MEMORY", MAGMA_DEVICE_MEMORY="1K")
        self.expect_verdict(
            UNUSABLE, "UNUSABLE: .* start", "use auto, cuda", MAGMA_DEVICES="abacus"
        )

    def test_finds_a_setting_that_only_later_calls_read(self) -> None:
        self.expect_verdict(UNUSABLE, "UNUSABLE: no host", "MAGMA_NUM_GPUS", MAGMA_NUM_GPUS="all")

    def test_refuses_other_arguments(self) -> None:
        self.expect((*CHECK, "--fast"), 2, "unknown argument --fast")
        self.expect((CHECK[0], "--help"), 0, "--check")

    def test_warns_of_generic_openblas_kernels(self) -> None:
        if "DYNAMIC_ARCH" not in MACHINE or " avx2 " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("needs AVX2, and an OpenBLAS that chooses its kernels as it starts")
        warning = r"Warning .*generic kernels \(Prescott\).* set OPENBLAS_CORETYPE=(\w+)"
        output = self.expect(CHECK, 0, warning, OPENBLAS_CORETYPE="Prescott")
        remedy = re.findall(warning, output)[0]
        cured = self.expect(CHECK, 0, f"kernel {remedy}", OPENBLAS_CORETYPE=remedy)
        self.assertNotIn("Warning", cured)


class RealMachines(Case):
    @unittest.skipIf(HAS_CUDA, "this build has CUDA")
    def test_build_without_cuda(self) -> None:
        self.expect_no_gpu("built without CUDA.*-DMAGMA_ENABLE_CUDA=ON")

    @unittest.skipUnless(HAS_CUDA and not HAS_DRIVER, "needs CUDA, and no driver")
    def test_no_driver(self) -> None:
        self.expect_no_gpu("no NVIDIA driver was found.*install the driver")

    @unittest.skipUnless((HELPERS / "stubs").exists(), "needs the toolkit's stub of the driver")
    def test_stub_driver(self) -> None:
        path = os.pathsep.join(filter(None, [str(HELPERS / "stubs"), os.getenv("LD_LIBRARY_PATH")]))
        expect = self.expect_unusable if Path("/dev/nvidiactl").exists() else self.expect_no_gpu
        expect("stub of libcuda.*out of LD_LIBRARY_PATH.*stubs/libcuda.so.1", LD_LIBRARY_PATH=path)

    @unittest.skipUnless(ON_GPU, "needs a GPU")
    def test_hidden_devices(self) -> None:
        self.expect_no_gpu('CUDA_VISIBLE_DEVICES="" leaves no GPU.*unset', CUDA_VISIBLE_DEVICES="")

    @unittest.skipUnless(ON_GPU and "sm_75" not in CARDS, "needs a GPU that is not sm_75")
    def test_library_for_another_architecture(self) -> None:
        card = f"({'|'.join(CARDS)})"
        cause = f"is {card}, and this library was built for sm_75; rebuild with GPU_TARGET={card}"
        self.expect_unusable(cause, LD_PRELOAD=str(HELPERS / "libforeign_magma.so"))

    def test_two_devices_are_refused_where_one_would_be_used(self) -> None:
        for tester in ("sgetrf_gpu", "zgels_gpu", "dgemm"):
            command = (f"testing/testing_{tester}", "--ngpu", "2")
            self.expect(command, 2, "does not apply.*one device", MAGMA_DEVICES=TWO_DEVICES)
        for tester in ("cpotrf_mgpu", "dgeqrf", "sgesv"):
            command = (f"testing/testing_{tester}", "--ngpu", "2")
            self.expect(command, 2, "2 devices, but there is only 1", MAGMA_DEVICES=ONE_DEVICE)


def pretend(function: str, error: int, *libraries: str) -> dict[str, str]:
    preload = ":".join(str(HELPERS / name) for name in ("libcuda_pretence.so", *libraries))
    return {"LD_PRELOAD": preload, "PRETEND_FAILING": function, "PRETEND_ERROR": str(error)}


@unittest.skipUnless(HAS_CUDA and not ON_GPU, "needs CUDA, and has no use for a GPU")
class MadeUpMachines(Case):
    VERSIONS = (
        r"runtime is CUDA \d+\.\d and the driver supports CUDA 11\.4 "
        r"\(loaded: (?=.*/libcudart\.so)(?=.*/libcublas\.so)"
    )

    def test_driver_older_than_the_runtime(self) -> None:
        cause = f"too old.*{self.VERSIONS}.*update the driver"
        self.expect_unusable(cause, **pretend("cudaGetDeviceCount", 35))

    def test_driver_of_another_kernel_module(self) -> None:
        cause = f"does not match .*803.*{self.VERSIONS}.*reboot"
        self.expect_unusable(cause, **pretend("cudaGetDeviceCount", 803))

    def test_hidden_devices(self) -> None:
        settings = {**pretend("cudaGetDeviceCount", 100), "CUDA_VISIBLE_DEVICES": ""}
        self.expect_no_gpu('CUDA_VISIBLE_DEVICES="" leaves no GPU.*unset', **settings)

    def test_library_for_another_architecture(self) -> None:
        settings = pretend("cudaFuncGetAttributes", 209, "libforeign_magma.so")
        self.expect_unusable("is sm_86, .* built for sm_75; .* GPU_TARGET=sm_86", **settings)

    def test_full_card(self) -> None:
        self.expect_unusable(r"too little free memory.*error -113", **pretend("cudaInitDevice", 2))

    def test_busy_card(self) -> None:
        self.expect_unusable("is busy.*MAGMA_DEVICES", **pretend("cudaInitDevice", 46))


if __name__ == "__main__":
    unittest.main()
