"""One machine's results as Markdown."""

from collections.abc import Callable, Iterable

from benchmarks.report.results import Case, Row, Run, latest_rows

TITLES = {
    "lu": "LU",
    "qr": "QR",
    "chol_lower": "Cholesky, lower",
    "chol_upper": "Cholesky, upper",
    "qr_illcond": "QR, ill-conditioned",
}
ABSENT = "-"

Column = tuple[str, Callable[[Row], str]]


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    rule = [":--"] + ["--:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *lines])


def size(case: Case) -> str:
    return str(case.n) if case.m == case.n else f"{case.m} x {case.n}"


def time_of(row: Row, contender: str) -> str:
    if contender not in row.timings:
        return ABSENT
    timing = row.timings[contender]
    if timing is None:
        return "failed"
    return f"{timing.ms:.0f}" if timing.ms >= 100 else f"{timing.ms:#.3g}"


def speedup_over_cusolver(row: Row) -> str:
    ratio = row.speedup("cusolver")
    if ratio is None:
        return ABSENT
    return f"{ratio:.2f}" if ratio >= 1 else f"**{ratio:.2f} (loss)**"


def share_of_roof(row: Row) -> str:
    share = row.share_of_roof()
    return ABSENT if share is None else f"{share:.1%}"


COLUMNS: list[Column] = [
    ("Size", lambda row: size(row.case)),
    ("Precision", lambda row: row.case.precision),
    ("Tephra, ms", lambda row: time_of(row, "tephra")),
    ("`geqrf_gpu`, ms", lambda row: time_of(row, "tephra_dt")),
    ("cuSOLVER, ms", lambda row: time_of(row, "cusolver")),
    ("LAPACK, ms", lambda row: time_of(row, "lapack")),
    ("cuSOLVER / Tephra", speedup_over_cusolver),
    ("Tflop/s", lambda row: f"{row.own.tflops:#.3g}" if row.own else ABSENT),
    ("Share of roof", share_of_roof),
]


def routine_table(rows: list[Row]) -> str:
    used = [column for column in COLUMNS if any(column[1](row) != ABSENT for row in rows)]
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


def describe(run: Run) -> str:
    context = run.context
    facts = [f"Tephra {context['tephra']}", context["cpu"]]
    facts.append(
        f"{context['blas']} ({context['blas_kernel']} kernels, {context['blas_threads']} threads)"
    )
    if "gpu" in context:
        facts.append(
            f"CUDA {context['cuda_runtime']} (driver {context['cuda_driver']}), "
            f"cuBLAS {context['cublas']}, cuSOLVER {context['cusolver']}"
        )
    facts += [f"`{key}={value}`" for key, value in context.items() if key.startswith("MAGMA_")]
    roofs = [f"{letter} {rate:#.3g}" for letter in "sdcz" if (rate := run.roof(letter))]
    if roofs:
        facts.append(f"GEMM roof in Tflop/s: {', '.join(roofs)}")
    return f"- `{run.file}`: {'; '.join(facts)}."


def section(runs: list[Run], images: list[str]) -> str:
    default = latest_rows(runs, "tephra")
    hybrid = latest_rows(runs, "hybrid")
    blocks = [f"### {runs[0].machine}", "\n".join(map(describe, runs)), *images]
    if any(row.speedup("cusolver") for row in default if row.case.precision == "d"):
        blocks.append("#### cuSOLVER's time over Tephra's, double precision")
        blocks.append(overview(default, speedup_over_cusolver))
    for routine, title in TITLES.items():
        if rows := [row for row in default if row.case.routine == routine]:
            blocks += [f"#### {title}", routine_table(rows)]
    if any(row.case.precision == "d" for row in hybrid):
        blocks.append("#### Hybrid (`MAGMA_PANEL=cpu`), double precision, ms")
        blocks.append(overview(hybrid, lambda row: time_of(row, "hybrid")))
    return "\n\n".join(blocks)
