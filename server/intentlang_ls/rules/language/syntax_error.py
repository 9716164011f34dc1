"""Reports the parser's errors, and a `package` line that is not first."""

from collections.abc import Iterator
from functools import partial

from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.rules.override_lists import list_in_environment
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Rule
from intentlang_ls.syntax.tree import Chunk, Repair

SYNTAX_ERROR = Rule(
    "syntax-error",
    Level.ERROR,
    finds="Text that the grammar rejects. It cannot be silenced or switched off.",
    consequence="The toolchain cannot read the file.",
    fixes="Safe for `=` or `:` after an attribute, wrong, missing or needless quotes, and more.",
    has_safe_fixes=True,
    bad='agent "triage" {\n  uses prompt "system"\n  model = "gpt-4o"\n}',
    good='agent "triage" { uses prompt "system" model "gpt-4o" }',
)


@SYNTAX_ERROR.checks_chunk
def check(file: SourceFile, chunk: Chunk) -> Iterator[Finding]:
    explained_until = 0
    for error in chunk.errors:
        span = Span(file, chunk, error.start, error.end)
        if finding := list_in_environment(span):
            # The further lines of the list are the same mistake.
            explained_until = finding.span.end
            yield finding
        elif error.start >= explained_until:
            fixes = partial(_fixes, span, error.repair)
            yield Finding(span, error.message, error.help, fixes=fixes)


@SYNTAX_ERROR.checks_file
def check_header(program: Program, file: SourceFile) -> Iterator[Finding]:
    for header in file.headers:
        if header.kind == "package" and header is not file.first_declaration and not header.damaged:
            advice = "A file has one `package` line, above every declaration."
            yield Finding(header.span(header.node.tokens[0]), "`package` must come first", advice)


def _fixes(span: Span, repair: Repair | None) -> Iterator[Fix]:
    if repair:
        edit = Edit(span.between(repair.start, repair.end), repair.text)
        yield Fix(repair.title, [edit], repair.safe)
