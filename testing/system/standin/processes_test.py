"""How libmagma_lapack.so gets into a process, and what it does there when things go wrong."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from stand_in import (
    MIXED_STEMS,
    STEMS,
    TOTAL,
    Counts,
    other_messages,
    read_statistics,
    routine_name,
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--library", type=Path, required=True, help="libmagma_lapack.so")
parser.add_argument("--clients", type=Path, required=True, help="the folder of standin_plain")
options, unittest_arguments = parser.parse_known_args()
LIBRARY: Path = options.library.absolute()
CLIENTS: Path = options.clients.absolute()

DEFAULTS = {
    "LD_PRELOAD": str(LIBRARY),
    "MAGMA_DEVICES": os.environ.get("MAGMA_DEVICES", "host"),
    "MAGMA_LAPACK_MIN_N": "20",
    "MAGMA_LAPACK_STATS": "1",
    "MAGMA_NB": "8",
}
NAMINGS = "{}_", "scipy_{}_", "scipy_{}_64_"
SLOW_MOCK = {"MOCK_SLOW": "1", "MOCK_INFO": "-116"}


def plain(*steps: object) -> list[str]:
    return [str(CLIENTS / "standin_plain"), *map(str, steps)]


def python(*statements: str) -> list[str]:
    return [sys.executable, "-c", "\n".join(["import ctypes, mmap, os", *statements])]


def module(name: str) -> str:
    """Opened with RTLD_LOCAL, as Python's modules are."""
    return f"ctypes.CDLL({str(CLIENTS / f'libstandin_{name}.so')!r})"


def potrf_of_zeros(precision: str, order: int) -> list[str]:
    """Statements for a Cholesky that ends at its first column, and so is quick at any order."""
    return [
        f"lapack = {module('linked_module')}",
        f"n, info = ctypes.c_int64({order}), ctypes.c_int64()",
        f"a = (ctypes.c_char * (8 * {order}**2)).from_buffer(mmap.mmap(-1, 8 * {order}**2))",
        f"lapack.{precision}potrf_(b'L', ctypes.byref(n), a, ctypes.byref(n), ctypes.byref(info))",
        "assert info.value == 1",
    ]


def syev_of_zeros(order: int) -> list[str]:
    """A program that prints dsyev's info and its first eigenvalue."""
    return python(
        f"lapack, by = {module('linked_module')}, ctypes.byref",
        f"n, lwork, info = map(ctypes.c_int64, ({order}, {3 * order}, 0))",
        "a, w, work = ((ctypes.c_double * k)() for k in (n.value**2, n.value, lwork.value))",
        "w[0] = 7",
        "lapack.dsyev_(b'N', b'L', by(n), a, by(n), w, work, by(lwork), by(info))",
        "print(ctypes.c_int32(info.value).value, w[0])",
    )


class Case(unittest.TestCase):
    def run_cleanly(self, command: list[str], **settings: str) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            command,
            env={**os.environ, **DEFAULTS, **settings},
            cwd=LIBRARY.parent,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def expect(
        self,
        command: list[str],
        *totals: Counts,
        says: tuple[str, ...] = (),
        prints: str = "^$",
        **settings: str,
    ) -> None:
        """`totals` has one entry for each process, and `says` one for each message."""
        result = self.run_cleanly(command, **settings)
        self.assertRegex(result.stdout, prints)
        found = tuple(counts for name, counts in read_statistics(result.stderr) if name == TOTAL)
        self.assertEqual(found, totals, result.stderr)
        messages = other_messages(result.stderr)
        self.assertEqual(len(messages), len(says), result.stderr)
        for message, pattern in zip(messages, says, strict=True):
            self.assertRegex(message, pattern)

    def folder(self) -> Path:
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        return Path(folder)

    def with_mock(self) -> str:
        folder = self.folder()
        shutil.copy(CLIENTS / "libstandin_failing_magma.so", folder / "libmagma.so.2")
        return str(shutil.copy(LIBRARY, folder))


class Binary(Case):
    def test_exports(self) -> None:
        table = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True)
        routines = [routine_name(x, stem) for x in "sdcz" for stem in STEMS]
        routines += [routine_name(x, stem) for x in "dz" for stem in MIXED_STEMS]
        expected = {form.format(name) for name in routines for form in NAMINGS}
        expected |= {"magma_lapack_bypass", "exit"}
        self.assertEqual({line.split()[-1] for line in table.splitlines()}, expected)

    def test_small_calls_load_nothing(self) -> None:
        maps = "print(open('/proc/self/maps').read())"
        command = python(f"{module('plain_module')}.solve(19)", maps)
        self.expect(
            command, Counts(0, 3), prints=r"(?s)\A(?!.*(wrong|libmagma\.so|libcu)).*_lapack"
        )


class Routes(Case):
    def test_preloaded(self) -> None:
        self.expect(plain(19, 20, 19), Counts(3, 6))

    def test_linked(self) -> None:
        for program in "standin_linked", "standin_as_needed":
            with self.subTest(program):
                self.expect([str(CLIENTS / program), "19", "20"], Counts(3, 3), LD_PRELOAD="")

    def test_the_cmake_target_lets_the_linker_drop_nothing(self) -> None:
        self.assertTrue(b"libopenblas" in (CLIENTS / "standin_linked").read_bytes())

    def test_modules(self) -> None:
        for name, preload in ("plain_module", str(LIBRARY)), ("linked_module", ""):
            with self.subTest(name):
                command = python(f"m = {module(name)}", "m.solve(19)", "m.solve(40)")
                self.expect(command, Counts(3, 3), LD_PRELOAD=preload)

    def test_relative_link_from_another_folder(self) -> None:
        link = self.folder() / "other_name.so"
        link.symlink_to(LIBRARY)
        relative = os.path.relpath(link, LIBRARY.parent)
        self.expect(plain("chdir", 20), Counts(3), LD_PRELOAD=relative)

    def test_each_module_keeps_its_own_lapack_and_integers(self) -> None:
        command = python(
            *[f"{module('other_width')}.solve(1)", f"{module('plain_module')}.solve(1)"] * 2
        )
        says = (r"other_width.so has \d\d-bit integers.*MAGMA_ILP64",)
        self.expect(command, Counts(6, 2), says=says, MAGMA_LAPACK_MIN_N="0")


class Lifetime(Case):
    def errors_of(self, command: list[str], **settings: str) -> str:
        """For a program whose counts depend on its threads' timing. It must solve correctly."""
        result = self.run_cleanly(command, MAGMA_LAPACK_STATS="", **settings)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_threads_whose_panels_call_lapack(self) -> None:
        for panel in "cpu", "gpu":
            with self.subTest(panel):
                command = plain("threads", 40, "threads", 9)
                self.expect(command, Counts(36), MAGMA_LAPACK_MIN_N="0", MAGMA_PANEL=panel)

    def test_fork_before_and_after_use(self) -> None:
        command = plain("fork", 20, 20, "fork", 20, 20)
        if DEFAULTS["MAGMA_DEVICES"].startswith("host"):
            self.expect(command, Counts(3), Counts(3), Counts(6))
        else:
            says = ("usual LAPACK does this call.*fork",)
            self.expect(command, Counts(3), Counts(0, 3), Counts(6), says=says)

    def test_fork_while_another_thread_starts_the_library(self) -> None:
        errors = self.errors_of(
            plain("forever", 20, "loading", "fork", 20), LD_PRELOAD=self.with_mock(), **SLOW_MOCK
        )
        self.assertRegex(errors, "all calls go to the usual LAPACK.*was forked")

    def test_fork_at_any_moment_of_the_start(self) -> None:
        for delay in range(0, 3000, 100):
            with self.subTest(delay):
                self.errors_of(plain("forever", 40, "loading", "sleep", delay, "fork", 40))

    def test_fork_while_other_threads_call(self) -> None:
        forks = ["sleep", 3000, "fork", 40] * 8
        self.errors_of(plain("forever", 40, "forever", 40, "loading", *forks))

    def test_exit_while_another_thread_starts_the_library(self) -> None:
        moments = [["sleep", delay] for delay in range(0, 2000, 200)]
        moments += [["loading", "sleep", delay] for delay in (0, 1000, 5000, 20000)]
        for moment in moments:
            for ending in [], ["leave"]:
                with self.subTest(moment=moment, ending=ending):
                    command = plain("forever", 300, *moment, *ending)
                    self.assertEqual(self.errors_of(command, MAGMA_NB="64"), "")

    def test_exit_waits_before_the_handlers_of_a_library_that_is_loading(self) -> None:
        command = plain("forever", 20, "loading", "sleep", 50000)
        self.errors_of(command, LD_PRELOAD=self.with_mock(), **SLOW_MOCK)

    def test_calls_at_exit(self) -> None:
        self.expect(plain("at-exit", 20, 20), Counts(3, 3))


class Settings(Case):
    def test_silent_by_default(self) -> None:
        self.expect(plain(19, 20), MAGMA_LAPACK_STATS="")

    def test_large_calls_reach_tephra_when_nobody_counts(self) -> None:
        says = ("usual LAPACK.*abacus",)
        self.expect(plain(19, 19, 20), says=says, MAGMA_LAPACK_STATS="", MAGMA_DEVICES="abacus")

    def test_bad_values(self) -> None:
        says = ('MAGMA_LAPACK_MIN_N="2k" is not understood.*whole number',)
        self.expect(plain(20, 20), Counts(0, 6), says=says, MAGMA_LAPACK_MIN_N="2k")
        says = ('MAGMA_LAPACK_STATS="yes" is not understood.*0 or 1',)
        self.expect(plain(5), says=says, MAGMA_LAPACK_STATS="yes")

    def test_no_gpu_means_no_tephra_unless_asked(self) -> None:
        command = python(*potrf_of_zeros("s", 4096))
        hidden = {"MAGMA_DEVICES": "", "CUDA_VISIBLE_DEVICES": ""}
        says = ("usual LAPACK.*(driver|GPU|CUDA).*MAGMA_DEVICES=host",)
        self.expect(command, Counts(0, 1), says=says, MAGMA_LAPACK_MIN_N="", **hidden)
        self.expect(plain(20), Counts(3), says=("using the host back end",), **hidden)

    def test_the_crossover_follows_the_card(self) -> None:
        # The second is slower than one core in double precision, and has a T4's rate in single.
        h100, slow = "900 132 2", "750 40 256"
        for card, precision, order, chosen, counts in (
            (h100, "d", 4096, "", Counts(1)),
            (slow, "s", 8192, "", Counts(1)),
            (slow, "d", 4096, "4096", Counts(1)),
            (slow, "d", 8192, "", Counts(0, 1)),
        ):
            with self.subTest(card=card, precision=precision, chosen=chosen):
                self.expect(
                    python(*potrf_of_zeros(precision, order)),
                    counts,
                    LD_PRELOAD=self.with_mock(),
                    MAGMA_DEVICES="host",
                    MAGMA_LAPACK_MIN_N=chosen,
                    MOCK_CARD=card,
                    MOCK_INFO="1",
                )

    def test_a_call_stays_if_the_library_lacks_its_routine(self) -> None:
        # LAPACK's dsposv tries spotrf and then dpotrf, and both end at the first column.
        command = python(
            f"lapack, by, size = {module('linked_module')}, ctypes.byref, 8 * 4096**2",
            "n, one, steps, info = map(ctypes.c_int64, (4096, 1, 0, 0))",
            "a, w = ((ctypes.c_char * size).from_buffer(mmap.mmap(-1, size)) for _ in 'aw')",
            "system = by(n), by(one), a, by(n), a, by(n), w, by(n)",
            "lapack.dsposv_(b'L', *system, w, w, by(steps), by(info))",
            "assert info.value == 1",
        )
        h100 = {"MAGMA_DEVICES": "host", "MOCK_CARD": "900 132 2", "MOCK_INFO": "1"}
        h100["LD_PRELOAD"] = self.with_mock()
        says = ("usual LAPACK does this call.*magma_dsposv",)  # which the mock lacks
        self.expect(command, Counts(0, 1), says=says, prints="^$", MAGMA_LAPACK_MIN_N="", **h100)

    def test_eigenvalues_alone_go_from_half_the_crossover(self) -> None:
        self.expect(syev_of_zeros(9), Counts(0, 1), prints="^0 0.0$")
        self.expect(syev_of_zeros(10), Counts(1), prints="^0 0.0$")
        h100 = {"MAGMA_DEVICES": "host", "MAGMA_LAPACK_MIN_N": "", "MOCK_CARD": "900 132 2"}
        h100["LD_PRELOAD"] = self.with_mock()
        self.expect(syev_of_zeros(2048), Counts(1), says=(), prints="^0 7.0$", **h100)


class Failures(Case):
    def test_missing_library(self) -> None:
        alone = str(shutil.copy(LIBRARY, self.folder()))
        says = ("usual LAPACK.*libmagma.so.2: cannot open",)
        self.expect(plain(20, 20), Counts(0, 6), says=says, LD_PRELOAD=alone)

    def test_failed_start(self) -> None:
        says = ('usual LAPACK.*MAGMA_DEVICES="abacus"',)
        self.expect(plain(20, 20), Counts(0, 6), says=says, MAGMA_DEVICES="abacus")

    def test_no_memory(self) -> None:
        says = ("usual LAPACK does this call.*MAGMA_DEVICE_MEMORY",)
        self.expect(plain(40, 40), Counts(0, 6), says=says, MAGMA_DEVICE_MEMORY="1")

    def test_failure_before_any_write(self) -> None:
        says = ("usual LAPACK does this call.*own reason",)
        for code in "-4", "-100", "-103", "-112", "-113", "-116":
            with self.subTest(code):
                mock = self.with_mock()
                self.expect(plain(20, 20), Counts(0, 6), says=says, LD_PRELOAD=mock, MOCK_INFO=code)

    def test_failure_after_a_write(self) -> None:
        for code in "-112", "-116":
            with self.subTest(code):
                self.expect(
                    plain(20, 20),
                    Counts(1, 5),
                    says=("dgesv_ failed and its matrices are lost.*own reason",),
                    prints=rf"\Awrong: info = {code}, x\(0\) = -?nan\n\Z",
                    LD_PRELOAD=self.with_mock(),
                    MOCK_INFO=code,
                    MOCK_WRITES="1",
                )

    def test_failures_of_the_eigensolver(self) -> None:
        for code, writes, counts, message, prints in (
            ("-113", {}, Counts(0, 1), "usual LAPACK does this call.*own reason", "^0 0.0$"),
            ("3", {}, Counts(0, 1), "usual LAPACK does this call.*not converge", "^0 0.0$"),
            ("-116", {"MOCK_WRITES": "1"}, Counts(1), "dsyev_ failed and its", "^-116 nan$"),
        ):
            with self.subTest(code):
                settings = {"LD_PRELOAD": self.with_mock(), "MOCK_INFO": code, **writes}
                self.expect(syev_of_zeros(10), counts, says=(message,), prints=prints, **settings)


unittest.main(argv=[sys.argv[0], *unittest_arguments])
