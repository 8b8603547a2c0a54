"""Times the Python package on small PyTorch tensors, beside the calls of C that do the same work.

Like the package, those leave the inputs as they are, put all results on the device, and wait. Their
memory is allocated beforehand. They are made through ctypes, whose own time is measured with a
function that does nothing, and taken off.
"""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import tephra

LIBRARY = ctypes.CDLL("libmagma.so.2")  # which the package has loaded
LIBRARY.magma_last_error.restype = ctypes.c_char_p
NOTHING = ctypes.CDLL(None).getpagesize
UPPER, LOWER, FULL, VECTORS, ALL_VECTORS = 121, 122, 123, 302, 304
ZERO, ONE = ctypes.c_double(0), ctypes.c_double(1)

Call = tuple[Any, ...]  # a name and its arguments


def microseconds(*functions: Callable[[], object]) -> list[float]:
    """Medians of calls in alternation, so that a drift of the machine's speed touches all."""
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(300):
        for function, own in zip(functions, times, strict=True):
            start = time.perf_counter()
            function()
            own.append(time.perf_counter() - start)
    return [1e6 * statistics.median(own) for own in times]


def in_c(calls: list[Call], function: Any = None) -> Callable[[], None]:
    """Makes the calls, or passes their arguments to `function`."""
    bound = [
        (function or LIBRARY[name], [as_argument(x) for x in arguments])
        for name, *arguments in calls
    ]

    def run() -> None:
        for routine, arguments in bound:
            routine(*arguments)

    return run


def as_argument(x: Any) -> Any:
    return ctypes.c_void_p(x.data_ptr()) if isinstance(x, torch.Tensor) else x


def equivalents(a: Any, b: Any) -> dict[str, list[Call]]:
    n = len(b)
    work, u, v = (torch.empty_like(a) for _ in range(3))
    x, values = torch.empty_like(b), torch.empty_like(b, device="cpu")
    pivots, info = torch.empty(n, dtype=torch.int32), torch.empty(1, dtype=torch.int32)
    copy = "magmablas_dlacpy", FULL, n, n, a, n, work, n, None
    transpose = "magmablas_dtranspose", n, n, a, n, work, n, None
    upload = "magma_setvector", n, 8, values, 1, x, 1, None
    unused = None, 0, None, 0, None, 0
    return {
        "cholesky": [
            ("magmablas_dlaset", FULL, n, n, ZERO, ZERO, work, n, None),
            ("magmablas_dlacpy", UPPER, n, n, a, n, work, n, None),
            ("magma_dpotrf_gpu", UPPER, n, work, n, info),
        ],
        "solve": [
            transpose,
            ("magmablas_dlacpy", FULL, n, 1, b, n, x, n, None),
            ("magma_dgesv_gpu", n, 1, work, n, pivots, x, n, info),
        ],
        "inv": [
            transpose,
            ("magmablas_dlaset", FULL, n, n, ZERO, ONE, u, n, None),
            ("magma_dgesv_gpu", n, n, work, n, pivots, u, n, info),
        ],
        "qr": [
            transpose,
            ("magma_dgeqrf2_gpu", n, n, work, n, values, info),
            ("magmablas_dlaset", LOWER, n, n, ZERO, ZERO, u, n, None),
            ("magmablas_dlacpy", UPPER, n, n, work, n, u, n, None),
            ("magma_dorgqr_gpu", n, n, n, work, n, values, None, 1, info),
        ],
        "eigh": [
            copy,
            ("magma_dsyevd_gpu", VECTORS, UPPER, n, work, n, values, *unused, info),
            upload,
        ],
        "svd": [
            copy,
            ("magma_dgesvd_gpu", ALL_VECTORS, ALL_VECTORS, n, n, work, n, values, u, n, v, n, info),
            upload,
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("order", nargs="?", type=int, default=8)
    n = parser.parse_args().order
    torch.manual_seed(0)
    general = torch.randn(n, n, dtype=torch.float64, device="cuda")
    a, b = general @ general.mT + torch.eye(n, device="cuda"), general[0]
    wait = "magma_queue_sync_internal", None, None, None, 0
    finish = in_c([wait])

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, float64, order {n}.\n")
    print("| Function | Python, µs | C, µs | Difference, µs |\n|:--|--:|--:|--:|")
    for name, calls in equivalents(a, b).items():
        function = partial(getattr(tephra, name), *((a, b) if name == "solve" else (a,)))
        ours, theirs, passing, waiting = microseconds(
            lambda function=function: (function(), finish()),  # type: ignore[misc]
            in_c([*calls, wait]),
            in_c([*calls, wait], NOTHING),
            in_c([wait], NOTHING),
        )
        if error := LIBRARY.magma_last_error():
            raise SystemExit(error.decode())
        ours, theirs = ours - waiting, theirs - passing
        print(f"| `{name}` | {ours:.1f} | {theirs:.1f} | {ours - theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main()
