"""Runs LAPACK's own test programs (Debian's liblapack-test) through libmagma_lapack.so.

MAGMA_DEVICES chooses the back end. The exit status is 0 if all passed, 1 if anything failed, and 2
if nothing failed but time ran out.
"""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from stand_in import (
    EIGEN_STEMS,
    TOTAL,
    Counts,
    everything_to_tephra,
    other_messages,
    read_statistics,
    routine_name,
)


@dataclass(frozen=True)
class Expectation:
    summaries: int  # one for the path's routines and one for its drivers, where it has them
    stems: tuple[str, ...]  # must reach Tephra
    operations: tuple[str, ...]  # must be in its trace
    eigen_input: str = ""  # for xeigtst, which repeats its summaries for each block size
    exits: int | None = None  # groups of error exits, if not one for each summary

    names: tuple[str, str] | None = None  # LAPACK's for the real and complex path, if not ours
    is_mixed: bool = False  # and so only in d and z

    def letters(self, precision: str) -> str:
        return {"d": "ds", "z": "zc"}[precision] if self.is_mixed else precision

    def program(self, precision: str) -> str:
        return f"x{'eig' if self.eigen_input else 'lin'}tst{self.letters(precision)}"

    def input(self, precision: str) -> str:
        return (self.eigen_input or "?test.in").replace("?", self.letters(precision))


# Both reductions, and what follows them.
EIGEN_STEPS = ("tridiagonalize", "hemm", "chase", "apply_chase", "find_values", "find_vectors")
SVD_STEPS = ("bidiagonalize", "chase", "bidiagonal_svd")
GEEV_STEPS = ("balance", "to_hessenberg", "chase_bulges", "triangular_vectors", "unbalance")

PATHS = {
    "GE": Expectation(2, ("getrf", "getrs", "gesv"), ("gemm", "permute_rows", "trsm", "gather")),
    "PO": Expectation(2, ("potrf", "potrs", "posv"), ("herk", "trsm")),
    "SY": Expectation(2, ("sytrf", "sysv"), ("ldl_panel",), names=("SY", "HE")),
    "MGE": Expectation(1, ("sgesv",), ("gemm", "trsm"), names=("GE", "GE"), is_mixed=True),
    "MPO": Expectation(1, ("sposv",), ("herk", "trsm"), names=("PO", "PO"), is_mixed=True),
    "QR": Expectation(1, ("geqrf", "orgqr"), ("gemm", "apply_t")),
    "QP": Expectation(1, ("geqp3",), ("gemm",), exits=0),
    # The stand-in has no gelqf. Tephra's LQ is reached by the wide problems of LS.
    "LQ": Expectation(1, (), ()),
    "LS": Expectation(1, ("gels", "gelsd", "gelsy"), ("gemm", "apply_t", "trsm")),
    "SVD": Expectation(2, ("gesvd", "gesdd"), SVD_STEPS, "svd.in", exits=6),
    "SEP": Expectation(2, EIGEN_STEMS[:4], EIGEN_STEPS, "sep.in", exits=1),
    "SG": Expectation(1, EIGEN_STEMS[4:], (*EIGEN_STEPS, "trsm"), "?sg.in", exits=0),
    "EV": Expectation(1, ("geev",), GEEV_STEPS, "?ed.in"),
}

PASSED = re.compile(r"passed the threshold \(\s*(\d+) tests run\)")
PASSED_EXITS = "passed the tests of the error exits"
COMPLAINT = re.compile(r"failed|\*\*\*|not tested|were not|unrecognized|Fatal", re.I)


@dataclass
class Outcome:
    name: str
    problems: list[str]
    finished: bool = True
    tests: int = 0
    calls: int = 0
    seconds: float = 0

    def __str__(self) -> str:
        if not self.finished:
            return f"{self.name}: unfinished at the time limit"
        verdict = "FAILED" if self.problems else "ok"
        summary = f"{self.tests} tests, {self.calls} calls to Tephra, {self.seconds:.1f} s"
        return "\n    ".join([f"{self.name}: {verdict}, {summary}", *self.problems[:20]])


def own_section(lines: list[str], path: str, orders: list[int] | None) -> str:
    """For a file with several drivers, each between two lines that start with its path.

    All kinds of matrix stay, since those drivers' tests cannot take one alone.
    """
    first, last = (i for i, line in enumerate(lines) if line[1:3] == path)
    kept = lines[first : last + 1]
    if orders:
        kept[1:3] = str(len(orders)), " ".join(map(str, orders))
    return "\n".join(kept) + "\n"


def derive_input(installed: Path, path: str, values: dict[str, list[int]]) -> str:
    """The package's input for one path, with other values for some of its lists.

    The kinds of matrix count as a list named "types", for a file that has only this path.
    """
    if path == "SVD" and "M" in values:  # whose file lists pairs of sizes
        rows, columns = zip(*itertools.product(values["M"], values["N"]), strict=True)
        values = {**values, "M": list(rows), "N": list(columns)}
    title, *lines = installed.read_text().rstrip().splitlines()
    if path == "EV":
        return own_section([title, *lines], path, values.get("N"))
    kept = [title]
    for line in lines:
        if re.match(r"[SDCZ][A-Z][A-Z0-9]\b", line):
            if path not in (line[:3], line[1:3]):
                continue
            if types := values.get("types"):
                kept += [f"{line[:3]} {len(types)}", " ".join(map(str, types))]
                break
        label = line.replace("parameter values", "values of NB")
        if (listed := re.search(r"(Number of v|V)alues of (\w+)", label)) and listed[2] in values:
            chosen = values[listed[2]]
            line = " ".join(map(str, chosen if listed[1] == "V" else [len(chosen)]))
        kept.append(line)
    return "\n".join(kept) + "\n"


def judge_text(output: str, expected: Expectation) -> list[str]:
    """The programs exit with 0 whatever they find."""
    problems = [line.strip() for line in output.splitlines() if COMPLAINT.search(line)]
    rounds = max(output.count(", NBMIN ="), 1) if expected.eigen_input else 1
    exits = expected.summaries if expected.exits is None else expected.exits
    for what, found, wanted in (
        ("ratios", len(PASSED.findall(output)), rounds * expected.summaries),
        ("exits", output.count(PASSED_EXITS), exits),
    ):
        if found != wanted:
            problems.append(f"{found} of {wanted} groups of {what} passed")
    if "End of tests" not in output:
        problems.append("the program did not reach its end")
    return problems


@dataclass(frozen=True)
class Suite:
    programs: Path
    environment: dict[str, str]
    deadline: float

    def run(
        self, precision: str, path: str, values: dict[str, list[int]], trace: Path | None = None
    ) -> Outcome:
        start = time.monotonic()
        outcome = Outcome(f"{precision.upper()}{path}{' traced' if trace else ''}", [])
        name = (PATHS[path].names or (path, path))[precision in "cz"]
        try:
            result = subprocess.run(
                [self.programs / PATHS[path].program(precision)],
                input=derive_input(self.programs / PATHS[path].input(precision), name, values),
                env={**self.environment, "MAGMA_TRACE": str(trace or "")},
                capture_output=True,
                text=True,
                errors="replace",
                timeout=max(self.deadline - start, 0),
                check=False,
            )
        except subprocess.TimeoutExpired:
            outcome.finished = False
            return outcome

        counts = dict(read_statistics(result.stderr))
        outcome.seconds = time.monotonic() - start
        outcome.tests = sum(map(int, PASSED.findall(result.stdout)))
        outcome.calls = counts.get(TOTAL, Counts()).tephra
        problems = outcome.problems
        problems += judge_text(result.stdout, PATHS[path])
        if result.returncode != 0:
            problems += [f"exit status {result.returncode}", *result.stderr.splitlines()[-5:]]
        if counts.get(TOTAL, Counts(lapack=1)).lapack > 0:
            problems += ["calls bypassed Tephra", *other_messages(result.stderr)]
        for routine in (routine_name(precision, stem) for stem in PATHS[path].stems):
            if counts.get(routine, Counts()).tephra == 0:
                problems.append(f"no call of {routine} went to Tephra")
        return outcome

    def run_traced(self, precision: str, path: str, block_size: int) -> Outcome:
        """One size of three panels, since the trace of all would take gigabytes."""
        order = [2 * block_size + 1]
        values = {"M": order, "N": order, "NRHS": [2], "NB": [1], "NBMIN": [2], "NX": [1]}
        if path == "EV":
            values["N"] = [3 * block_size]  # a smaller one needs no sweep on the device
        elif PATHS[path].eigen_input:
            # One kind of dense matrix, on each side of the order from which a band is forced.
            values |= {"M": [3 * block_size + 1], "N": [3 * block_size, 3 * block_size + 1]}
            values |= {"types": [3 if path == "SVD" else 8]}
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder, "trace.json")
            outcome = self.run(precision, path, values, trace)
            if outcome.finished and not outcome.problems:
                seen = {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}
                missing = set(PATHS[path].operations) - seen
                outcome.problems += [f"the trace has no {name}" for name in sorted(missing)]
        return outcome


def chosen_runs(options: argparse.Namespace) -> list[tuple[str, str]]:
    pairs = [(x, path) for path in options.paths for x in options.precisions]
    return [(x, path) for x, path in pairs if x in "dz" or not PATHS[path].is_mixed]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", type=Path, required=True, help="the folder of xlintst?, xeigtst? and *.in")
    add("--library", type=Path, required=True, help="libmagma_lapack.so")
    add("--precisions", nargs="+", choices=list("sdcz"), default=list("sdcz"))
    add("--paths", nargs="+", choices=list(PATHS), default=list(PATHS))
    add("--panel", choices=["auto", "cpu", "gpu"], default=os.environ.get("MAGMA_PANEL", "auto"))
    add("--nb", type=int, default=4, help="MAGMA_NB (default: %(default)s)")
    add("--sizes", nargs="+", type=int, help="in place of the package's values of M and N")
    add(
        "--one-lapack-nb",
        action="store_true",
        help="do not repeat each problem for each block size of LAPACK's, which Tephra ignores",
    )
    add("--no-trace", action="store_true", help="leave out the short runs with MAGMA_TRACE")
    add("--jobs", type=int, default=1, help="programs to run at once")
    add("--time-limit", type=float, default=3600, metavar="SECONDS")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if "SVD" in options.paths and len(options.sizes or ()) > 4:
        parser.error("SVD takes at most 4 sizes, since xeigtst reads at most 20 pairs of them")
    if not options.library.is_file():
        parser.error(f"{options.library} does not exist")
    for x, name in chosen_runs(options):
        for file in PATHS[name].program(x), PATHS[name].input(x):
            if not (options.programs / file).is_file():
                parser.error(f"{options.programs / file} does not exist; install liblapack-test")
    return options


def main() -> int:
    options = parse_arguments()
    environment = {
        **everything_to_tephra(options.library, options.nb),
        "MAGMA_PANEL": options.panel,
    }
    suite = Suite(options.programs.absolute(), environment, time.monotonic() + options.time_limit)
    values = {"M": options.sizes, "N": options.sizes} if options.sizes else {}
    if options.one_lapack_nb:
        values |= {"NB": [3], "NBMIN": [2], "NX": [0]}

    def run(job: tuple[str, str, bool]) -> Outcome:
        x, path, traced = job
        outcome = suite.run_traced(x, path, options.nb) if traced else suite.run(x, path, values)
        print(f"{outcome}\n", end="", flush=True)
        return outcome

    jobs = [(x, path, False) for x, path in chosen_runs(options)]
    if not options.no_trace:
        jobs += [(x, path, True) for x, path, _ in jobs if PATHS[path].operations]
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(run, jobs))

    failed = sum(bool(outcome.problems) for outcome in outcomes)
    unfinished = sum(not outcome.finished for outcome in outcomes)
    print(
        f"{len(outcomes)} runs with MAGMA_PANEL={options.panel}: {failed} failed, {unfinished} "
        f"unfinished, {sum(outcome.tests for outcome in outcomes)} tests passed, "
        f"{sum(outcome.calls for outcome in outcomes)} calls to Tephra"
    )
    return 1 if failed else 2 if unfinished else 0


if __name__ == "__main__":
    sys.exit(main())
