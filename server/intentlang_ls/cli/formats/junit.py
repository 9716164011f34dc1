"""JUnit XML, for findings and for scenarios."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import printable
from intentlang_ls.reports.findings import FindingReport
from intentlang_ls.rules.rule import Level


class JunitCase(NamedTuple):
    """One `testcase` element."""

    name: str
    # "failure", "error", "skipped" or "system-out", and the lines to put in it; or nothing.
    result: str = ""
    lines: tuple[str, ...] = ()
    kind: str = ""
    # The lines of a `system-out` beside the result.
    output: tuple[str, ...] = ()


def junit_document(suites: dict[Path, list[JunitCase]]) -> str:
    root = Element("testsuites", name="intentlang")
    _count(root, [case for cases in suites.values() for case in cases])
    for path, cases in suites.items():
        file = printable(relative(path))
        suite = SubElement(root, "testsuite", name=file)
        _count(suite, cases)
        for case in cases:
            element = SubElement(
                suite, "testcase", name=printable(case.name), classname=file, file=file
            )
            if case.result:
                detail = SubElement(element, case.result)
                detail.text = "\n".join(map(printable, case.lines))
                if case.result != "system-out":
                    detail.attrib.update(message=printable(case.lines[0]), type=case.kind)
            if case.output:
                SubElement(element, "system-out").text = "\n".join(map(printable, case.output))
    indent(root)
    document: bytes = tostring(root, "us-ascii")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + document.decode()


def _count(element: Element, cases: list[JunitCase]) -> None:
    results = [case.result for case in cases]
    counts = {
        "tests": len(cases),
        "failures": results.count("failure"),
        "errors": results.count("error"),
    }
    if skipped := results.count("skipped"):
        counts["skipped"] = skipped
    element.attrib.update({key: str(count) for key, count in counts.items()})


def render_junit(findings: list[FindingReport], paths: list[Path]) -> str:
    """Gives each finding a case, and each clean file a passing one. Advice fails nothing."""
    cases = defaultdict(list)
    for each in findings:
        name = f"{each.code} at {each.location.line}:{each.location.column}"
        result = "system-out" if each.level is Level.INFO else "failure"
        cases[each.location.path].append(JunitCase(name, result, (each.text,), each.level))
    # An imported file has findings without being among `paths`.
    files = [*paths, *cases]
    return junit_document({path: cases[path] or [JunitCase("no findings")] for path in files})
