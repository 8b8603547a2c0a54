"""Rewrites the parts of the pages that lie between their markers."""

import argparse
import re
import sys
from pathlib import Path

from benchmarks.report.batched_tables import batched_section
from benchmarks.report.driver_tables import driver_blocks
from benchmarks.report.eigen_tables import eigen_blocks
from benchmarks.report.plots import save_plots
from benchmarks.report.results import ReportError, Run, read_machines
from benchmarks.report.scaling_plot import save_scaling_plot
from benchmarks.report.scaling_results import read_scalings
from benchmarks.report.scaling_tables import scaling_section
from benchmarks.report.tables import section

BEGIN = "<!-- results:begin -->"
END = "<!-- results:end -->"
BATCHED_BEGIN = "<!-- batched:begin -->"
BATCHED_END = "<!-- batched:end -->"
SCALING_BEGIN = "<!-- scaling:begin -->"
SCALING_END = "<!-- scaling:end -->"


def surroundings(page: Path, begin: str, end: str) -> tuple[str, str]:
    """The text to keep, with the markers."""
    before, _, rest = page.read_text().partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise ReportError(f"{page} needs a line {begin} and, after it, a line {end}")
    return before + begin, end + after


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))


def update_scaling_page(results: Path, page: Path) -> None:
    runs = read_scalings(results)
    if not runs:
        return
    before, after = surroundings(page, SCALING_BEGIN, SCALING_END)
    (page.parent / "plots").mkdir(exist_ok=True)
    sections = []
    for run in runs:
        plot = f"plots/{file_stem(Path(run.file).stem)}.png"
        save_scaling_plot(run, page.parent / plot)
        sections.append(scaling_section(run, f"![Speed-ups and shares of the flops]({plot})"))
    page.write_text("\n\n".join([before, *sections, after]))


def update_page(results: Path, page: Path) -> list[str]:
    """Returns the trials that failed, whose times the page leaves out."""
    before, after = surroundings(page, BEGIN, END)
    machines = read_machines(results)
    sections = []
    for machine, runs in machines.items():
        plots = save_plots(runs, page.parent / "plots", file_stem(machine))
        images = [f"![{caption}](plots/{file.name})" for caption, file in plots.items()]
        sections += [section(runs, images), *eigen_blocks(runs), *driver_blocks(runs)]
    page.write_text("\n\n".join([before, *sections, after]))
    return failed_trials(machines)


def update_batched_part(results: Path, page: Path) -> list[str]:
    """Returns the trials that failed, as update_page does."""
    machines = read_machines(results, batched=True)
    if machines:
        before, after = surroundings(page, BATCHED_BEGIN, BATCHED_END)
        page.write_text("\n\n".join([before, *map(batched_section, machines.values()), after]))
    return failed_trials(machines)


def insert_printed_tables(results: Path, page: Path) -> None:
    """What a program has printed into <name>.md goes between the markers of that name."""
    for file in sorted(results.glob("*.md")):
        markers = (f"<!-- {file.stem}:{edge} -->" for edge in ("begin", "end"))
        before, after = surroundings(page, *markers)
        page.write_text("\n\n".join([before, file.read_text().strip(), after]))


def failed_trials(machines: dict[str, list[Run]]) -> list[str]:
    return [
        f"{run.file}: {case.name}/{contender}"
        for runs in machines.values()
        for run in runs
        for case, timings in run.cases.items()
        for contender, timing in timings.items()
        if timing is None
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.report", description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("benchmarks/results"))
    parser.add_argument("--page", type=Path, default=Path("docs/performance.md"))
    parser.add_argument("--scaling-page", type=Path, default=Path("docs/multi-gpu.md"))
    arguments = parser.parse_args()
    try:
        failures = update_page(arguments.results, arguments.page)
        failures += update_batched_part(arguments.results, arguments.page)
        insert_printed_tables(arguments.results, arguments.page)
        update_scaling_page(arguments.results, arguments.scaling_page)
    except (OSError, ReportError) as error:
        sys.exit(str(error))
    if failures:
        sys.exit("\n  ".join(["These trials failed, so their times are left out:", *failures]))


if __name__ == "__main__":
    main()
