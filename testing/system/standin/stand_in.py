"""What the scripts that run programs through libmagma_lapack.so share."""

import os
import re
from pathlib import Path
from typing import NamedTuple

STATISTICS = re.compile(
    r"^libmagma_lapack: ([\w ]+): (\d+) to Tephra, (\d+) to LAPACK, (\d+) without work\n", re.M
)
EIGEN_STEMS = ("syev", "syevd", "syevr", "syevx", "sygv", "sygvd")
SOLVER_STEMS = ("getrf", "getrs", "gesv", "potrf", "potrs", "posv", "sytrf", "sysv")
QR_STEMS = ("geqrf", "gels", "geqp3", "orgqr")
STEMS = (*SOLVER_STEMS, *QR_STEMS, "gesvd", "gesdd", "gelsd", "gelsy", "geev", *EIGEN_STEMS)
MIXED_STEMS = ("sgesv", "sposv")  # of d and z only
TOTAL = "all calls"


class Counts(NamedTuple):
    tephra: int = 0
    lapack: int = 0
    without_work: int = 0


def routine_name(precision: str, stem: str) -> str:
    if precision in "cz":
        stem = re.sub("^s", "c", re.sub("^or", "un", re.sub("^sy", "he", stem)))
    return precision + stem


def read_statistics(errors: str) -> list[tuple[str, Counts]]:
    """Each line that MAGMA_LAPACK_STATS wrote, by routine or as TOTAL."""
    return [(name, Counts(*map(int, counts))) for name, *counts in STATISTICS.findall(errors)]


def other_messages(errors: str) -> list[str]:
    return STATISTICS.sub("", errors).splitlines()


def everything_to_tephra(library: Path, block_size: int) -> dict[str, str]:
    """An environment in which even tiny calls reach the blocked code."""
    return {
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "LD_PRELOAD": str(library.absolute()),
        "MAGMA_LAPACK_MIN_N": "0",
        "MAGMA_LAPACK_STATS": "1",
        "MAGMA_NB": str(block_size),
    }
