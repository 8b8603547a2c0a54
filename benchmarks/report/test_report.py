"""The report, on made-up results of a made-up machine."""

import json
import tempfile
import unittest
from pathlib import Path

from benchmarks.report.__main__ import (
    BATCHED_BEGIN,
    BATCHED_END,
    BEGIN,
    END,
    SCALING_BEGIN,
    SCALING_END,
    insert_printed_tables,
    update_batched_part,
    update_page,
    update_scaling_page,
)
from benchmarks.report.batched_tables import REFERENCE_CARD, REFERENCE_MS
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

    def write_run(self, day: int, *entries: dict[str, object], gpu: str = "Test Card") -> None:
        context = {**CONTEXT, "gpu": gpu, "date": f"2000-01-{day:02}T00:00:00+00:00"}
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

    def test_shows_speed_beside_accuracy_in_single_precision(self) -> None:
        self.write_run(
            1,
            entry("lu/s/64x64/tephra", 2, residual=0.25),
            entry("lu/s/64x64/plain", 4, residual=0.125),
            entry("lu/s/64x64/cusolver", 6),
        )
        text = self.report()
        self.assertIn("| LU | s | 64 | 2.00 | 0.25 | 4.00 | 0.12 | 6.00 | 0.50 | 3.00 |", text)
        self.assertEqual(text.count("2.00"), 1)

    def test_inserts_printed_tables(self) -> None:
        (self.folder / "printed").mkdir()
        (self.folder / "printed/results.md").write_text("| 1 |\n")
        insert_printed_tables(self.folder / "printed", self.page)
        self.assertEqual(self.page.read_text(), f"Before.\n{BEGIN}\n\n| 1 |\n\n{END}\nAfter.\n")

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

    def test_gives_both_ratios_of_host_matrices_and_flags_an_exceeded_cap(self) -> None:
        mib = 2**20
        self.write_run(
            1,
            entry("lu/d/64x64/host_cusolver", 9),
            entry("lu/d/64x64/host_pageable", 4),
            entry("lu/d/64x64/host_pinned", 3),
            entry("lu/d/64x64/host_capped", 5, memory_cap=8 * mib, memory_peak=7 * mib),
            entry("qr/d/64x64/host_pageable", 4),
            entry("qr/d/64x64/host_capped", 5, memory_cap=8 * mib, memory_peak=9 * mib),
        )
        text = self.report()
        self.assertIn("| LU | 64 | 4.00 | 9.00 | 2.25 | 3.00 | 5.00 | 0.60 | 7 of 8 |", text)
        self.assertIn("| 5.00 | - | **9 of 8 (exceeded)** |", text)

    def test_lists_solvers_by_their_columns_and_apart_from_the_factorizations(self) -> None:
        self.write_run(1, entry("lu/d/64x64/tephra", 2), entry("lu/d/64x64/cusolver", 3))
        self.write_run(
            2,
            entry("solve/getrs/d/32x32x1/tephra", 2),
            entry("solve/getrs/d/32x32x1/cusolver", 1),
            entry("solve/getrs/d/32x32x8/tephra", 4, tflops=7),
            entry("solve/getrs/d/32x32x8/cusolver", 5),
            entry("solve/gecon/d/32x32x1/tephra", 2),
            entry("solve/gecon/d/32x32x1/lapack", 6),
            entry("solve/gels/d/64x32x1/tephra", 777, residual=31),
        )
        factorizations, solvers = self.report().split("#### Solvers")
        self.assertNotIn("32", factorizations)
        self.assertIn("| `getrs` | 32 | 1 | 2.00 | 1.00 | **0.50 (loss)** |", solvers)
        self.assertIn("| `getrs` | 32 | 8 | 4.00 | 5.00 | 1.25 | 7.00 |", solvers)
        self.assertIn("| `gecon` | 32 | 2.00 | 6.00 | 3.00 |", solvers)
        self.assertIn("| `gels` | 64 x 32 | 1 | failed |", solvers)
        self.assertEqual(self.failures, ["2.json: solve/gels/d/64x32x1/tephra"])

    def test_sets_drivers_against_their_peers_and_baselines(self) -> None:
        self.write_run(
            1,
            entry("svd/gesvd/d/128x16/tephra", 2),
            entry("svd/gesvd/d/128x16/cusolver", 5),
            entry("svd/gesvj_batched/d/8x100/tephra", 1),
            entry("geev/geev/z/64x64/tephra", 2),
            entry("geev/geev/z/64x64/lapack", 8),
            entry("ldl/sytrf_saddle/d/64x64/tephra", 777, residual=31),
            entry("mixed/dsgesv/d/64x64x1/tephra", 4, iter=-31),
            entry("mixed/dsgesv/d/64x64x1/baseline", 3),
            entry("varying/gemm_vbatched_outliers/d/64x300/tephra", 2),
            entry("varying/gemm_vbatched_outliers/d/64x300/cusolver", 6),
            entry("varying/gemm_vbatched_outliers/d/64x300/baseline", 4),
        )
        text = self.report()
        self.assertIn("| `gesvd`, vectors | 128 x 16 | 2.00 | 5.00 | 2.50 |", text)
        self.assertIn("| `gesvj_batched` | 100 of order 8 | 1.00 | - | - |", text)
        self.assertIn("| `zgeev`, vectors | 64 | 2.00 | 8.00 | 4.00 |", text)
        self.assertIn("| `dsgesv` | 64 | 4.00 | **gave up** | 3.00 | **0.75 (loss)** |", text)
        self.assertIn("1 to 16, with 1% at 64 | 2.00 | 6.00 | 3.00 | 4.00 | 2.00 |", text)
        self.assertEqual(self.failures, ["1.json: ldl/sytrf_saddle/d/64x64/tephra"])

    def test_sets_eigensolvers_against_both_versions_and_batches_against_the_faster(self) -> None:
        self.write_run(
            1,
            entry("eigen/syevd/d/4096x4096/tephra", 52),
            entry("eigen/syevd/d/4096x4096/cusolver", 156),
            entry("eigen/sygvd/d/48x48/tephra", 777, residual=31),
            entry("eigen/syevd_batched/d/8x100/tephra", 2),
            entry("eigen/syevd_batched/d/8x100/cusolver", 8),
            entry("eigen/syevd_batched/d/8x100/jacobi", 1),
            gpu=REFERENCE_CARD,
        )
        text = self.report()
        self.assertIn("| `syevd`, vectors | d | 4096 | 52.0 | 156 | 3.00 | 104 | 2.00 |", text)
        self.assertIn("not from this run", text)
        self.assertIn("| 8 x 100 | 2.00 | 8.00 | 1.00 | **0.50 (loss)** |", text)
        self.assertEqual(self.failures, ["1.json: eigen/sygvd/d/48x48/tephra"])

    def batched_report(self) -> str:
        self.page.write_text(f"{BATCHED_BEGIN}\n{BATCHED_END}\n")
        self.failures = update_batched_part(self.folder, self.page)
        return self.page.read_text()

    def test_sets_batches_against_their_bounds_and_neighbours(self) -> None:
        self.write_run(1, entry("lu/d/64x64/tephra", 555))
        self.write_run(
            2,
            entry("batched/gemm/d/64x1/cublas", 1, tflops=40),
            entry("batched/copy/d/8x1000000/memcpy", 1),
            entry("batched/lu/d/8x100000/tephra", 0.3, tflops=2),
            entry("batched/lu/d/8x100000/nvidia", 0.15),
            entry("batched/lu/d/9x50000/tephra", 0.225),
            entry("batched/lu/d/16x50000/tephra", 0.6),
            entry("batched/chol_upper/d/8x100000/tephra", 0.225),
            entry("batched/qr/z/8x100000/tephra", 1),
            entry("batched/qr/z/8x100000/nvidia", 7),
            entry("batched/getrs/d/8x100000/tephra", 2),
            entry("batched/getrs/d/8x100000/nvidia", 5),
            entry("batched/getri/d/8x100000/tephra", 777, residual=31),
        )
        self.assertNotIn("2.json", self.report())
        text = self.batched_report()
        for expected in [
            "Copy: 1.02 TB/s",
            "| Tephra, ms | 0.300 | 0.600 | - |",
            "| NVIDIA / Tephra | **0.50 (loss)** | - | - | - | - | - | - | - |",
            "| Tephra / memory bound | 3.00 | 3.00 |",
            "| Tephra / memory bound | 4.00 | - |",
            "| Tephra / GEMM bound | 20.0 | 40.0 |",
            "| 8, 9 | 3.00, 4.50 (1.50) |",
            "| QR, z | 7.00 |",
            "| `getrs` | 8 x 100000 | 2.00 | 5.00 | 2.50 |",
            "| `getri` | 8 x 100000 | failed |",
        ]:
            self.assertIn(expected, text)
        for unexpected in ["555", "777", "Reference"]:
            self.assertNotIn(unexpected, text)
        self.assertEqual(self.failures, ["2.json: batched/getri/d/8x100000/tephra"])

    def test_labels_the_reference_and_takes_its_geometric_mean(self) -> None:
        entries = (
            entry(f"batched/qr/d/{n}x{members}/tephra", qr / (128 if n == 8 else 1))
            for (n, members), (_, _, qr) in REFERENCE_MS.items()
        )
        self.write_run(1, *entries, gpu=REFERENCE_CARD)
        text = self.batched_report()
        self.assertIn("not from this run", text)
        self.assertIn(f"| Reference / Tephra | 128.00 |{' 1.00 |' * 6} 2.00 |", text)

    def write_scaling(self, day: int, residual: float = 0.5) -> None:
        study = {
            "routine": "lu",
            "precision": "d",
            "n": 64,
            "gpu_ms": 9,
            "gpu_residual": 0.5,
            "measured": [
                {"devices": 1, "ms": 10, "residual": 0.5, "flop_shares": [1], "busy_ms": [8]},
                {
                    "devices": 2,
                    "ms": 12,
                    "residual": residual,
                    "flop_shares": [0.6, 0.4],
                    "busy_ms": [7, 6],
                },
            ],
            "notes": ["They share a card."],
            "model": [
                {"cards": cards, "link_gbs": 50, "prediction": {"ms": ms}}
                for cards, ms in [(1, 11), (4, 4)]
            ],
        }
        document = {
            "context": {**CONTEXT, "date": f"2000-01-{day:02}T00:00:00+00:00"},
            "devices": ["Test Card (cuda:0)"] * 2,
            "scaling": [study],
            "model_assumptions": {"latency_us": 17, "operation_us": 4, "event_us": 1},
        }
        (self.folder / f"{day}-scaling.json").write_text(json.dumps(document))

    def test_keeps_measured_scaling_apart_from_the_model(self) -> None:
        self.write_run(1, entry("lu/d/64x64/tephra", 2))
        self.write_scaling(9)
        self.write_scaling(10)
        self.assertNotIn("scaling", self.report())
        self.assertRaisesRegex(
            ReportError, SCALING_BEGIN, update_scaling_page, self.folder, self.page
        )
        self.page.write_text(f"{SCALING_BEGIN}\n{SCALING_END}\n")
        update_scaling_page(self.folder, self.page)
        measured, model = self.page.read_text().split("a model, not a measurement")
        self.assertIn("2 logical devices on Test Card (cuda:0)", measured)
        self.assertIn("They share a card.", measured)
        self.assertIn("| 2 | 12.0 | 0.75 | 60.0%, 40.0% | 7.00, 6.00 |", measured)
        self.assertIn("17 us of latency", model)
        self.assertIn("| LU | 50 | 10.0 | 11.0 | 4.00 (2.75) |", model)
        self.assertIn("(plots/10-scaling.png)", measured)
        self.assertTrue((self.folder / "plots/10-scaling.png").read_bytes().startswith(b"\x89PNG"))

    def test_refuses_scaling_that_failed_its_check(self) -> None:
        self.write_scaling(1, residual=31)
        self.assertRaisesRegex(
            ReportError, "1-scaling.json.*31", update_scaling_page, self.folder, self.page
        )

    def test_names_what_it_cannot_use(self) -> None:
        self.assertRaisesRegex(ReportError, "no JSON files", self.report)
        (self.folder / "cut.json").write_text('{"context": {')
        self.assertRaisesRegex(ReportError, "cut.json", self.report)
        self.page.write_text("No markers.\n")
        self.assertRaisesRegex(ReportError, BEGIN, self.report)
        self.assertEqual(self.page.read_text(), "No markers.\n")
