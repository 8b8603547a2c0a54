"""run_tests.py, on the real testers and on made-up ones that misbehave.

Usage: run_tests_test.py <build folder> [unittest's arguments]
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

TESTERS = Path(sys.argv.pop(1)).resolve() / "testing"
CARD = "NVIDIA <T4> & Co, sm_75, 40 multiprocessors, 14913 MiB"

# A tester that passes each of its sizes, and notes how it was called.
PASSES = r"""echo "$MAGMA_DEVICES $*" > "$0.called"
rows=$(for word; do [ "$word" = -n ] && printf ',{"status": "ok"}'; done)
echo "{\"results\": [${rows#,}]}"
"""


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="run tests "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.script = TESTERS / "run_tests.py"
        self.xml = self.folder / "results.xml"

    def start(self, flags: str, **settings: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [sys.executable, self.script, "--junit", self.xml, *flags.split()],
            env={**os.environ, "MAGMA_DEVICES": "host", **settings},
            cwd="/",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process: subprocess.Popen[str], status: int) -> str:
        output, _ = process.communicate(timeout=300)
        self.assertEqual(process.returncode, status, output)
        return output

    def expect(self, flags: str, status: int, **settings: str) -> str:
        return self.finish(self.start(flags, **settings), status)

    def cases(self) -> dict[str, str]:
        """From each name in the XML to the tag and the message of its outcome."""
        return {
            case.attrib["name"]: "".join(f"{item.tag}: {item.get('message')}" for item in case)
            for case in ElementTree.parse(self.xml).iter("testcase")
        }


class Choosing(Case):
    def listed(self, flags: str) -> list[str]:
        return self.expect("--list " + flags, 0).splitlines()

    def test_the_default_is_every_tester_that_was_built(self) -> None:
        usage = subprocess.check_output([TESTERS / "magma_tester", "--help"], text=True)
        built = {"testing_" + name for name in usage.partition("Routines:")[2].split()}
        self.assertEqual({line.split()[0] for line in self.listed("")}, built)
        self.assertLessEqual(built, {link.name for link in TESTERS.glob("testing_*")})

    def test_groups_and_names_add_up_within_the_precisions(self) -> None:
        testers = {line.split()[0] for line in self.listed("zlange --qr -p z ./testing_dgemm")}
        self.assertLessEqual({"testing_zlange", "testing_zungqr_gpu", "testing_zgeqrf"}, testers)
        self.assertEqual(
            [name for name in testers if not re.match("testing_z(l|un|ge[ql])", name)], []
        )

    def test_every_option_is_run_in_some_precision_or_in_all(self) -> None:
        both = "dtrtri_gpu ztrtri_gpu"
        dealt = self.listed(both)
        self.assertEqual(len({line.partition(" ")[2] for line in dealt}), 4)
        self.assertEqual((len(dealt), len(set(self.listed(both + " --all-options")))), (4, 8))

    def test_refusals_give_the_cause(self) -> None:
        for flags, cause in {
            "testing_dabacus": "there is no testing_dabacus",
            "-p q": "letters s, d, c and z",
            "-p s dgemm": "leaves none",
            "-j 0": "invalid positive_number",
            "--dir /dev/null": "build the testers",
            "--junit /dev/null/results.xml": "/dev/null/results.xml",
        }.items():
            self.assertIn(cause, self.expect(flags, 2))


class RealTesters(Case):
    def test_a_pass_on_the_host_says_so(self) -> None:
        output = self.expect("-s dgetrf_mgpu zunmqr_gpu cgemm snrm2", 0)
        self.assertEqual(output.count("NO GPU IS TESTED"), 2)
        self.assertRegex(output, r"(\d+) of \1 runs passed .* with no GPU.*\n\Z")
        self.assertIn("testing_dgetrf_mgpu --ngpu 2 (host back end, no GPU)", self.cases())
        self.assertEqual(set(self.cases().values()), {""})

    def test_a_failure_comes_with_a_command_that_repeats_it(self) -> None:
        output = self.expect("-s sgetri_gpu --tol 1e-9", 1, MAGMA_NB="8")
        self.assertRegex("".join(self.cases().values()), r"^failure: \d+ of 10 sizes failed$")
        command = re.findall("Repeat with: (.*)", output)[0]
        self.assertRegex(command, "MAGMA_DEVICES=host:1 .*MAGMA_NB=8 ")
        again = subprocess.run(command, shell=True, env={}, capture_output=True, text=True)
        self.assertEqual(again.returncode, 1)
        self.assertIn("failed", again.stdout)
        self.assertNotIn(" ok\n", again.stdout)

    def test_a_library_that_does_not_start_stops_the_run(self) -> None:
        self.xml.write_text("an earlier run")
        self.assertIn('"abacus" is not understood', self.expect("", 2, MAGMA_DEVICES="abacus"))
        self.assertEqual(self.xml.read_text(), "")


class MadeUpTesters(Case):
    def install(self, places: list[str], **testers: str) -> None:
        self.script = Path(shutil.copy(TESTERS / "run_tests.py", self.folder))
        shutil.copytree(TESTERS / "validation", self.folder / "validation", dirs_exist_ok=True)
        header = "".join(f"echo '% Device {i}  {at}, {CARD}'\n" for i, at in enumerate(places))
        lists_sweeps = f"""[ "$1" = --sweeps ] && exec '{TESTERS}/magma_tester' --sweeps\n"""
        for name, body in {"magma_tester": header, **testers}.items():
            (self.folder / name).write_text("#!/bin/sh\n" + lists_sweeps + body)
            (self.folder / name).chmod(0o755)

    def test_no_misbehaviour_passes(self) -> None:
        self.install(
            ["cuda:0"],
            testing_sgeadd=PASSES,
            testing_dgeadd=r"printf '<b>&\001\377' >&2; kill -KILL $$",
            testing_cgeadd="sleep 600",
            testing_sgetri_gpu="""echo '{"results": []}'""",
            testing_dgetri_gpu=PASSES + "exit 3",
            testing_cgetri_gpu=PASSES.replace('"ok"', '"unchecked", "ratios": {}'),
        )
        names = "sgeadd dgeadd cgeadd zgeadd sgetri_gpu dgetri_gpu cgetri_gpu"
        output = self.expect(f"-s --timeout 3 -j 2 {names}", 1)
        expected = {
            "testing_sgeadd": "",
            "testing_dgeadd": "error: was killed by signal 9 (Killed)",
            "testing_cgeadd": "error: timed out after 3 s",
            "testing_zgeadd": "error: could not be started: No such file or directory",
            "testing_sgetri_gpu": "error: did not report every size",
            "testing_dgetri_gpu": "error: exited with status 3",
            "testing_cgetri_gpu": "failure: 10 of 10 sizes failed",
        }
        self.assertEqual(self.cases(), expected)
        self.assertEqual(output.count("Repeat with: "), 6)
        self.assertIn("<b>&\ufffd\ufffd", "".join(ElementTree.parse(self.xml).getroot().itertext()))

    def test_a_library_that_hangs_at_its_start_stops_the_run(self) -> None:
        self.install([], magma_tester="exec sleep 600")
        self.assertIn("did not end within 0.2 s", self.expect("--timeout 0.2", 2))

    def test_ctrl_c_keeps_what_was_run_and_ends_the_testers(self) -> None:
        slow = 'echo $$ > "$0.new"; mv "$0.new" "$0.pid"; exec sleep 600'
        self.install(["cuda:0"], testing_sgeadd=PASSES, testing_dgeadd=slow, testing_cgeadd=PASSES)
        # A shell's background jobs ignore the signal, and would pass that on.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        process = self.start("-j 1 sgeadd dgeadd cgeadd")
        pid = self.folder / "testing_dgeadd.pid"
        while not pid.exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        self.assertRegex(self.finish(process, 130), "1 of 3 runs passed .* 2 were not run")
        self.assertEqual([*self.cases().values()], ["", *["skipped: interrupted"] * 2])
        self.assertFalse(Path("/proc", pid.read_text().strip()).exists())

    def test_logical_devices_are_never_called_cards(self) -> None:
        for places, devices, caveat in (
            (["cuda:1"], "cuda:1,1", " (2 logical devices on 1 card)"),
            (["cuda:0", "cuda:0", "cuda:1"], "cuda:0,0,1", " (3 logical devices on 2 cards)"),
            (["cuda:0", "cuda:1"], "cuda:0,1", ""),
        ):
            self.install(places, testing_dgetrf_mgpu=PASSES)
            output = self.expect("dgetrf_mgpu", 0)
            flags = f"--ngpu {devices.count(',') + 1}"
            self.assertEqual([*self.cases()], [f"testing_dgetrf_mgpu {flags}{caveat}"])
            self.assertEqual("not as many cards" in output, bool(caveat))
            called = (self.folder / "testing_dgetrf_mgpu.called").read_text()
            self.assertTrue(called.startswith(f"{devices} {flags} "), called)


if __name__ == "__main__":
    unittest.main()
