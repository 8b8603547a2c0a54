"""One machine's square, double-precision results as pictures."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.report.results import Case, Row, Run, latest_rows
from benchmarks.report.tables import TITLES

ROUTINES = ["lu", "qr", "chol_lower", "chol_upper"]
CONTENDERS = {
    "tephra": "Tephra",
    "cusolver": "cuSOLVER",
    "hybrid": "Tephra, hybrid",
    "lapack": "CPU LAPACK",
}


def draw(
    axes: Axes, rows: list[Row], routine: str, value: Callable[[Row], float | None], style: str
) -> bool:
    """Returns whether there was anything to draw."""
    points = [
        (row.case.n, y)
        for row in rows
        if row.case == Case(routine, "d", row.case.n, row.case.n) and (y := value(row))
    ]
    axes.plot([n for n, _ in points], [y for _, y in points], style, markersize=3)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.grid(visible=True, alpha=0.3)
    return bool(points)


def rates(runs: list[Run]) -> Figure | None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    roof = max(run.roof("d") or 0 for run in runs)
    legend = {}
    for position, routine in enumerate(ROUTINES, start=1):
        axes = figure.add_subplot(2, 2, position)
        for colour, (contender, label) in enumerate(CONTENDERS.items()):
            rows = latest_rows(runs, contender)
            if draw(axes, rows, routine, lambda r: r.own.tflops if r.own else None, f"C{colour}o-"):
                legend[label] = axes.lines[-1]
        if roof and legend:
            legend["GEMM roof"] = axes.axhline(roof, color="black", linestyle="--", linewidth=1)
        axes.set(title=TITLES[routine], xlabel="n", ylabel="Tflop/s", ylim=(0, None))
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=5)
    return figure if legend else None


def speedups(runs: list[Run]) -> Figure | None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot()
    rows = latest_rows(runs, "tephra")
    legend = {}
    for colour, routine in enumerate(ROUTINES):
        if draw(axes, rows, routine, lambda row: row.speedup("cusolver"), f"C{colour}o-"):
            legend[TITLES[routine]] = axes.lines[-1]
    axes.axhline(1, color="black", linestyle="--", linewidth=1)
    versions = sorted({run.context["cusolver"] for run in runs if "cusolver" in run.context})
    peer = f"cuSOLVER {' or '.join(versions)}"
    axes.set(xlabel="n", ylabel=f"Time of {peer} over Tephra's", ylim=(0, None))
    axes.legend(legend.values(), legend.keys())
    return figure if legend else None


def save_plots(runs: list[Run], folder: Path, stem: str) -> dict[str, Path]:
    """Returns the files by caption."""
    files = {}
    for name, caption, figure in [
        ("speedup", "Speed relative to cuSOLVER", speedups(runs)),
        ("rate", "Arithmetic rate", rates(runs)),
    ]:
        if figure:
            figure.suptitle(f"{caption}, double precision, {runs[0].machine}")
            folder.mkdir(parents=True, exist_ok=True)
            files[caption] = folder / f"{stem}-{name}.png"
            figure.savefig(files[caption], dpi=110)
    return files
