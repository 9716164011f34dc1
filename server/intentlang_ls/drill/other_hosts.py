"""The hosts of models that IntentLang has no provider for, and that the stand-in does not play."""

import re
from typing import NamedTuple


class OtherHost(NamedTuple):
    """A host, with the ways in which a program and an SDK name it."""

    name: str
    # How the names of its models start, as a regular expression.
    models: str
    # How the names of its variables start. The first is LiteLLM's.
    prefixes: tuple[str, ...]
    # Its SDKs' variables for the address, besides PREFIX_API_BASE and PREFIX_BASE_URL.
    addresses: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        """The path under which the stand-in turns its calls down."""
        return self.prefixes[0].lower()

    @property
    def address_variables(self) -> list[str]:
        usual = (f"{each}_{end}" for each in self.prefixes for end in ("API_BASE", "BASE_URL"))
        return [*usual, *self.addresses]


_AWS_SERVICES = (
    "BEDROCK",
    "BEDROCK_RUNTIME",
    "BEDROCK_AGENT_RUNTIME",
    "BEDROCK_AGENTCORE",
    "SAGEMAKER_RUNTIME",
)
OTHER_HOSTS = (
    OtherHost(
        "Bedrock",
        r"(bedrock\w*|sagemaker\w*)[/:]|arn:aws"
        r"|([a-z-]{2,6}\.)?(anthropic|amazon|meta|mistral|cohere|ai21|deepseek|openai|qwen)\.",
        (
            "AWS_BEDROCK",
            "ANTHROPIC_BEDROCK",
            "ANTHROPIC_BEDROCK_MANTLE",
            "BEDROCK_MANTLE",
            "ANTHROPIC_AWS",
        ),
        ("AWS_BEDROCK_RUNTIME_ENDPOINT", *(f"AWS_ENDPOINT_URL_{each}" for each in _AWS_SERVICES)),
    ),
    OtherHost(
        "Vertex AI",
        r"(google[_-])?vertex\w*[/:]|claude[\w.-]*@",
        ("VERTEXAI", "VERTEX", "GOOGLE_VERTEX", "ANTHROPIC_VERTEX", "ANTHROPIC_GOOGLE_CLOUD"),
    ),
    OtherHost("Gemini", r"(models/)?gemini|google[\w-]*[/:]gemini", ("GEMINI", "GOOGLE_GEMINI")),
    OtherHost("Azure AI", r"azure\w*[/:]", ("AZURE_AI",)),
    OtherHost("Cerebras", "cerebras[/:]", ("CEREBRAS",)),
    OtherHost("Cohere", r"cohere\w*[/:]", ("COHERE",), ("CO_API_URL",)),
    OtherHost("DeepInfra", "deepinfra[/:]", ("DEEPINFRA",)),
    OtherHost("DeepSeek", "deepseek[/:]", ("DEEPSEEK",)),
    OtherHost("Fireworks", r"fireworks\w*[/:]", ("FIREWORKS",)),
    OtherHost("Groq", "groq[/:]", ("GROQ",)),
    OtherHost("Hugging Face", "huggingface[/:]", ("HUGGINGFACE",), ("HF_API_BASE",)),
    OtherHost("Mistral", "mistral/", ("MISTRAL", "MISTRAL_AZURE")),
    OtherHost("OpenRouter", "openrouter[/:]", ("OPENROUTER",)),
    OtherHost("Perplexity", "perplexity[/:]", ("PERPLEXITY",)),
    OtherHost("Together", r"together\w*[/:]", ("TOGETHER_AI", "TOGETHER")),
    OtherHost("xAI", "xai[/:]|grok-", ("XAI",)),
)


def other_host_of(model: str) -> OtherHost | None:
    """Returns the host that a model's name stands for. With a provider's prefix it has none."""
    return next((each for each in OTHER_HOSTS if re.match(each.models, model, re.I)), None)
