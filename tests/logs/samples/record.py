"""Prints what a logging library writes for a few calls, as a sample for the tests.

The libraries are too heavy to be development dependencies, so the tests read the samples.
The README has the commands. Every call goes to a stand-in on loopback.
"""

# ruff: noqa: T201
import json
import os
import sys
from contextlib import suppress

import stand_in

URL = stand_in.start()
OPENAI = {"base_url": f"{URL}/v1", "api_key": "none", "max_retries": 0}
ANTHROPIC = {"base_url": URL, "api_key": "none", "max_retries": 0}
PROMPTS = "hello", "long", "openai-429", "openai-503 anthropic-503"


def asking(prompt):
    return [{"role": "user", "content": prompt}]


def tracing():
    """Returns a tracer provider, and the exporter that holds its spans."""
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(resource=Resource({})), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider, exporter


def without_paths(value):
    """Drops the stack traces, which name the files of the machine."""
    if isinstance(value, list):
        return [without_paths(each) for each in value if "stacktrace" not in str(each)[:40]]
    if isinstance(value, dict):
        return {key: without_paths(each) for key, each in value.items() if key != "traceback"}
    return value


def print_otlp(exporter):
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    for span in exporter.get_finished_spans():
        print(json.dumps(without_paths(MessageToDict(encode_spans([span])))))


def pydantic_ai():
    import anthropic
    import openai
    from pydantic_ai import Agent, ApprovalRequired, DeferredToolRequests
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.models.fallback import FallbackModel
    from pydantic_ai.models.instrumented import InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    provider, exporter = tracing()
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider, include_content=False))
    primary = OpenAIProvider(openai_client=openai.AsyncOpenAI(**OPENAI))
    standby = AnthropicProvider(anthropic_client=anthropic.AsyncAnthropic(**ANTHROPIC))
    model = FallbackModel(
        OpenAIChatModel("gpt-4o", provider=primary),
        AnthropicModel("claude-haiku-4-5", provider=standby),
    )
    agent = Agent(
        model,
        name="desk",
        output_type=[str, DeferredToolRequests],
        model_settings={"max_tokens": 50},
    )

    @agent.tool_plain
    def refund() -> str:
        raise ApprovalRequired

    for prompt in *PROMPTS, "tool":
        with suppress(ExceptionGroup):
            agent.run_sync(prompt)
    print_otlp(exporter)


def call_both_sdks():
    import anthropic
    import openai

    for prompt in PROMPTS:
        with suppress(openai.APIError):
            openai.OpenAI(**OPENAI).chat.completions.create(model="gpt-4o", messages=asking(prompt))
        with suppress(anthropic.APIError):
            anthropic.Anthropic(**ANTHROPIC).messages.create(
                model="claude-haiku-4-5", max_tokens=50, messages=asking(prompt)
            )


def openinference():
    from openinference.instrumentation.anthropic import AnthropicInstrumentor
    from openinference.instrumentation.openai import OpenAIInstrumentor

    provider, exporter = tracing()
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    AnthropicInstrumentor().instrument(tracer_provider=provider)
    agent = {"openinference.span.kind": "AGENT"}
    with provider.get_tracer("app").start_as_current_span("desk", attributes=agent):
        call_both_sdks()
    print_otlp(exporter)


def openllmetry():
    os.environ["TRACELOOP_TRACE_CONTENT"] = "false"
    from opentelemetry.instrumentation.anthropic import AnthropicInstrumentor
    from opentelemetry.instrumentation.openai import OpenAIInstrumentor

    provider, exporter = tracing()
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    AnthropicInstrumentor().instrument(tracer_provider=provider)
    call_both_sdks()
    print_otlp(exporter)


def langfuse():
    from langfuse import Langfuse

    provider, exporter = tracing()
    _, unused = tracing()
    client = Langfuse(
        public_key="none",
        secret_key="none",
        base_url=URL,
        tracer_provider=provider,
        span_exporter=unused,
    )
    from langfuse.openai import openai

    with client.start_as_current_observation(name="desk", as_type="agent"):
        for prompt in PROMPTS:
            with suppress(openai.APIError):
                openai.OpenAI(**OPENAI).chat.completions.create(
                    model="gpt-4o", messages=asking(prompt)
                )
        with client.start_as_current_observation(name="search", as_type="tool") as tool:
            tool.update(level="ERROR", status_message="exit code 1")
    print_otlp(exporter)


def console():
    from opentelemetry.sdk.trace.export import ConsoleSpanExporter

    provider, exporter = tracing()
    tracer = provider.get_tracer("app")
    chat = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o"}
    with tracer.start_as_current_span(
        "invoke_agent desk", attributes={"gen_ai.request.model": "gpt-4o"}
    ):
        with (
            suppress(TimeoutError),
            tracer.start_as_current_span("chat gpt-4o", attributes=chat, record_exception=False),
        ):
            raise TimeoutError("Request timed out.")
        usage = {"gen_ai.usage.input_tokens": 1000, "gen_ai.usage.output_tokens": 50}
        with tracer.start_as_current_span("chat gpt-4o", attributes=chat | usage) as span:
            span.set_attribute("gen_ai.response.finish_reasons", ["length"])
    print("The program's own output.")
    ConsoleSpanExporter().export(exporter.get_finished_spans())


def litellm():
    # Without these, LiteLLM downloads its tables.
    for table in "MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS":
        os.environ[f"LITELLM_LOCAL_{table}"] = "True"
    import asyncio

    import litellm
    from litellm.integrations.custom_logger import CustomLogger

    class Printer(CustomLogger):
        async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
            payload = kwargs["standard_logging_object"] | {"model_map_information": None}
            print(json.dumps(without_paths(payload), default=str))

        async_log_failure_event = async_log_success_event

    litellm.telemetry, litellm.suppress_debug_info, litellm.callbacks = False, True, [Printer()]
    deployments = [
        {"model": "openai/gpt-4o", "api_base": f"{URL}/v1"},
        {"model": "anthropic/claude-haiku-4-5", "api_base": URL},
    ]
    router = litellm.Router(
        [
            {
                "model_name": "chat",
                "litellm_params": each | {"api_key": "none", "max_retries": 0, "order": order},
            }
            for order, each in enumerate(deployments, 1)
        ],
        num_retries=0,
        disable_cooldowns=True,
    )

    async def ask():
        for prompt in PROMPTS:
            with suppress(Exception):
                await router.acompletion("chat", asking(prompt))
            await asyncio.sleep(0.5)

    asyncio.run(ask())


if __name__ == "__main__":
    recorders = console, pydantic_ai, openinference, openllmetry, langfuse, litellm
    {each.__name__: each for each in recorders}[sys.argv[1]]()
