"""Draws one run of benchmark_scaling, whose JSON is on the standard input."""

import argparse
import json
import sys
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.report.results import ReportError
from benchmarks.report.scaling_results import Scaling, Study, read_scaling
from benchmarks.report.tables import TITLES


def draw_speedups(axes: Axes, study: Study, shares_hardware: bool) -> None:
    counts = sorted({run.devices for run in study.measured} | {run.cards for run in study.model})
    axes.plot(counts, counts, "k:", linewidth=1, label="ideal")
    axes.plot(
        [run.devices for run in study.measured],
        [study.gpu_ms / run.ms for run in study.measured],
        "o-",
        label="measured, on shared hardware" if shares_hardware else "measured",
    )
    for link, runs in study.model_by_link().items():
        speedups = [study.model_speedup(run) for run in runs]
        axes.plot([run.cards for run in runs], speedups, "x--", label=f"model, {link:g} GB/s")
    axes.set(title=TITLES[study.case.routine], xlabel="devices", ylabel="speed-up")
    axes.set(xticks=counts, ylim=(0, None))
    axes.grid(visible=True, alpha=0.3)


def draw_shares(axes: Axes, study: Study) -> None:
    for run in study.measured:
        below = 0.0
        for device, share in enumerate(run.flop_shares):
            bar = axes.bar(run.devices, share, bottom=below, color=f"C{device}", alpha=0.5)
            axes.bar_label(bar, [f"{share:.0%}" if share else ""], label_type="center", fontsize=8)
            below += share
    axes.set(xticks=[run.devices for run in study.measured], ylim=(0, 1), yticks=[])
    axes.set(xlabel="devices", ylabel="shares of the flops")


def save_scaling_plot(run: Scaling, file: Path) -> None:
    columns = len(run.studies)
    figure = Figure(figsize=(max(8, 3 * columns), 6.5), layout="constrained")
    grid = figure.add_gridspec(2, columns, height_ratios=[3, 2])
    for column, study in enumerate(run.studies):
        draw_speedups(figure.add_subplot(grid[0, column]), study, run.shares_hardware)
        draw_shares(figure.add_subplot(grid[1, column]), study)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    case = run.studies[0].case
    figure.suptitle(f"{run.hardware}\nprecision {case.precision}, n = {case.n}")
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the picture to write")
    file = parser.parse_args().file
    try:
        save_scaling_plot(read_scaling("the input", json.load(sys.stdin)), file)
    except (OSError, ValueError, ReportError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
