"""Which kind of document a URI is."""

from pkgutil import resolve_name

from intentlang_ls.lsp.document_kind import DocumentKind
from intentlang_ls.scenario.paths import SUFFIXES
from intentlang_ls.syntax.fences import MARKDOWN_SUFFIXES

# A document that ends in none of the other suffixes is a program, as an unsaved one is.
_PROGRAMS = "programs.kind:ProgramKind"
# Each of these classes under `kinds/` is imported on first use, so as not to delay the start.
_OTHER_KINDS = {
    "scenarios.kind:ScenarioKind": SUFFIXES,
    "markdown.kind:MarkdownKind": MARKDOWN_SUFFIXES,
}


class DocumentKinds:
    """The kinds of document of one session, each of which is made with that session."""

    def __init__(self, session: object) -> None:
        self._session = session
        self._loaded: dict[str, DocumentKind] = {}

    def of(self, uri: str) -> DocumentKind:
        """Returns the kind that serves a document."""
        # The query of a URI, such as that of a diff's old side, is no part of the name.
        name = uri.partition("?")[0].lower()
        matching = (kind for kind, suffixes in _OTHER_KINDS.items() if name.endswith(suffixes))
        return self._load(next(matching, _PROGRAMS))

    def in_use(self) -> list[DocumentKind]:
        """Returns the kinds that may have buffers, and last that of programs, which they read."""
        others = [self._loaded[each] for each in _OTHER_KINDS if each in self._loaded]
        return [*others, self._load(_PROGRAMS)]

    def all(self) -> list[DocumentKind]:
        """Returns every kind, for a change that closed files must follow too."""
        return [self._load(each) for each in (_PROGRAMS, *_OTHER_KINDS)]

    def _load(self, kind: str) -> DocumentKind:
        if kind not in self._loaded:
            self._loaded[kind] = resolve_name(f"{__package__}.kinds.{kind}")(self._session)
        return self._loaded[kind]
