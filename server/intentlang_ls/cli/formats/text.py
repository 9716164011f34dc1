"""Findings as text for a terminal."""

from intentlang_ls.cli.console import paint
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import display_width, printable
from intentlang_ls.reports.findings import FindingLocation, FindingReport


def _path_and_position(location: FindingLocation) -> str:
    return f"{printable(relative(location.path))}:{location.line}:{location.column}"


def render_concise(findings: list[FindingReport]) -> str:
    return "\n".join(
        f"{_path_and_position(each.location)}: {_label(each)} {each.text}" for each in findings
    )


def render_full(findings: list[FindingReport]) -> str:
    return "\n".join(map(_full, findings))


def _label(finding: FindingReport) -> str:
    return paint(f"{finding.level}[{finding.code}]", finding.level)


def _full(finding: FindingReport) -> str:
    location = finding.location
    width = len(
        str(max(each.line for each in (location, *(other for other, _ in finding.related))))
    )
    lines = [f"{_label(finding)}: {paint(finding.message, 'bold')}"]
    lines += [
        f"{' ' * width}{paint('-->', 'margin')} {_path_and_position(location)}",
        _margin("", width),
    ]
    lines += _excerpt(location, width, "^", "", finding.level)
    for other, message in finding.related:
        if other.path != location.path:
            lines.append(f"{' ' * width}{paint(':::', 'margin')} {_path_and_position(other)}")
        lines += _excerpt(other, width, "-", message, "margin")
    if finding.help:
        lines.append(
            f"{' ' * width} {paint('=', 'margin')} {paint('help:', 'bold')} {finding.help}"
        )
    return "\n".join(lines) + "\n"


def _margin(number: object, width: int) -> str:
    return paint(f"{number:>{width}} |", "margin")


def _excerpt(location: FindingLocation, width: int, mark: str, label: str, style: str) -> list[str]:
    before, inside, after = (printable(part.replace("\t", "    ")) for part in location.excerpt)
    underline = paint(f"{mark * max(display_width(inside), 1)} {label}".rstrip(), style)
    return [
        f"{_margin(location.line, width)} {before}{inside}{after}".rstrip(),
        f"{_margin('', width)} {' ' * display_width(before)}{underline}",
    ]
