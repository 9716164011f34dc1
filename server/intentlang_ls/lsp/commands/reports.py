"""Dry runs for editors without our client: Markdown files outside the project."""

import re
from collections.abc import Iterable
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import markdown_text
from intentlang_ls.lsp.report_folder import report_folder
from intentlang_ls.lsp.session import Session
from intentlang_ls.reports.markdown import Markdown
from intentlang_ls.reports.parts import Part, Section
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.workspace.files import write_text


def show_report(session: Session, dry_run: DryRun, parts: Iterable[Part]) -> None:
    """Writes the parts to a Markdown file, and asks the editor to show it."""

    def spell(link: SourceLink) -> str:
        name = absolute(dry_run.folder / link.path) if dry_run.folder and link.path else "line"
        return markdown_text(f"{name}:{link.line}")

    # Each report gets a new file: an editor that has the last one open may not read it again.
    subject = dry_run.scenario.subject
    folder, name = (
        Path(report_folder().name),
        re.sub(r"[^A-Za-z0-9-]", "_", subject.name if subject else ""),
    )
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"dry-run-{name[:40]}-{len(list(folder.iterdir())) + 1}.md"
    write_text(path, Markdown(spell).render([Section(dry_run.title, list(parts))]) + "\n")
    session.show_file(path, fallback=f"The dry run's report is in {path}")
