"""Times the Python package beside torch.linalg, on the same tensors, and checks what it times."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

import tephra

Tensor = Any


def relative(x: Tensor, expected: Tensor) -> float:
    return float(torch.linalg.norm(x - expected) / torch.linalg.norm(expected))


# The error of a result, from that and the arguments.
ERRORS: dict[str, Callable[..., float]] = {
    "solve": lambda x, a, b: relative(a @ x, b),
    "cholesky": lambda factor, a: relative(factor @ factor.mT, a),
    "qr": lambda qr, a: max(relative(qr[0] @ qr[1], a), relative(qr[0].mT @ a, qr[1])),
    "inv": lambda x, a: relative(a @ x @ a, a),
    "eigh": lambda wv, a: relative(wv[1] * wv[0][..., None, :] @ wv[1].mT, a),
    "svd": lambda usv, a: relative(usv[0] * usv[1][..., None, :] @ usv[2], a),
}


def measure(function: Callable[..., Tensor], arguments: list[Tensor]) -> tuple[float, Tensor]:
    """The median milliseconds of the calls that fill 0.05 s after a warm-up, and a result.

    A call of over a second needs no warm-up, since smaller sizes have loaded its kernels.
    """
    times: list[float] = []
    while sum(times[1:]) < 0.05 and sum(times) < 1:
        start = time.perf_counter()
        result = function(*arguments)
        if arguments[0].is_cuda:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:] or times), result


def compare(count: int, n: int, dtype: Any, device: str) -> None:
    shape = (n, n) if count == 1 else (count, n, n)
    general = torch.randn(shape, dtype=dtype, device=device)
    identity = torch.eye(n, dtype=dtype, device=device)
    definite = general @ general.mT / n + identity
    shifted = general + 3 * n**0.5 * identity.flip(0)  # well conditioned, and needs row exchanges
    cells = []
    for name, error_of in ERRORS.items():
        arguments = [definite if name in ("cholesky", "eigh") else shifted]
        if name == "solve":
            arguments.append(general[..., :1].clone())
        theirs, _ = measure(getattr(torch.linalg, name), arguments)
        ours, result = measure(getattr(tephra, name), arguments)
        error = error_of(result, *arguments) / (n * torch.finfo(dtype).eps)
        if not error < 30:
            raise SystemExit(f"{name} of {shape} in {dtype} has the error ratio {error}")
        cells.append(f"{ours:.3g} ({theirs / ours:.2f})")
    kind = str(dtype).removeprefix("torch.")
    print(f"| {' x '.join(map(str, shape))} | {kind} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument(
        "sizes", nargs="*", default=["8", "1024", "4096", "1000x48"], help="n, or countxn"
    )
    options = parser.parse_args()
    torch.manual_seed(0)
    name = options.device if options.device == "cpu" else torch.cuda.get_device_name(options.device)
    print(f"{name}, PyTorch {torch.__version__}. Tephra's ms, and PyTorch's time over that.\n")
    print(f"| Shape | Type | {' | '.join(f'`{function}`' for function in ERRORS)} |")
    print("|:--|:--|" + "--:|" * len(ERRORS))
    for size in options.sizes:
        count, _, n = size.rpartition("x")
        for dtype in torch.float32, torch.float64:
            compare(int(count or 1), int(n), dtype, options.device)


if __name__ == "__main__":
    main()
