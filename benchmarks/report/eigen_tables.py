"""One machine's eigensolvers as Markdown."""

from benchmarks.report.results import Row, Run, latest_rows
from benchmarks.report.tables import (
    ABSENT,
    Column,
    marked_ratio,
    milliseconds,
    row_table,
    speedup_over_cusolver,
    time_of,
)

TITLES = {
    "syevd": "`syevd`, vectors",
    "syevd_values": "`syevd`, values",
    "syevdx": "`syevdx`, a tenth of the vectors",
    "sygvd": "`sygvd`, vectors",
}

# Milliseconds of a newer cuSOLVER, by order. No run of bench_factor produces these.
NEWER = "cuSOLVER 12.4.1"
NEWER_CARD = "NVIDIA H200"
NEWER_MS = {
    ("syevd", "d"): {256: 2.23, 1024: 10.9, 4096: 104, 8192: 404, 16384: 1987},
    ("syevd_values", "d"): {256: 2.11, 1024: 10.1, 4096: 97.0, 8192: 215, 16384: 613},
    ("syevd", "s"): {1024: 10.3, 4096: 79.3, 16384: 1457},
    ("syevd", "z"): {1024: 12.2, 4096: 180, 16384: 4900},
    ("syevdx", "d"): {1024: 10.7, 4096: 100, 16384: 2870},
    ("sygvd", "d"): {1024: 12.5, 4096: 117, 16384: 2251},
}
NEWER_NOTE = (
    f"The times of {NEWER} are **not from this run**. They were measured separately on an "
    f"{NEWER_CARD}."
)


def newer_ms(row: Row) -> float | None:
    """An H100 has the same processor as an H200."""
    if not any(card in row.run.machine for card in ("H100", "H200")):
        return None
    return NEWER_MS.get((row.case.routine, row.case.precision), {}).get(row.case.n)


def over_newer(row: Row) -> str:
    theirs = newer_ms(row)
    return marked_ratio(theirs / row.own.ms if theirs and row.own else None)


def over_faster_peer(row: Row) -> str:
    """Only if neither failed, so that a failure cannot improve it."""
    ratios = [row.speedup(peer) for peer in ("cusolver", "jacobi") if peer in row.timings]
    known = [ratio for ratio in ratios if ratio is not None]
    return marked_ratio(min(known) if known and len(known) == len(ratios) else None)


COLUMNS: list[Column] = [
    ("Routine", lambda row: TITLES[row.case.routine]),
    ("Precision", lambda row: row.case.precision),
    ("Size", lambda row: str(row.case.n)),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("cuSOLVER, ms", lambda row: time_of(row, "cusolver")),
    ("cuSOLVER / Tephra", speedup_over_cusolver),
    (f"{NEWER}, ms", lambda row: milliseconds(ms) if (ms := newer_ms(row)) else ABSENT),
    (f"{NEWER} / Tephra", over_newer),
]

# The name of such a case has the number of members in the place of n.
BATCH_COLUMNS: list[Column] = [
    ("Order x members", lambda row: f"{row.case.m} x {row.case.n}"),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("`XsyevBatched`, ms", lambda row: time_of(row, "cusolver")),
    ("`syevjBatched`, ms", lambda row: time_of(row, "jacobi")),
    ("The faster / Tephra", over_faster_peer),
]


def eigen_blocks(runs: list[Run]) -> list[str]:
    tephra = latest_rows(runs, "tephra")
    blocks = []
    if rows := [row for name in TITLES for row in tephra if row.case.routine == name]:
        note = [NEWER_NOTE] if any(map(newer_ms, rows)) else []
        blocks += ["#### Symmetric eigenproblems", *note, row_table(rows, COLUMNS)]
    if rows := [row for row in tephra if row.case.routine == "syevd_batched"]:
        blocks.append("#### Batches of symmetric eigenproblems, with vectors, double precision")
        blocks.append(row_table(rows, BATCH_COLUMNS))
    return blocks
