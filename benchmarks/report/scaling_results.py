"""Reads the JSON files that benchmark_scaling writes."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.report.results import RESIDUAL_LIMIT, SCALING_KEY, Case, ReportError, documents


class Measured(NamedTuple):
    devices: int
    ms: float
    residual: float
    flop_shares: list[float]
    busy_ms: list[float]


class Modelled(NamedTuple):
    cards: int
    link_gbs: float
    ms: float


class Assumptions(NamedTuple):
    latency_us: float
    operation_us: float
    event_us: float


@dataclass(frozen=True)
class Study:
    case: Case
    gpu_ms: float
    measured: list[Measured]  # from one device up
    notes: list[str]
    model: list[Modelled]  # from one card up

    def model_by_link(self) -> dict[float, list[Modelled]]:
        links = dict.fromkeys(run.link_gbs for run in self.model)
        return {link: [run for run in self.model if run.link_gbs == link] for link in links}

    def model_speedup(self, run: Modelled) -> float:
        return self.model[0].ms / run.ms


@dataclass(frozen=True)
class Scaling:
    file: str
    date: datetime
    context: dict[str, Any]
    devices: list[str]
    studies: list[Study]
    assumptions: Assumptions | None

    @property
    def shares_hardware(self) -> bool:
        return len(set(self.devices)) < len(self.devices)

    @property
    def hardware(self) -> str:
        names = ", ".join(dict.fromkeys(self.devices))
        return f"{len(self.devices)} logical devices on {names}" if self.shares_hardware else names


def read_modelled(entry: dict[str, Any]) -> Modelled:
    return Modelled(entry["cards"], entry["link_gbs"], entry["prediction"]["ms"])


def read_study(entry: dict[str, Any]) -> Study:
    measured = [Measured(**run) for run in entry["measured"]]
    for residual in [entry["gpu_residual"], *(run.residual for run in measured)]:
        if not residual < RESIDUAL_LIMIT:
            raise ValueError(f"a residual is {residual}")
    case = Case(entry["routine"], entry["precision"], entry["n"], entry["n"])
    model = [read_modelled(run) for run in entry["model"]]
    return Study(case, entry["gpu_ms"], measured, entry["notes"], model)


def read_scaling(file: str, document: dict[str, Any]) -> Scaling:
    try:
        context = document["context"]
        assumed = document.get("model_assumptions")
        return Scaling(
            file,
            datetime.fromisoformat(context["date"]),
            context,
            document["devices"],
            [read_study(entry) for entry in document[SCALING_KEY]],
            Assumptions(*(assumed[name] for name in Assumptions._fields)) if assumed else None,
        )
    except (KeyError, TypeError, ValueError) as error:
        raise ReportError(f"{file} is not a result of benchmark_scaling: {error!r}") from error


def read_scalings(folder: Path) -> list[Scaling]:
    """The newest run of each set of devices and cases."""
    found = [read_scaling(path.name, d) for path, d in documents(folder) if SCALING_KEY in d]
    newest = {
        (run.hardware, *(study.case for study in run.studies)): run
        for run in sorted(found, key=lambda run: run.date)
    }
    return list(newest.values())
