"""Tells the provider and the API from the path of a request to the stand-in."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from intentlang_ls.drill.apis.chat_completions import ChatCompletions
from intentlang_ls.drill.apis.dialect import Dialect
from intentlang_ls.drill.apis.messages import Messages
from intentlang_ls.drill.apis.ollama import OllamaChat, OllamaGenerate
from intentlang_ls.drill.apis.responses import Responses

_DIALECTS = {
    "chat/completions": ChatCompletions(),
    "responses": Responses(),
    "messages": Messages(),
    "api/chat": OllamaChat(),
    "api/generate": OllamaGenerate(),
}
# Azure's paths start with `openai/`. A client may add `v1/` to an address that has it, or omit it.
_PATH = re.compile(
    r"/*(?P<provider>[^/]*)/*(?:openai/|v1/+)*(?:deployments/(?P<deployment>[^/]+)/)?(?P<path>.*)",
    re.DOTALL,
)


class Route(NamedTuple):
    """Where a request goes."""

    provider: str
    # The rest of the path, without a version.
    path: str
    # Azure names the model in the path.
    deployment: str | None

    @property
    def dialect(self) -> Dialect | None:
        """The API of a model call, or None for any other request."""
        return _DIALECTS.get(self.path)

    @property
    def error_dialect(self) -> Dialect:
        """The API in whose shape the client expects an error."""
        usual = "messages" if self.provider == "anthropic" else "chat/completions"
        return self.dialect or _DIALECTS["api/chat" if self.path.startswith("api/") else usual]


def route_to(target: str) -> Route:
    match = _PATH.fullmatch(unquote(target.partition("?")[0]))
    assert match
    return Route(match["provider"], match["path"].rstrip("/"), match["deployment"])
