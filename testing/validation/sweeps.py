"""What there is to run: the testers, their options and their sizes."""

import argparse
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from validation import CannotRunError

GROUPS = {
    "lu": "LU and its solvers",
    "qr": "QR, its Q and least squares",
    "chol": "Cholesky and its solvers",
    "hesv": "LDL and its solvers",
    "syev": "the Hermitian eigensolvers",
    "geev": "the nonsymmetric eigensolvers",
    "svd": "the SVD, and the solution of least norm",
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
    """Runs of one tester in its precisions, as its file in testing/routines describes them."""

    groups: str
    testers: dict[str, str]  # by the precision's letter
    shape: Shape
    options: list[str]


def parse_sweeps(text: str) -> list[Sweep]:
    """Takes the output of magma_tester --sweeps, and orders it by group."""
    sweeps = [Sweep(**{**fields, "shape": Shape[fields["shape"]]}) for fields in json.loads(text)]
    return sorted(sweeps, key=lambda sweep: list(GROUPS).index(sweep.groups.split()[0]))


@dataclass(frozen=True)
class Choice:
    sweep: Sweep
    tester: str
    options: str


def choose(request: argparse.Namespace, sweeps: Sequence[Sweep]) -> Iterator[Choice]:
    """Starting CUDA costs more than most sizes, so the options are dealt over the precisions."""
    names = {"testing_" + Path(name).name.removeprefix("testing_") for name in request.names}
    unknown = names - {tester for sweep in sweeps for tester in sweep.testers.values()}
    if unknown:
        raise CannotRunError(f"there is no {', '.join(sorted(unknown))}; --list shows the testers")
    groups = set(request.groups if request.groups or names else GROUPS)

    for sweep in sweeps:
        testers = [tester for x, tester in sweep.testers.items() if x in request.precisions]
        if groups.isdisjoint(sweep.groups.split()):
            testers = [tester for tester in testers if tester in names]
        if request.all_options:
            pairs = list(itertools.product(testers, sweep.options))
        else:
            dealt = zip(itertools.cycle(testers), itertools.cycle(sweep.options))
            pairs = list(itertools.islice(dealt, max(len(testers), len(sweep.options))))
        yield from (Choice(sweep, tester, options) for tester, options in pairs)
