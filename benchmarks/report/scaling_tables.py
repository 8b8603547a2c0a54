"""One run of benchmark_scaling as Markdown."""

from benchmarks.report.scaling_results import Assumptions, Scaling, Study
from benchmarks.report.tables import TITLES, facts, milliseconds, table


def measured_table(studies: list[Study]) -> str:
    header = ["Routine", "Call", "Devices", "ms", "Speed-up", "Share of the flops", "Busy, ms"]
    lines = []
    for study in studies:
        title = TITLES[study.case.routine]
        lines.append([title, "`_gpu`", "1", milliseconds(study.gpu_ms), "1.00", "", ""])
        lines += [
            [
                "",
                "`_mgpu`",
                str(run.devices),
                milliseconds(run.ms),
                f"{study.gpu_ms / run.ms:.2f}",
                ", ".join(f"{share:.1%}" for share in run.flop_shares),
                ", ".join(map(milliseconds, run.busy_ms)),
            ]
            for run in study.measured
        ]
    return table(header, lines)


def notes(studies: list[Study]) -> list[str]:
    shared = [note for note in studies[0].notes if all(note in s.notes for s in studies)]
    return shared + [
        f"{TITLES[study.case.routine]}: {note}"
        for study in studies
        for note in study.notes
        if note not in shared
    ]


def model_table(studies: list[Study]) -> str:
    counts = sorted({run.cards for run in studies[0].model})[1:]
    header = ["Routine", "Assumed link, GB/s", "1 device, measured", "1 card, model"]
    lines = (
        [
            TITLES[study.case.routine],
            f"{link:g}",
            milliseconds(study.measured[0].ms),
            milliseconds(runs[0].ms),
            *(f"{milliseconds(run.ms)} ({study.model_speedup(run):.2f})" for run in runs[1:]),
        ]
        for study in studies
        for link, runs in study.model_by_link().items()
    )
    return table(header + [f"{count} cards, model" for count in counts], lines)


def describe_model(assumed: Assumptions) -> str:
    return (
        "Times are in ms, with the speed-up over the model's one card in brackets. The model "
        f"assumes {assumed.latency_us:g} us of latency for each transfer, and one thread that "
        f"submits an operation in {assumed.operation_us:g} us and an event in "
        f"{assumed.event_us:g} us."
    )


def scaling_section(run: Scaling, image: str) -> str:
    case = run.studies[0].case
    blocks = [
        f"### {run.hardware}, precision {case.precision}, n = {case.n}",
        f"`{run.file}`: {'; '.join(facts(run.context))}.",
        image,
        "#### Measured",
        *notes(run.studies),
        measured_table(run.studies),
    ]
    if run.assumptions:
        blocks.append("#### Separate cards: a model, not a measurement")
        blocks += [describe_model(run.assumptions), model_table(run.studies)]
    return "\n\n".join(blocks)
