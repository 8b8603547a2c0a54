"""Progress and the summary, for a person."""

from collections import Counter

from validation.jobs import Job, Result, Verdict
from validation.machine import Machine


def show_progress(result: Result, done: int, total: int) -> None:
    if result.verdict is not Verdict.NOT_RUN:
        count = f"[{done:{len(str(total))}}/{total}]"
        line = f"{count} {result.verdict.value:6} {result.seconds:5.1f} s  {result.job.name}"
        print(line + (f": {result.cause}" if result.cause else ""), flush=True)


def notices(machine: Machine, jobs: list[Job]) -> list[str]:
    if machine.is_host:
        return [f"NO GPU IS TESTED: this run is on the host back end, because {machine.why_host}"]
    return [
        f"The mgpu testers run with {caveat}: that tests their code, not as many cards"
        for caveat in sorted({job.caveat for job in jobs if job.caveat})
    ]


def show_summary(results: list[Result], machine: Machine, seconds: float) -> None:
    for result in results:
        if result.is_bad:
            print(f"\n{result.verdict.value} {result.job.name}: {result.cause}")
            print(result.explanation())
    counts = Counter(result.verdict for result in results)
    passed = [result for result in results if result.verdict is Verdict.PASSED]
    print("", *notices(machine, [result.job for result in results]), sep="\n")
    print(
        f"{len(passed)} of {len(results)} runs passed",
        f"({sum(len(result.job.sizes) for result in passed)} sizes)",
        "on the host back end, with no GPU," if machine.is_host else "on the GPU",
        f"in {seconds:.0f} s; {counts[Verdict.FAILED]} failed,",
        f"{counts[Verdict.ERROR]} ended in an error, {counts[Verdict.NOT_RUN]} were not run",
    )
