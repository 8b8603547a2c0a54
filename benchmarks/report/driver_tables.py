"""One machine's SVD, geev, LDL, mixed precision and batches of varying size as Markdown."""

from benchmarks.report.results import Row, Run, latest_rows
from benchmarks.report.tables import ABSENT, Column, marked_ratio, row_table, size, time_of

TITLES = {
    "gesvd": "`gesvd`, vectors",
    "gesvd_values": "`gesvd`, values",
    "sytrf_saddle": "`sytrf`, saddle point",
}

# The heading of each group, and what it calls the contenders cusolver and baseline.
GROUPS = {
    "svd": ("The SVD and pivoted QR", "cuSOLVER", "QR without pivots"),
    "geev": ("Nonsymmetric eigenvalues", "cuSOLVER", ""),
    "ldl": ("Symmetric indefinite factorization", "cuSOLVER", ""),
    "mixed": ("Mixed-precision solvers", "cuSOLVER", "Double precision"),
    "varying": ("Batches of varying size", "Grouped GEMM", "Sorted batches"),
}


def title(row: Row) -> str:
    routine = row.case.routine.removesuffix("_outliers")
    if row.case.group == "geev":
        return f"`{row.case.precision}geev`, {'vectors' if routine == 'geev' else 'values'}"
    return TITLES.get(routine, f"`{routine}`")


def extent(row: Row) -> str:
    """The name of a batch has the number of members in the place of n."""
    order, members = row.case.m, row.case.n
    if row.case.routine.endswith("_outliers"):
        return f"{members} of order 1 to {order // 4}, with 1% at {order}"
    if row.case.group == "varying":
        return f"{members} of order 1 to {order}"
    return f"{members} of order {order}" if "batched" in row.case.routine else size(row.case)


def steps(row: Row) -> str:
    if not row.own or row.own.steps is None:
        return ABSENT
    return f"{row.own.steps:.0f}" if row.own.steps >= 0 else "**gave up**"


def beside(contender: str, name: str) -> list[Column]:
    return [
        (f"{name}, ms", lambda row: time_of(row, contender)),
        (f"{name} / Tephra", lambda row: marked_ratio(row.speedup(contender))),
    ]


def driver_blocks(runs: list[Run]) -> list[str]:
    tephra = latest_rows(runs, "tephra")
    blocks = []
    for group, (heading, peer, baseline) in GROUPS.items():
        columns: list[Column] = [
            ("Routine", title),
            ("Size", extent),
            ("Tephra, ms", lambda row: time_of(row, "tephra")),
            ("Steps", steps),
            *beside("cusolver", peer),
            *beside("baseline", baseline),
            *beside("lapack", "LAPACK"),
        ]
        if rows := [row for row in tephra if row.case.group == group]:
            blocks += [f"#### {heading}", row_table(rows, columns)]
    return blocks
