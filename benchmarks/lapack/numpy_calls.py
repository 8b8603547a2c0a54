"""Times NumPy's and SciPy's functions with and without `python -m tephra run`, and checks them."""

import argparse
import importlib
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

scipy_linalg = importlib.import_module("scipy.linalg")  # by name, since it has no type annotations

# A function of A, and A @ x from its result.
FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "eigh": (np.linalg.eigh, lambda x, w, v: v @ (w * (v.T @ x))),
    "svd": (np.linalg.svd, lambda x, u, s, vh: u @ (s * (vh @ x))),
    "eig": (np.linalg.eig, lambda x, w, v: v @ (w * np.linalg.solve(v, x))),
    "pivoted_qr": (lambda a: scipy_linalg.qr(a, pivoting=True), lambda x, q, r, p: q @ (r @ x[p])),
}


def time_calls(case: str, calls: int) -> None:
    name, _, order = case.partition(":")
    function, product = FUNCTIONS[name]
    a = np.random.default_rng(0).random((int(order), int(order))) - 0.5
    if name == "eigh":
        a = a + a.T
    for _ in range(calls):
        start = time.perf_counter()
        result = function(a)
        print(time.perf_counter() - start)
    expected = a @ a[0]
    if not np.linalg.norm(product(a[0], *result) - expected) < 1e-9 * np.linalg.norm(expected):
        sys.exit(f"{name} of order {order} is wrong")


def in_process(prefix: list[str], case: str, calls: int) -> list[float]:
    command = [sys.executable, *prefix, __file__, f"--calls={calls}", case]
    return list(map(float, subprocess.check_output(command, text=True).split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["eigh:4096"], help="function:order")
    parser.add_argument("--calls", type=int, help="time that many calls in this process alone")
    options = parser.parse_args()
    if options.calls:
        return time_calls(options.cases[0], options.calls)

    print(f"NumPy {np.__version__} on {len(os.sched_getaffinity(0))} cores, float64.\n")
    print("| Function | Order | Alone, s | First call, s | Later call, s | Alone / later |")
    print("|:--|--:|--:|--:|--:|--:|")
    for case in options.cases:
        [alone] = in_process([], case, 1)
        first, later = in_process(["-m", "tephra", "run"], case, 2)
        name, _, order = case.partition(":")
        times = f"{alone:.3f} | {first:.3f} | {later:.3f} | {alone / later:.1f}"
        print(f"| `{name}` | {order} | {times} |", flush=True)


if __name__ == "__main__":
    main()
