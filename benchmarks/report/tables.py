"""One machine's results as Markdown."""

from collections.abc import Callable, Iterable
from typing import Any

from benchmarks.report.results import Case, Row, Run, latest_rows

TITLES = {
    "lu": "LU",
    "qr": "QR",
    "chol_lower": "Cholesky, lower",
    "chol_upper": "Cholesky, upper",
    "qr_illcond": "QR, ill-conditioned",
}
SOLVE_TITLES = {
    "gesv": "`gesv`",
    "gels": "`gels`",
    "inverse": "`getrf` and `getri`",
    "potri_lower": "`potri`, lower",
    "potri_upper": "`potri`, upper",
    "getrs": "`getrs`",
    "potrs_lower": "`potrs`, lower",
    "potrs_upper": "`potrs`, upper",
    "ormqr": "`ormqr`",
    "orgqr": "`orgqr`",
}
ESTIMATES = ["gecon", "pocon", "trcon"]
ABSENT = "-"

Column = tuple[str, Callable[[Row], str]]


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    rule = [":--"] + ["--:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *lines])


def size(case: Case) -> str:
    return str(case.n) if case.m == case.n else f"{case.m} x {case.n}"


def milliseconds(ms: float) -> str:
    return f"{ms:.0f}" if ms >= 99.95 else f"{ms:#.3g}"


def time_of(row: Row, contender: str) -> str:
    if contender not in row.timings:
        return ABSENT
    timing = row.timings[contender]
    if timing is None:
        return "failed"
    return milliseconds(timing.ms)


def marked_ratio(ratio: float | None) -> str:
    if ratio is None:
        return ABSENT
    return f"{ratio:.2f}" if ratio >= 1 else f"**{ratio:.2f} (loss)**"


def speedup_over_cusolver(row: Row, peer: str = "cusolver") -> str:
    return marked_ratio(row.speedup(peer))


def rate(row: Row) -> str:
    return f"{row.own.tflops:#.3g}" if row.own else ABSENT


def share_of_roof(row: Row) -> str:
    share = row.share_of_roof()
    return ABSENT if share is None else f"{share:.1%}"


def capped_speed(row: Row) -> str:
    capped, uncapped = row.timings.get("host_capped"), row.timings.get("host_pinned")
    return f"{uncapped.ms / capped.ms:.2f}" if capped and uncapped else ABSENT


def memory_under_cap(row: Row) -> str:
    timing = row.timings.get("host_capped")
    if not timing or timing.memory_cap is None or timing.memory_peak is None:
        return ABSENT
    text = f"{timing.memory_peak / 2**20:.0f} of {timing.memory_cap / 2**20:.0f}"
    return text if timing.memory_peak <= timing.memory_cap else f"**{text} (exceeded)**"


COLUMNS: list[Column] = [
    ("Size", lambda row: size(row.case)),
    ("Precision", lambda row: row.case.precision),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("`geqrf_gpu`, ms", lambda row: time_of(row, "tephra_dt")),
    ("cuSOLVER, ms", lambda row: time_of(row, "cusolver")),
    ("LAPACK, ms", lambda row: time_of(row, "lapack")),
    ("cuSOLVER / Tephra", speedup_over_cusolver),
    ("Tflop/s", rate),
    ("Share of roof", share_of_roof),
]


def time_and_residual(contender: str, name: str) -> list[Column]:
    def residual(row: Row) -> str:
        timing = row.timings.get(contender)
        return f"{timing.residual:#.2g}" if timing else ABSENT

    return [(f"{name}, ms", lambda row: time_of(row, contender)), ("Residual", residual)]


ACCURACY_COLUMNS: list[Column] = [
    ("Routine", lambda row: TITLES[row.case.routine]),
    ("Precision", lambda row: row.case.precision),
    ("Size", lambda row: size(row.case)),
    *time_and_residual("tephra", "Tephra"),
    *time_and_residual("plain", "Plain"),
    *time_and_residual("cusolver", "cuSOLVER"),
    ("cuSOLVER / Tephra", speedup_over_cusolver),
]


HOST_COLUMNS: list[Column] = [
    ("Routine", lambda row: TITLES[row.case.routine]),
    ("Size", lambda row: size(row.case)),
    ("Pageable, ms", lambda row: time_of(row, "host_pageable")),
    ("Copies and cuSOLVER, ms", lambda row: time_of(row, "host_cusolver")),
    ("Copies and cuSOLVER / pageable", lambda row: speedup_over_cusolver(row, "host_cusolver")),
    ("Pinned, ms", lambda row: time_of(row, "host_pinned")),
    ("Pinned and capped, ms", lambda row: time_of(row, "host_capped")),
    ("Capped speed / uncapped", capped_speed),
    ("Peak of cap, MiB", memory_under_cap),
]


SOLVE_COLUMNS: list[Column] = [
    ("Routine", lambda row: SOLVE_TITLES[row.case.routine]),
    ("Size", lambda row: size(row.case)),
    ("Columns", lambda row: str(row.case.columns)),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("cuSOLVER, ms", lambda row: time_of(row, "cusolver")),
    ("cuSOLVER / Tephra", speedup_over_cusolver),
    ("Tflop/s", rate),
]


ESTIMATE_COLUMNS: list[Column] = [
    ("Routine", lambda row: f"`{row.case.routine}`"),
    ("Size", lambda row: size(row.case)),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("LAPACK, ms", lambda row: time_of(row, "lapack")),
    ("LAPACK / Tephra", lambda row: marked_ratio(row.speedup("lapack"))),
]


def row_table(rows: list[Row], columns: list[Column]) -> str:
    used = [column for column in columns if any(column[1](row) != ABSENT for row in rows)]
    ordered = sorted(rows, key=lambda row: "dscz".index(row.case.precision))
    return table([title for title, _ in used], ([cell(r) for _, cell in used] for r in ordered))


def overview(rows: list[Row], cell: Callable[[Row], str]) -> str:
    """Sizes down and routines across, in double precision."""
    cells = {row.case: cell(row) for row in rows if row.case.precision == "d"}
    routines = [name for name in TITLES if any(case.routine == name for case in cells)]
    lines = []
    for m, n in sorted({(case.m, case.n) for case in cells}):
        cases = [Case(routine, "d", m, n) for routine in routines]
        lines.append([size(cases[0]), *(cells.get(case, ABSENT) for case in cases)])
    return table(["Size", *(TITLES[name] for name in routines)], lines)


def facts(context: dict[str, Any]) -> list[str]:
    found = [f"Tephra {context['tephra']}", context["cpu"]]
    found.append(
        f"{context['blas']} ({context['blas_kernel']} kernels, {context['blas_threads']} threads)"
    )
    if "gpu" in context:
        found.append(
            f"CUDA {context['cuda_runtime']} (driver {context['cuda_driver']}), "
            f"cuBLAS {context['cublas']}, cuSOLVER {context['cusolver']}"
        )
    return found + [
        f"`{key}={value}`" for key, value in context.items() if key.startswith("MAGMA_")
    ]


def describe(runs: list[Run]) -> str:
    """Runs with the same facts share a line."""
    files: dict[str, list[str]] = {}
    for run in runs:
        roofs = [f"{letter} {roof:#.3g}" for letter in "sdcz" if (roof := run.roof(letter))]
        note = f" (GEMM roof in Tflop/s: {', '.join(roofs)})" if roofs else ""
        files.setdefault("; ".join(facts(run.context)), []).append(f"`{run.file}`{note}")
    return "\n".join(f"- {', '.join(names)}: {found}." for found, names in files.items())


def section(runs: list[Run], images: list[str]) -> str:
    tephra = latest_rows(runs, "tephra")
    default = [row for row in tephra if row.case.routine in TITLES and "plain" not in row.timings]
    hybrid = latest_rows(runs, "hybrid")
    blocks = [f"### {runs[0].machine}", describe(runs), *images]
    if any(row.speedup("cusolver") for row in default if row.case.precision == "d"):
        blocks.append("#### cuSOLVER's time over Tephra's, double precision")
        blocks.append(overview(default, speedup_over_cusolver))
    for routine, title in TITLES.items():
        if rows := [row for row in default if row.case.routine == routine]:
            blocks += [f"#### {title}", row_table(rows, COLUMNS)]
    if single := [row for row in tephra if "plain" in row.timings]:
        blocks.append("#### Single precision, with tensor cores and with plain arithmetic")
        blocks.append(row_table(single, ACCURACY_COLUMNS))
    if solves := [row for name in SOLVE_TITLES for row in tephra if row.case.routine == name]:
        blocks += ["#### Solvers, double precision", row_table(solves, SOLVE_COLUMNS)]
    if estimates := [row for row in tephra if row.case.routine in ESTIMATES]:
        blocks.append("#### Condition estimates, double precision")
        blocks.append(row_table(estimates, ESTIMATE_COLUMNS))
    if any(row.case.precision == "d" for row in hybrid):
        blocks.append("#### Hybrid (`MAGMA_PANEL=cpu`), double precision, ms")
        blocks.append(overview(hybrid, lambda row: time_of(row, "hybrid")))
    if host := latest_rows(runs, "host_pageable"):
        host.sort(key=lambda row: list(TITLES).index(row.case.routine))
        blocks.append("#### Matrices in host memory, end to end, double precision")
        blocks.append(row_table(host, HOST_COLUMNS))
    return "\n\n".join(blocks)
