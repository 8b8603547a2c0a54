"""Rewrites the part of a page that lies between the two markers."""

import argparse
import re
import sys
from pathlib import Path

from benchmarks.report.plots import save_plots
from benchmarks.report.results import ReportError, read_machines
from benchmarks.report.tables import section

BEGIN = "<!-- results:begin -->"
END = "<!-- results:end -->"


def update_page(results: Path, page: Path) -> list[str]:
    """Returns the trials that failed, whose times the page leaves out."""
    before, _, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise ReportError(f"{page} needs a line {BEGIN} and, after it, a line {END}")

    machines = read_machines(results)
    sections = []
    for machine, runs in machines.items():
        stem = "-".join(re.findall(r"[a-z0-9]+", machine.lower()))
        plots = save_plots(runs, page.parent / "plots", stem)
        images = [f"![{caption}](plots/{file.name})" for caption, file in plots.items()]
        sections.append(section(runs, images))
    page.write_text("\n\n".join([before + BEGIN, *sections, END + after]))

    return [
        f"{run.file}: {case.routine}/{case.precision}/{case.m}x{case.n}/{contender}"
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
    arguments = parser.parse_args()
    try:
        failures = update_page(arguments.results, arguments.page)
    except (OSError, ReportError) as error:
        sys.exit(str(error))
    if failures:
        sys.exit("\n  ".join(["These trials failed, so their times are left out:", *failures]))


if __name__ == "__main__":
    main()
