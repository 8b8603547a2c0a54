"""The report, on made-up results of a made-up machine."""

import json
import tempfile
import unittest
from pathlib import Path

from benchmarks.report.__main__ import BEGIN, END, update_page
from benchmarks.report.results import ReportError

CONTEXT = {
    "tephra": "0.0.0",
    "gpu": "Test Card",
    "cpu": "Test CPU",
    "blas": "Test BLAS",
    "blas_kernel": "Generic",
    "blas_threads": "2",
    "cuda_runtime": "1.0",
    "cuda_driver": "1.0",
    "cublas": "1.0.0",
    "cusolver": "1.0.0",
}


def entry(name: str, ms: float, tflops: float = 1, **fields: object) -> dict[str, object]:
    return {
        "name": f"{name}/iterations:1/manual_time",
        "real_time": ms,
        "time_unit": "ms",
        "tflops": tflops,
        "residual": 0.5,
        **fields,
    }


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.folder / "page.md"
        self.page.write_text(f"Before.\n{BEGIN}\nstale\n{END}\nAfter.\n")

    def write_run(self, day: int, *entries: dict[str, object]) -> None:
        context = {**CONTEXT, "date": f"2000-01-{day:02}T00:00:00+00:00"}
        text = json.dumps({"context": context, "benchmarks": entries})
        (self.folder / f"{day}.json").write_text(text)

    def report(self) -> str:
        self.failures = update_page(self.folder, self.page)
        return self.page.read_text()

    def test_shows_wins_and_losses_and_keeps_the_prose(self) -> None:
        self.write_run(
            1,
            entry("gemm/d/8x8/cublas", 1, tflops=40),
            entry("gemm/d/8x8/blas", 1, tflops=99),
            entry("lu/d/64x64/tephra", 2, tflops=10),
            entry("lu/d/64x64/cusolver", 3),
            entry("lu/d/64x64/hybrid", 250),
            entry("qr/d/128x16/tephra", 4),
            entry("qr/d/128x16/cusolver", 2),
        )
        text = self.report()
        self.assertIn("| 64 | d | 2.00 | 3.00 | 1.50 | 10.0 | 25.0% |", text)
        self.assertIn("| 128 x 16 | d | 4.00 | 2.00 | **0.50 (loss)** |", text)
        self.assertIn("| 64 | 250 |", text)
        self.assertTrue(text.startswith("Before.\n") and text.endswith("\nAfter.\n"))
        self.assertNotIn("stale", text)
        for plot in ["plots/test-card-rate.png", "plots/test-card-speedup.png"]:
            self.assertIn(f"({plot})", text)
            self.assertTrue((self.folder / plot).read_bytes().startswith(b"\x89PNG"))
        self.assertEqual(self.failures, [])
        self.assertEqual(self.report(), text)

    def test_refuses_times_that_failed_their_check(self) -> None:
        self.write_run(
            1,
            entry("lu/d/16x16/tephra", 777, residual=31),
            entry("lu/d/32x32/tephra", 777, residual=float("nan")),
            entry("lu/d/48x48/tephra", 777, residual=None),
            entry("lu/d/64x64/tephra", 777, error_occurred=True),
        )
        text = self.report()
        self.assertNotIn("777", text)
        self.assertEqual(text.count("| failed |"), 4)
        self.assertEqual(len(self.failures), 4)

    def test_takes_the_newest_time_and_its_peers_from_one_run(self) -> None:
        self.write_run(9, entry("lu/d/64x64/tephra", 1), entry("lu/d/64x64/cusolver", 8))
        self.write_run(10, entry("lu/d/64x64/tephra", 2), entry("lu/d/64x64/cusolver", 6))
        self.write_run(11, entry("lu/d/64x64/cusolver", 5))
        self.assertIn("| 64 | d | 2.00 | 6.00 | 3.00 |", self.report())

    def test_names_what_it_cannot_use(self) -> None:
        self.assertRaisesRegex(ReportError, "no JSON files", self.report)
        (self.folder / "cut.json").write_text('{"context": {')
        self.assertRaisesRegex(ReportError, "cut.json", self.report)
        self.page.write_text("No markers.\n")
        self.assertRaisesRegex(ReportError, BEGIN, self.report)
        self.assertEqual(self.page.read_text(), "No markers.\n")
