"""Dry runs for editors without our client: Markdown files outside the project."""

import re
from collections.abc import Iterable
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.paths import absolute
from intentlang_ls.lsp.report_folder import report_folder
from intentlang_ls.lsp.session import Session
from intentlang_ls.reports.dry_run_layout import SpellLink
from intentlang_ls.reports.layout import Part
from intentlang_ls.reports.markdown import render_markdown
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.workspace.files import write_text


def link_speller(dry_run: DryRun) -> SpellLink:
    def spell(link: SourceLink) -> str:
        name = absolute(dry_run.folder / link.path) if dry_run.folder and link.path else "line"
        return f"{name}:{link.line}"

    return spell


def show_report(session: Session, dry_run: DryRun, parts: Iterable[Part]) -> None:
    # Each report gets a new file: an editor that has the last one open may not read it again.
    subject = dry_run.scenario.subject
    folder, name = (
        Path(report_folder().name),
        re.sub(r"[^A-Za-z0-9-]", "_", subject.name if subject else ""),
    )
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"dry-run-{name[:40]}-{len(list(folder.iterdir())) + 1}.md"
    write_text(path, render_markdown(dry_run.title, parts) + "\n")
    session.show_file(path, fallback=f"The dry run's report is in {path}")
