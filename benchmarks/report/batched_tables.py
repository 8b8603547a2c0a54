"""One machine's batched results as Markdown."""

import statistics
from collections.abc import Callable

from benchmarks.report.results import Case, Row, Run, latest_rows
from benchmarks.report.tables import (
    ABSENT,
    TITLES,
    Column,
    describe,
    marked_ratio,
    milliseconds,
    row_table,
    table,
    time_of,
)

MAIN_SIZES = [8, 16, 32, 64, 128, 256, 512]
SOLVE_TITLES = {"getrs": "`getrs`", "potrs_lower": "`potrs`, lower", "getri": "`getri`"}
ENTRY_BYTES = {"s": 4, "d": 8, "c": 8, "z": 16}

# Milliseconds in double precision, by order and members. No run of bench_factor produces these.
REFERENCE_CARD = "NVIDIA H200"
REFERENCE_ROUTINES = {"lu": 0, "chol_lower": 1, "chol_upper": 1, "qr": 2}
REFERENCE_MS = {
    (8, 100000): (0.042, 0.107, 0.066),
    (16, 100000): (0.140, 0.223, 0.315),
    (32, 100000): (0.946, 0.668, 1.90),
    (64, 10000): (1.49, 0.364, 2.10),
    (128, 4000): (2.66, 0.767, 4.88),
    (256, 1000): (3.72, 0.942, 5.02),
    (512, 500): (9.84, 2.06, 12.3),
}
REFERENCE_NOTE = (
    '"Reference" is **not from this run**. It is the best time among MAGMA 2.10, MAGMA 2.6.1, '
    f"cuBLAS and cuSOLVER, measured separately on an {REFERENCE_CARD}. Both triangles of "
    "Cholesky are set against one figure, since MAGMA factors only the lower."
)

Figure = Callable[[Row], float | None]


def over_nvidia(row: Row) -> float | None:
    return row.speedup("nvidia")


def reference_ms(row: Row) -> float | None:
    times = REFERENCE_MS.get((row.case.n, row.case.members))
    if not times or row.run.machine != REFERENCE_CARD:
        return None
    return times[REFERENCE_ROUTINES[row.case.routine]]


def over_reference(row: Row) -> float | None:
    theirs = reference_ms(row)
    return theirs / row.own.ms if theirs and row.own else None


def bytes_moved(case: Case) -> int:
    """Each entry, or each of the triangle, is read once and written once."""
    entries = case.n * (case.n + 1) // 2 if case.routine.startswith("chol") else case.n**2
    return 2 * entries * case.members * ENTRY_BYTES[case.precision]


def bytes_per_ms(run: Run) -> float | None:
    copies = ((case, timings.get("memcpy")) for case, timings in run.cases.items())
    return max((bytes_moved(case) / copy.ms for case, copy in copies if copy), default=None)


def over_memory_bound(row: Row) -> float | None:
    speed = bytes_per_ms(row.run)
    return row.own.ms * speed / bytes_moved(row.case) if speed and row.own else None


def over_gemm_bound(row: Row) -> float | None:
    share = row.share_of_roof()
    return 1 / share if share else None


def plain(value: float | None) -> str:
    return ABSENT if value is None else milliseconds(value)


def geometric_mean(values: list[float | None]) -> float | None:
    """Only of a complete line, so that a failed or omitted trial cannot improve it."""
    known = [value for value in values if value is not None]
    return statistics.geometric_mean(known) if len(known) == len(values) else None


def main_cells(rows: list[Row], routine: str, precision: str) -> list[Row | None]:
    found = {
        r.case.n: r for r in rows if (r.case.routine, r.case.precision) == (routine, precision)
    }
    return [found.get(n) for n in MAIN_SIZES]


def figure_line(
    title: str, cells: list[Row | None], figure: Figure, show: Callable[[float | None], str]
) -> list[str]:
    values = [figure(row) if row else None for row in cells]
    return [title, *map(show, values), show(geometric_mean(values))]


def main_table(rows: list[Row], lines: list[list[str]]) -> list[str]:
    """The table of the lines that hold a figure, or nothing."""
    batches = {row.case.n: batch(row.case) for row in rows}
    header = ["Order x members", *(batches.get(n, str(n)) for n in MAIN_SIZES), "Geometric mean"]
    used = [line for line in lines if any(cell != ABSENT for cell in line[1:])]
    return [table(header, used)] if used else []


def batch(case: Case) -> str:
    return f"{case.n} x {case.members}"


def double_precision(rows: list[Row], routine: str) -> list[str]:
    cells = main_cells(rows, routine, "d")
    times = [time_of(row, "tephra") if row else ABSENT for row in cells]
    lines = [
        ["Tephra, ms", *times, ABSENT],
        figure_line("NVIDIA / Tephra", cells, over_nvidia, marked_ratio),
        figure_line("Reference / Tephra", cells, over_reference, marked_ratio),
        figure_line("Tephra / memory bound", cells, over_memory_bound, plain),
        figure_line("Tephra / GEMM bound", cells, over_gemm_bound, plain),
    ]
    return main_table(rows, lines)


def other_precisions(rows: list[Row]) -> list[str]:
    lines = [
        figure_line(f"{title}, {p}", main_cells(rows, routine, p), over_nvidia, marked_ratio)
        for routine, title in TITLES.items()
        for p in "scz"
    ]
    return main_table(rows, lines)


def member_time(row: Row | None) -> float | None:
    return 1e6 * row.own.ms / row.case.members if row and row.own else None


def steps_between_orders(rows: list[Row]) -> list[str]:
    """For each pair of neighbouring orders that was timed."""
    found = {(r.case.routine, r.case.n): r for r in rows if r.case.precision == "d"}
    pairs = {(routine, n) for routine, n in found if (routine, n + 1) in found}
    titles = {**TITLES, **SOLVE_TITLES}
    routines = [name for name in titles if any(name == routine for routine, _ in pairs)]

    def cell(routine: str, n: int) -> str:
        below, above = (member_time(found.get((routine, order))) for order in (n, n + 1))
        return (
            f"{plain(below)}, {plain(above)} ({above / below:.2f})" if below and above else ABSENT
        )

    orders = sorted({n for _, n in pairs})
    lines = ([f"{n}, {n + 1}", *(cell(name, n) for name in routines)] for n in orders)
    return [table(["Orders", *(titles[name] for name in routines)], lines)] if pairs else []


SOLVE_COLUMNS: list[Column] = [
    ("Routine", lambda row: SOLVE_TITLES[row.case.routine]),
    ("Order x members", lambda row: batch(row.case)),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("NVIDIA, ms", lambda row: time_of(row, "nvidia")),
    ("NVIDIA / Tephra", lambda row: marked_ratio(over_nvidia(row))),
]


def describe_with_copy(run: Run) -> str:
    speed = bytes_per_ms(run)
    return describe([run]) + (
        f" Copy: {speed / 1e9:#.3g} TB/s, read plus written." if speed else ""
    )


def batched_section(runs: list[Run]) -> str:
    tephra = latest_rows(runs, "tephra")
    rows = [row for row in tephra if row.case.routine in TITLES]
    solves = [row for name in SOLVE_TITLES for row in tephra if row.case.routine == name]
    parts = {f"{title}, double precision": double_precision(rows, r) for r, title in TITLES.items()}
    steps = steps_between_orders(tephra)
    parts["Neighbouring orders, double precision: nanoseconds per member, and their ratio"] = steps
    parts["NVIDIA's time over Tephra's, other precisions"] = other_precisions(rows)
    if solves:
        parts["Solves with one column, and inverses"] = [row_table(solves, SOLVE_COLUMNS)]

    blocks = [f"### {runs[0].machine}, batched", "\n".join(map(describe_with_copy, runs))]
    if any(map(reference_ms, rows)):
        blocks.append(REFERENCE_NOTE)
    for title, contents in parts.items():
        if contents:
            blocks += [f"#### {title}", *contents]
    return "\n\n".join(blocks)
