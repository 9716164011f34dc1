"""What the editor can do, and what its user has set."""

from typing import Any

_FLAGS = {
    "snippets": "textDocument.completion.completionItem.snippetSupport",
    "nested_symbols": "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport",
    "versioned_edits": "workspace.workspaceEdit.documentChanges",
    "watches_files": "workspace.didChangeWatchedFiles.dynamicRegistration",
    "gives_settings": "workspace.configuration",
    "refreshes_diagnostics": "workspace.diagnostics.refreshSupport",
    "refreshes_hints": "workspace.inlayHint.refreshSupport",
    "refreshes_lenses": "workspace.codeLens.refreshSupport",
    "shows_progress": "window.workDoneProgress",
    "shows_documents": "window.showDocument.support",
}
# Under `intentlang`. All are on by default.
SETTINGS = ("inlayHints.worstCase", "inlayHints.fallbackChain", "codeLens.enable")


def dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Client:
    def __init__(self, params: Any) -> None:
        """`params` is the JSON of `initialize`."""
        self._capabilities = dig(params, "capabilities")
        self.settings = dict.fromkeys(SETTINGS, True)
        self.configure(dig(params, "initializationOptions"))
        command = dig(params, "initializationOptions.dryRunCommand")
        # The editor's own command that shows a dry run, if it has one.
        self.dry_run_command = command if isinstance(command, str) else ""
        offered = self._list("general.positionEncodings")
        self.encoding = next((e for e in offered if e in ("utf-8", "utf-16", "utf-32")), "utf-16")
        self.hovers_markdown = "markdown" in self._list("textDocument.hover.contentFormat")
        formats = self._list("textDocument.completion.completionItem.documentationFormat")
        self.completes_markdown = "markdown" in formats
        # Neovim pulls only for the edited buffer: a refresh passes over the other open ones.
        is_stuck = dig(params, "clientInfo.name") == "Neovim"
        self.pulls = dig(self._capabilities, "textDocument.diagnostic") is not None and not is_stuck

    def can(self, ability: str) -> bool:
        return dig(self._capabilities, _FLAGS[ability]) is True

    def configure(self, values: Any) -> bool:
        """Returns whether anything has changed."""
        given = {key: value for key in SETTINGS if isinstance(value := dig(values, key), bool)}
        before, self.settings = self.settings, self.settings | given
        return self.settings != before

    def _list(self, path: str) -> list[Any]:
        value = dig(self._capabilities, path)
        return value if isinstance(value, list) else []
