"""Times tephra.sparse.cg beside CuPy's cg on the 7-point Poisson matrix, and checks both."""

import argparse
import importlib
import inspect
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import tephra.sparse

# By name, since they have no type annotations.
cupy = importlib.import_module("cupy")
cupy_sparse = importlib.import_module("cupyx.scipy.sparse")
cupy_linalg = importlib.import_module("cupyx.scipy.sparse.linalg")
scipy_sparse = importlib.import_module("scipy.sparse")

TOLERANCE = 1e-8


def milliseconds(cg: Callable[..., tuple[Any, int]], matrix: Any) -> float:
    """The median of five solves after a warm-up."""
    a, b = cupy_sparse.csr_matrix(matrix), cupy.ones(matrix.shape[0])
    tolerance = "rtol" if "rtol" in inspect.signature(cg).parameters else "tol"  # older CuPy
    times = []
    for _ in range(6):
        cupy.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        x, info = cg(a, b, **{tolerance: TOLERANCE})
        cupy.cuda.runtime.deviceSynchronize()
        times.append(time.perf_counter() - start)
    residual = np.linalg.norm(1 - matrix @ x.get()) / matrix.shape[0] ** 0.5
    if info != 0 or not residual <= 1.1 * TOLERANCE:
        raise SystemExit(f"{cg.__module__}.cg gave info {info} and the residual {residual}")
    return 1e3 * statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sides", nargs="*", type=int, default=[64], help="points along an edge")
    sides = parser.parse_args().sides
    print(f"| Side | Tephra, ms | CuPy {cupy.__version__}, ms | CuPy / Tephra |\n|:--|--:|--:|--:|")
    for side in sides:
        line = scipy_sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
        matrix = scipy_sparse.kronsum(scipy_sparse.kronsum(line, line), line, format="csr")
        matrix.eliminate_zeros()
        ours, theirs = (milliseconds(cg, matrix) for cg in (tephra.sparse.cg, cupy_linalg.cg))
        print(f"| {side} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
