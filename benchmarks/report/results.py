"""Reads the JSON files that bench_factor writes."""

import json
import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

RESIDUAL_LIMIT = 30
SCALING_KEY = "scaling"  # marks the files of benchmark_scaling
DRIVER_GROUPS = ("svd", "geev", "ldl", "mixed", "varying")
NAME = re.compile(r"(?:(\w+)/)?(\w+)/([sdcz])/(\d+)x(\d+)(?:x(\d+))?/(\w+)")
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1.0, "s": 1e3}


class ReportError(Exception):
    """An input that the report cannot use."""


class Case(NamedTuple):
    routine: str
    precision: str
    m: int
    n: int
    columns: int = 0  # of a solver's result
    members: int = 0  # of a batch
    group: str = ""  # if it is one of DRIVER_GROUPS

    @property
    def name(self) -> str:
        if self.members:
            return f"batched/{self.routine}/{self.precision}/{self.n}x{self.members}"
        stem = f"{self.routine}/{self.precision}/{self.m}x{self.n}"
        if self.group:
            return f"{self.group}/{stem}x{self.columns}".removesuffix("x0")
        if self.routine.startswith(("syev", "sygv")):
            return f"eigen/{stem}"
        return f"solve/{stem}x{self.columns}" if self.columns else stem


class Timing(NamedTuple):
    ms: float
    tflops: float
    residual: float
    memory_cap: float | None  # in bytes, of a capped trial
    memory_peak: float | None
    steps: float | None  # of a refinement, and negative if it gave up


# By contender. None stands for a trial that failed, whose time is never shown.
Timings = dict[str, Timing | None]


@dataclass(frozen=True)
class Run:
    file: str
    date: datetime
    context: dict[str, Any]
    cases: dict[Case, Timings]

    @property
    def machine(self) -> str:
        return str(self.context.get("gpu", self.context["cpu"]))

    def roof(self, precision: str) -> float | None:
        """The best GEMM rate of the processor that Tephra ran on."""
        contender = "cublas" if "gpu" in self.context else "blas"
        timings = (
            t.get(contender) for case, t in self.cases.items() if case.precision == precision
        )
        return max((timing.tflops for timing in timings if timing), default=None)


@dataclass(frozen=True)
class Row:
    """One contender's result for a case, with its peers from the same run."""

    case: Case
    contender: str
    run: Run

    @property
    def timings(self) -> Timings:
        return self.run.cases[self.case]

    @property
    def own(self) -> Timing | None:
        return self.timings[self.contender]

    def speedup(self, peer: str) -> float | None:
        theirs = self.timings.get(peer)
        return theirs.ms / self.own.ms if theirs and self.own else None

    def share_of_roof(self) -> float | None:
        roof = self.run.roof(self.case.precision)
        return self.own.tflops / roof if roof and self.own else None


def read_timing(entry: dict[str, Any]) -> Timing | None:
    residual = entry.get("residual")
    if entry.get("error_occurred") or residual is None or not residual < RESIDUAL_LIMIT:
        return None
    ms = entry["real_time"] * MILLISECONDS[entry["time_unit"]]
    extras = map(entry.get, ("memory_cap", "memory_peak", "iter"))
    return Timing(ms, entry["tflops"], residual, *extras)


def documents(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    found = []
    for path in sorted(folder.glob("*.json")):
        try:
            found.append((path, dict(json.loads(path.read_text()))))
        except (TypeError, ValueError) as error:
            raise ReportError(f"{path} is not a JSON object: {error}") from error
    return found


def read_run(path: Path, document: dict[str, Any]) -> Run:
    try:
        context = document["context"]
        if "tephra" not in context:
            raise ValueError("its context names no version of Tephra")
        cases: dict[Case, Timings] = {}
        for entry in document["benchmarks"]:
            name = NAME.match(entry["name"])
            if not name:
                raise ValueError(f"unknown benchmark {entry['name']}")
            if entry.get("run_type") == "aggregate":
                raise ValueError("it was run with --benchmark_repetitions")
            group, routine, precision, m, n, columns, contender = name.groups("0")
            case = Case(routine, precision, int(m), int(n), int(columns))
            if group in DRIVER_GROUPS:
                case = case._replace(group=group)
            if group == "batched":
                case = Case(routine, precision, int(m), int(m), members=int(n))
            cases.setdefault(case, {})[contender] = read_timing(entry)
        return Run(path.name, datetime.fromisoformat(context["date"]), context, cases)
    except (KeyError, TypeError, ValueError) as error:
        raise ReportError(f"{path} is not a result of bench_factor: {error!r}") from error


def read_machines(folder: Path, *, batched: bool = False) -> dict[str, list[Run]]:
    """Each machine's runs, oldest first, with either their batched cases or the others."""
    found = (read_run(path, d) for path, d in documents(folder) if SCALING_KEY not in d)
    runs = sorted(found, key=lambda run: run.date)
    if not runs:
        raise ReportError(f"{folder} holds no JSON files of bench_factor; `make bench` writes one")
    machines: dict[str, list[Run]] = {}
    for run in runs:
        if cases := {case: t for case, t in run.cases.items() if bool(case.members) == batched}:
            machines.setdefault(run.machine, []).append(replace(run, cases=cases))
    return machines


def latest_rows(runs: list[Run], contender: str) -> list[Row]:
    """For each case, the contender's newest result."""
    newest = {case: run for run in runs for case, t in run.cases.items() if contender in t}
    return [Row(case, contender, run) for case, run in sorted(newest.items())]
