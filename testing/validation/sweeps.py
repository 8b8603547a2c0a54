"""What there is to run: the testers, their options and their sizes."""

import argparse
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from validation import CannotRunError

GROUPS = {
    "lu": "LU and its solvers",
    "qr": "QR, its Q and least squares",
    "chol": "Cholesky and its solvers",
    "mgpu": "the routines for several devices",
    "batched": "the batched routines",
    "blas": "BLAS and magmablas",
}

# The orders of square matrices, then the (longer, shorter) sides of the others.
SIZES = {
    "small": ((1, 2, 3, 31, 32, 33, 64, 65, 100, 129), ((2, 1), (20, 10), (150, 67))),
    "medium": ((300, 1100, 1700), ((1700, 300), (5000, 40))),
    "large": ((4100, 8200), ((8200, 2100), (100003, 100))),
}

# The same for the members of a batch.
MEMBER_SIZES = {
    "small": ((1, 2, 3, 8, 16, 17, 32, 33), ((2, 1), (20, 10))),
    "medium": ((64, 100, 129), ((150, 67),)),
    "large": ((256, 513), ((1100, 100),)),
}


class Shape(Enum):
    """The -n values that a tester takes: from each order n, and from each pair of sides m > n."""

    SQUARE = ("{n}", "")
    TALL = ("{n}", "{m},{n}")
    ANY = ("{n}", "{m},{n} {n},{m}")
    PRODUCT = ("{n}", "{m},{n},{n} {n},{m},{n} {n},{n},{m}")
    VECTOR = ("{n} {n}001", "")

    def sizes(self, scale: str, in_batches: bool) -> list[str]:
        square, oblong = self.value
        orders, sides = (MEMBER_SIZES if in_batches else SIZES)[scale]
        lines = [square.format(n=n) for n in orders] + [oblong.format(m=m, n=n) for m, n in sides]
        return " ".join(lines).split()


@dataclass(frozen=True)
class Sweep:
    groups: str
    routine: str  # or <real>/<complex>
    shape: Shape
    options: tuple[str, ...] = ("",)
    precisions: str = "sdcz"

    def tester(self, precision: str) -> str:
        return f"testing_{precision}{self.routine.split('/')[0 if precision in 'sd' else -1]}"


UPLO = ("-L", "-U")
SIDES = ("-SL -L -DN", "-SR -U -DU", "-SL -U -C -DU", "-SR -L -T -DN")
GEMM_FORMS = ("-NN", "-NT --version 2", "-CN --version 3", "-TC --version 3")
GEMV_FORMS = ("", "-T", "-C", "--incx 2 --incy -3")
STRIDES = ("", "--incx 2 --incy -3")
BOTH_FORMS = ("", "--version 2")


def batched(routine: str, shape: Shape, options: Sequence[str]) -> Sweep:
    flags = tuple(f"--batch 20 {option}" for option in options)
    return Sweep("batched", f"{routine}_batched", shape, flags)


SWEEPS = (
    Sweep("lu", "getrf_gpu", Shape.ANY, ("", "--version 2", "--version 3")),
    Sweep("lu", "getrf", Shape.ANY, ("", "--pinned")),
    Sweep("lu", "getrs_gpu", Shape.SQUARE, ("", "-T --nrhs 9", "-C", "--version 2 --nrhs 9")),
    Sweep("lu", "getrs", Shape.SQUARE, ("--nrhs 64", "-T --nrhs 65 --pinned", "-C --nrhs 64", "")),
    Sweep("lu", "gesv_gpu", Shape.SQUARE, ("", "--nrhs 9")),
    Sweep("lu", "gesv_nopiv_gpu", Shape.SQUARE),
    Sweep("lu", "gesv", Shape.SQUARE, ("", "--nrhs 9 --pinned")),
    Sweep("lu", "getri_gpu", Shape.SQUARE),
    Sweep("lu chol", "trtri_gpu", Shape.SQUARE, ("-L -DN", "-U -DN", "-L -DU", "-U -DU")),
    Sweep("chol", "potrf_gpu", Shape.SQUARE, (*UPLO, "-L --version 2", "-U --version 2")),
    Sweep("chol", "potrf", Shape.SQUARE, (*UPLO, "--pinned")),
    Sweep("chol", "potrs_gpu", Shape.SQUARE, ("-L", "-U --nrhs 9")),
    Sweep("chol", "potrs", Shape.SQUARE, ("-L --nrhs 64", "-U --nrhs 65 --pinned", "-U")),
    Sweep("chol", "posv_gpu", Shape.SQUARE, ("-L --nrhs 9", "-U")),
    Sweep("chol", "posv", Shape.SQUARE, ("-L", "-U --nrhs 9")),
    Sweep("chol", "potri_gpu", Shape.SQUARE, UPLO),
    Sweep("chol", "lauum_gpu", Shape.SQUARE, UPLO),
    Sweep("qr", "geqrf_gpu", Shape.ANY, ("", "--version 2", "--version 3")),
    Sweep("qr", "geqrf", Shape.ANY, ("", "--pinned", "--version 3")),
    Sweep("qr", "orgqr_gpu/ungqr_gpu", Shape.TALL),
    Sweep("qr", "ormqr_gpu/unmqr_gpu", Shape.ANY, ("-SL", "-SL -C", "-SR", "-SR -C")),
    Sweep("qr", "geqrs_gpu", Shape.TALL, ("", "--nrhs 9")),
    Sweep("qr", "geqrs3_gpu", Shape.TALL, ("--nrhs 9", "")),
    Sweep("qr", "gels_gpu", Shape.ANY, ("--nrhs 9", "-C")),
    Sweep("qr", "gels", Shape.ANY, ("", "-C --nrhs 9")),
    Sweep("mgpu", "getrf_mgpu", Shape.ANY),
    Sweep("mgpu", "potrf_mgpu", Shape.SQUARE, UPLO),
    Sweep("mgpu", "geqrf_mgpu", Shape.ANY),
    Sweep("mgpu", "getrf", Shape.ANY, ("--version 2",)),
    Sweep("mgpu", "potrf", Shape.SQUARE, ("-L --version 2", "-U --version 2")),
    Sweep("mgpu", "geqrf", Shape.ANY, ("--version 2",)),
    batched("getrf", Shape.ANY, BOTH_FORMS),
    batched("getrf_nopiv", Shape.ANY, BOTH_FORMS),
    batched("getrs", Shape.SQUARE, ("", "--version 2 --nrhs 9", "-T --nrhs 9", "-C --version 2")),
    batched("gesv", Shape.SQUARE, ("", "--version 2 --nrhs 9")),
    batched("getri", Shape.SQUARE, BOTH_FORMS),
    batched("potrf", Shape.SQUARE, (*UPLO, "-L --version 2", "-U --version 2")),
    batched("potrs", Shape.SQUARE, ("-L", "-U --version 2 --nrhs 9")),
    batched("posv", Shape.SQUARE, ("-L --version 2 --nrhs 9", "-U")),
    batched("geqrf", Shape.ANY, BOTH_FORMS),
    batched("geqrs", Shape.TALL, ("", "--version 2 --nrhs 9")),
    batched("trsm", Shape.ANY, SIDES),
    batched("gemm", Shape.PRODUCT, GEMM_FORMS),
    batched("gemv", Shape.ANY, GEMV_FORMS),
    Sweep("blas", "gemm", Shape.PRODUCT, ("-NN", "-NT", "-CN --version 2", "-TC")),
    Sweep("blas", "gemv", Shape.ANY, GEMV_FORMS),
    Sweep("blas", "syrk", Shape.SQUARE, ("-L", "-U -T")),
    Sweep("blas", "herk", Shape.SQUARE, ("-L", "-U -C"), "cz"),
    Sweep("blas", "trmm", Shape.SQUARE, SIDES),
    Sweep("blas", "trsm", Shape.SQUARE, SIDES),
    Sweep("blas", "axpy", Shape.VECTOR, STRIDES),
    Sweep("blas", "copy", Shape.VECTOR, STRIDES),
    Sweep("blas", "swap", Shape.VECTOR, STRIDES),
    Sweep("blas", "dot", Shape.VECTOR, STRIDES),
    Sweep("blas", "dot", Shape.VECTOR, ("--version 2",), "cz"),
    Sweep("blas", "scal", Shape.VECTOR, ("", "--incx 2")),
    Sweep("blas", "scal", Shape.VECTOR, ("--version 2",), "cz"),
    Sweep("blas", "nrm2", Shape.VECTOR, ("", "--incx 2")),
    Sweep("blas", "iamax", Shape.VECTOR, ("", "--incx 2")),
    Sweep("blas", "lacpy", Shape.ANY, ("-F", *UPLO)),
    Sweep("blas", "laset", Shape.ANY, ("-F", *UPLO)),
    Sweep("blas", "geadd", Shape.ANY),
    Sweep("blas", "lange", Shape.ANY, ("--norm 1", "--norm I", "--norm M", "--norm F")),
    Sweep("blas", "transpose", Shape.ANY),
    Sweep("blas", "transpose", Shape.SQUARE, ("--version 2",)),
    Sweep("blas", "transpose", Shape.ANY, ("--version 3",), "cz"),
    Sweep("blas", "transpose", Shape.SQUARE, ("--version 4",), "cz"),
)


@dataclass(frozen=True)
class Choice:
    sweep: Sweep
    tester: str
    options: str


def choose(request: argparse.Namespace) -> Iterator[Choice]:
    """Starting CUDA costs more than most sizes, so the options are dealt over the precisions."""
    names = {"testing_" + Path(name).name.removeprefix("testing_") for name in request.names}
    unknown = names - {sweep.tester(x) for sweep in SWEEPS for x in sweep.precisions}
    if unknown:
        raise CannotRunError(f"there is no {', '.join(sorted(unknown))}; --list shows the testers")
    groups = set(request.groups if request.groups or names else GROUPS)

    for sweep in SWEEPS:
        testers = [sweep.tester(x) for x in sweep.precisions if x in request.precisions]
        if groups.isdisjoint(sweep.groups.split()):
            testers = [tester for tester in testers if tester in names]
        if request.all_options:
            pairs = list(itertools.product(testers, sweep.options))
        else:
            dealt = zip(itertools.cycle(testers), itertools.cycle(sweep.options))
            pairs = list(itertools.islice(dealt, max(len(testers), len(sweep.options))))
        yield from (Choice(sweep, tester, options) for tester, options in pairs)
