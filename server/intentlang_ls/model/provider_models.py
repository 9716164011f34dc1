"""Tells which models a provider is known not to have."""

from collections.abc import Iterable

from intentlang_ls.model.agent import bare_model, is_provider_guessed, provider_of

# OpenAI's open models have names like its hosted ones, and Ollama serves them.
_OPEN_WEIGHTS = "gpt-oss"


def provider_lacks(provider: str, name: str, written: Iterable[str]) -> bool:
    """Tells whether a provider is known to refuse the model name that a request carries.

    `written` are the program's models, with their prefixes. A provider has each model that the
    program puts there, since `openai/claude-haiku-4-5` means a gateway with OpenAI's API.
    """
    if not name:
        return True
    spellings = [name, *(each for each in written if bare_model(each) == name)]
    homes = {provider_of(each) for each in spellings if not is_provider_guessed(each)}
    if provider == "ollama" and (is_provider_guessed(name) or name.startswith(_OPEN_WEIGHTS)):
        return False  # A local model may have any name.
    return bool(homes) and provider not in homes
