"""The results as JUnit XML."""

import re
from collections import Counter
from xml.etree import ElementTree

from validation.jobs import Result, Verdict
from validation.machine import Machine


def xml_text(text: str) -> str:
    """XML cannot hold these characters, even escaped."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def junit(results: list[Result], machine: Machine, seconds: float) -> ElementTree.ElementTree:
    def add(parent: ElementTree.Element, tag: str, **values: object) -> ElementTree.Element:
        texts = {name: xml_text(str(value)) for name, value in values.items()}
        return ElementTree.SubElement(parent, tag, texts)

    counts = Counter(result.verdict for result in results)
    root = ElementTree.Element("testsuites")
    suite = add(
        root,
        "testsuite",
        name="magma",
        tests=len(results),
        failures=counts[Verdict.FAILED],
        errors=counts[Verdict.ERROR],
        skipped=counts[Verdict.NOT_RUN],
        time=f"{seconds:.3f}",
    )
    properties = add(suite, "properties")
    add(properties, "property", name="backend", value="host" if machine.is_host else "cuda")
    for number, device in enumerate(machine.devices):
        add(properties, "property", name=f"device {number}", value=device)
    tags = {Verdict.FAILED: "failure", Verdict.ERROR: "error", Verdict.NOT_RUN: "skipped"}
    for result in results:
        job, took = result.job, f"{result.seconds:.3f}"
        case = add(suite, "testcase", classname=job.group, name=job.name, time=took)
        if result.verdict in tags:
            outcome = add(case, tags[result.verdict], message=result.cause)
            outcome.text = xml_text(result.explanation())
    ElementTree.indent(root)
    return ElementTree.ElementTree(root)
