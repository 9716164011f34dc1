"""The environment of the command: pointed at the stand-in, and without any real key."""

import re
from collections.abc import Container, Mapping

from intentlang_ls.drill.stand_in import LOOPBACK, StandIn

_DUMMY = "intentlang-drill-dummy-key"
# The word may end a longer one, as in `openaiApiKey`.
_NAME_OF_A_SECRET = re.compile(r"(keys?|token|secret|password|credentials?)(?![a-z])", re.I)
# The SDKs read further variables with these prefixes, which can hold a key or another address.
_PROVIDERS_OWN = ("OPENAI_", "ANTHROPIC_", "OLLAMA_", "AZURE_OPENAI_")


def drill_environment(
    inherited: Mapping[str, str], stand_in: StandIn, secrets: Container[str]
) -> dict[str, str]:
    """Returns the inherited variables, with the stand-in's addresses and dummy keys.

    `secrets` are the variables that the programs read their secrets from.
    """
    kept = {
        name: _DUMMY if name in secrets or _NAME_OF_A_SECRET.search(name) else value
        for name, value in inherited.items()
        if not name.upper().startswith(_PROVIDERS_OWN)
    }
    unproxied = ",".join(
        filter(None, [LOOPBACK, inherited.get("no_proxy") or inherited.get("NO_PROXY")])
    )
    return kept | {
        "OPENAI_BASE_URL": f"{stand_in.url_of('openai')}/v1",
        "ANTHROPIC_BASE_URL": stand_in.url_of("anthropic"),
        "OLLAMA_HOST": stand_in.url_of("ollama"),
        "OPENAI_API_KEY": _DUMMY,
        "ANTHROPIC_API_KEY": _DUMMY,
        "NO_PROXY": unproxied,
        "no_proxy": unproxied,
    }
