#!/usr/bin/env -S python3 -B
"""Validates a build or an install: runs the testers over precisions, options and sizes."""

import argparse
import math
import re
import sys
import time
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

# The package is beside this script, except in an install, whose bin/ is for programs.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "share" / "magma"))
sys.path.insert(0, str(Path(__file__).resolve().parent))

from validation import CannotRunError
from validation.console import notices, show_summary
from validation.jobs import Verdict, make_job
from validation.junit import junit
from validation.machine import list_sweeps, survey
from validation.runner import run_all
from validation.sweeps import GROUPS, SIZES, choose


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    CANNOT_RUN = 2
    INTERRUPTED = 130


def find_testers() -> Path:
    """Beside this script in a build or an install, and else in the source tree's build folder."""
    here = Path(__file__).resolve().parent
    in_source_tree = (here / "routines").exists() and not (here / "magma_tester").exists()
    return here.parent / "build" / "testing" if in_source_tree else here


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise ValueError(text)
        return value

    return positive_number


def precision_letters(text: str) -> str:
    if not re.fullmatch("[sdcz]+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not made of the letters s, d, c and z")
    return text


def parse_request() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Groups and testers add up; with neither, all run. The sizes default to -s -m. "
        "Exit status: 0 passed, 1 a run did not pass, 2 could not start, 130 interrupted.",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="tester", help="such as testing_dgetrf_gpu, or dgetrf_gpu")
    for group, meaning in GROUPS.items():
        add(f"--{group}", dest="groups", action="append_const", const=group, help=meaning)
    for scale, (orders, _) in SIZES.items():
        flags, meaning = (f"-{scale[0]}", f"--{scale}"), f"orders {orders[0]} to {orders[-1]}"
        add(*flags, dest="scales", action="append_const", const=scale, help=meaning)
    add("-p", "--precisions", type=precision_letters, default="sdcz", help="some of sdcz (all)")
    add("--all-options", action="store_true", help="run every option in every precision")
    add("--tol", type=positive(float), help="a ratio passes below this (30)")
    add("-j", "--jobs", type=positive(int), help="testers at once (by the cores and the memory)")
    add("--timeout", type=positive(float), default=600, help="seconds for each tester (600)")
    add("--junit", type=Path, metavar="FILE", help="write the results there as JUnit XML")
    add("--dir", type=Path, default=find_testers(), help="the testers' folder (%(default)s)")
    add("--list", action="store_true", help="print the testers and their options, and run none")
    parser.set_defaults(groups=[], scales=[])
    request = parser.parse_intermixed_args()
    request.scales = [scale for scale in SIZES if scale in (request.scales or ("small", "medium"))]
    request.dir = request.dir.resolve()
    return request


def validate(request: argparse.Namespace) -> Exit:
    choices = list(choose(request, list_sweeps(request.dir, request.timeout)))
    if not choices:
        raise CannotRunError(f"-p {request.precisions} leaves none of these testers")
    if request.list:
        print(*(f"{choice.tester} {choice.options}".strip() for choice in choices), sep="\n")
        return Exit.PASSED
    if request.junit:
        request.junit.write_bytes(b"")  # finds a bad path now, and leaves no earlier run's results

    start = time.monotonic()
    machine = survey(request.dir, request.timeout)
    workers = min(request.jobs or machine.default_jobs("large" in request.scales), len(choices))
    jobs = [make_job(choice, machine, request, workers) for choice in choices]
    for number, device in enumerate(machine.devices):
        print(f"Device {number}: {device}")
    plan = f"{len(jobs)} runs of the testers in {request.dir}, {workers} at a time"
    print(*notices(machine, jobs), plan, sep="\n", flush=True)

    results = run_all(jobs, workers, request.timeout)
    seconds = time.monotonic() - start
    if request.junit:
        junit(results, machine, seconds).write(request.junit, "utf-8", xml_declaration=True)
    show_summary(results, machine, seconds)
    if any(result.verdict is Verdict.NOT_RUN for result in results):
        return Exit.INTERRUPTED
    return Exit.FAILED if any(result.is_bad for result in results) else Exit.PASSED


def main() -> Exit:
    try:
        return validate(parse_request())
    except (CannotRunError, OSError) as error:
        print(f"run_tests.py: {error}", file=sys.stderr)
        return Exit.CANNOT_RUN
    except KeyboardInterrupt:
        return Exit.INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
