"""One run of a tester: its command, and the verdict on its output."""

import argparse
import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from validation.machine import Machine, ending
from validation.sweeps import Choice

INHERITED = re.compile(r"MAGMA_|CUDA_|OPENBLAS_|OMP_NUM_THREADS$|LD_LIBRARY_PATH$|LD_PRELOAD$")


@dataclass(frozen=True)
class Job:
    group: str
    program: Path
    flags: list[str]
    sizes: list[str]
    settings: dict[str, str]
    caveat: str

    @property
    def name(self) -> str:
        return " ".join([self.program.name, *self.flags] + [f"({self.caveat})"] * bool(self.caveat))

    def arguments(self, sizes: Sequence[str]) -> list[str]:
        return [str(self.program), *self.flags, *(word for n in sizes for word in ("-n", n))]

    def command(self, sizes: Sequence[str]) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in sorted(self.settings.items())]
        return " ".join([*settings, shlex.join(self.arguments(sizes))])


def make_job(choice: Choice, machine: Machine, request: argparse.Namespace, workers: int) -> Job:
    sweep = choice.sweep
    flags = choice.options.split()
    if "mgpu" in sweep.groups:
        flags += ["--ngpu", str(len(machine.places_for(sweep)))]
    if request.tol is not None:
        flags += ["--tol", str(request.tol)]
    settings = {"OPENBLAS_NUM_THREADS": str(max(1, len(os.sched_getaffinity(0)) // workers))}
    settings |= {name: value for name, value in os.environ.items() if INHERITED.match(name)}
    settings |= {"MAGMA_DEVICES": machine.setting(sweep), "MAGMA_NUM_GPUS": "1"}
    in_batches = "batched" in sweep.groups
    sizes = [size for scale in request.scales for size in sweep.shape.sizes(scale, in_batches)]
    program = request.dir / choice.tester
    return Job(sweep.groups.split()[0], program, flags, sizes, settings, machine.caveat(sweep))


class Verdict(Enum):
    PASSED = "ok"
    FAILED = "FAILED"
    ERROR = "ERROR"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Result:
    job: Job
    verdict: Verdict
    cause: str = ""
    details: str = ""
    failed_sizes: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def is_bad(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.ERROR)

    def explanation(self) -> str:
        repeat = "Repeat with: " + self.job.command(self.failed_sizes or self.job.sizes)
        return "\n".join([*self.details.splitlines(), repeat])


def judge(job: Job, status: int, output: str, errors: str, seconds: float) -> Result:
    """A tester passes only if it exits with 0 and has checked every size."""
    try:
        rows = list(zip(job.sizes, json.loads(output)["results"], strict=True))
        bad = {
            size: f"-n {size}: {row['status']}, ratios {json.dumps(row['ratios'])}\n"
            for size, row in rows
            if row["status"] != "ok"
        }
    except (ValueError, KeyError, TypeError):
        cause = ending(status) if status != 0 else "did not report every size"
        return Result(job, Verdict.ERROR, cause, errors + output, seconds=seconds)
    if bad:
        cause = f"{len(bad)} of {len(rows)} sizes failed"
        return Result(job, Verdict.FAILED, cause, errors + "".join(bad.values()), [*bad], seconds)
    if status != 0:
        return Result(job, Verdict.ERROR, ending(status), errors, seconds=seconds)
    return Result(job, Verdict.PASSED, seconds=seconds)
