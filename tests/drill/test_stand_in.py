"""The stand-in, as the providers' own SDKs see it."""

import json
from contextlib import closing
from http.client import HTTPConnection

import anthropic
import openai
import pydantic
import pytest

from intentlang_ls.drill.callers import Callers
from intentlang_ls.drill.playback import Playback
from intentlang_ls.drill.program_facts import ProgramFacts
from intentlang_ls.drill.stand_in import StandIn
from intentlang_ls.scenario.classifier import classify
from tests.support.programs import dry_run

PROGRAM = """
package "p" version "1.0.0" lang "3.0"
prompt "p" { content "Help." }
agent "a" {
  uses prompt "p"
  model "gpt-4o"
}
"""
WRITTEN = ["gpt-4o", "anthropic/gpt-4o", "ollama/llama3.2", "openai/claude-proxied", "mistral"]
MESSAGES = [{"role": "user", "content": "Hello"}]


class OpenAi:
    sdk = openai

    def __init__(self, stand_in, **options):
        url = f"{stand_in.url_of('openai')}/v1"
        self.client = openai.OpenAI(base_url=url, api_key="x", **options)

    def ask(self):
        (choice,) = self.client.chat.completions.create(model="gpt-4o", messages=MESSAGES).choices
        return choice.message.content, choice.finish_reason == "length"

    def stream(self):
        chunks = self.client.chat.completions.create(model="gpt-4o", messages=MESSAGES, stream=True)
        choices = [choice for chunk in chunks for choice in chunk.choices]
        text = "".join(each.delta.content or "" for each in choices)
        return text, choices[-1].finish_reason == "length"


class OpenAiResponses(OpenAi):
    def ask(self):
        reply = self.client.responses.create(model="gpt-4o", input=MESSAGES)
        return reply.output_text, reply.status == "incomplete"

    def stream(self):
        events = list(self.client.responses.create(model="gpt-4o", input="Hello", stream=True))
        text = "".join(each.delta for each in events if each.type == "response.output_text.delta")
        return text, events[-1].type == "response.incomplete"


class Anthropic:
    sdk = anthropic

    def __init__(self, stand_in, **options):
        url = stand_in.url_of("anthropic")
        self.client = anthropic.Anthropic(base_url=url, api_key="x", **options)

    def ask(self):
        reply = self.client.messages.create(model="gpt-4o", messages=MESSAGES, max_tokens=9)
        return reply.content[0].text, reply.stop_reason == "max_tokens"

    def stream(self):
        with self.client.messages.stream(model="gpt-4o", messages=MESSAGES, max_tokens=9) as stream:
            reply = stream.get_final_message()
        return reply.content[0].text, reply.stop_reason == "max_tokens"


@pytest.fixture(scope="module")
def stand_in():
    with StandIn(WRITTEN) as server:
        yield server


@pytest.fixture(params=[OpenAi, OpenAiResponses, Anthropic])
def provider(request):
    return request.param


def play(stand_in, **fault):
    run = dry_run(PROGRAM, agent="a", fault=[{"on": "agent:a", **fault}] if fault else [])
    stand_in.playback = Playback(
        run.plan,
        run.scenario,
        Callers(run.plan, {"a": ""}),
        ProgramFacts(WRITTEN, ["web-search"], []),
    )
    return stand_in.playback


@pytest.mark.parametrize("how", ["ask", "stream"])
@pytest.mark.parametrize(
    ("error", "at_openai", "at_anthropic"),
    [
        ("rate_limit", ("RateLimitError", 429), ("RateLimitError", 429)),
        ("quota", ("RateLimitError", 429), ("BadRequestError", 400)),
        ("unavailable", ("InternalServerError", 503), ("OverloadedError", 529)),
        ("auth", ("AuthenticationError", 401), ("AuthenticationError", 401)),
        ("permission_denied", ("PermissionDeniedError", 403), ("PermissionDeniedError", 403)),
        ("invalid_request", ("BadRequestError", 400), ("BadRequestError", 400)),
        ("prompt_too_long", ("BadRequestError", 400), ("BadRequestError", 400)),
        ("media_size", ("BadRequestError", 400), ("BadRequestError", 400)),
        ("payload_too_large", ("APIStatusError", 413), ("ContentTooLargeError", 413)),
        ("cancelled", ("APIStatusError", 499), ("ClientClosedRequestError", 499)),
        ("network", ("APIConnectionError", None), ("APIConnectionError", None)),
        ("timeout", ("APITimeoutError", None), ("APITimeoutError", None)),
    ],
)
def test_each_error_raises_what_the_provider_would(
    stand_in, provider, how, error, at_openai, at_anthropic
):
    play(stand_in, error=error)
    client = provider(stand_in, max_retries=0, timeout=0.05 if error == "timeout" else 30)
    with pytest.raises(provider.sdk.APIError) as raised:
        getattr(client, how)()
    seen = type(raised.value).__name__, getattr(raised.value, "status_code", None)
    assert seen == (at_openai if provider.sdk is openai else at_anthropic)
    assert classify(str(raised.value)).error == error


@pytest.mark.parametrize("how", ["ask", "stream"])
def test_answers_parse_and_say_when_they_are_cut(stand_in, provider, how):
    play(stand_in, error="max_output_tokens", times=1)
    ask = getattr(provider(stand_in, max_retries=0), how)
    assert [ask(), ask()] == [("ok", True), ("ok", False)]


@pytest.mark.parametrize("how", ["ask", "stream"])
def test_a_garbled_answer_does_not_parse(stand_in, provider, how):
    play(stand_in, error="bad_format")
    with pytest.raises(json.JSONDecodeError):
        getattr(provider(stand_in, max_retries=0), how)()


def test_the_sdks_own_retry_waits_as_long_as_it_is_told(stand_in, provider, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    played = play(stand_in, error="rate_limit", times=1, retry_after="7s")
    assert provider(stand_in, max_retries=2).ask() == ("ok", False)
    assert waits == [7]
    assert [each.error for each in played.calls] == ["rate_limit", ""]


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"model": 1}', b'{"model": "m", "messages": 1}'],
    ids=range(7),
)
@pytest.mark.parametrize("path", ["/openai/v1/chat/completions", "/anthropic/v1/messages"])
def test_a_malformed_request_gets_a_400_and_stops_nothing(stand_in, path, body):
    played = play(stand_in)
    with closing(HTTPConnection(*stand_in.server_address)) as connection:
        connection.request("POST", path, body)
        response = connection.getresponse()
        assert response.status == 400
        assert "malformed request" in json.load(response)["error"]["message"]
    assert OpenAi(stand_in).ask() == ("ok", False)
    assert len(played.calls) == 1


def test_only_the_loopback_address_is_bound(stand_in):
    assert stand_in.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("at", "model", "status"),
    [
        ("openai", "", 400),
        ("anthropic", "", 400),
        ("ollama", "", 400),
        ("openai", "claude-haiku-4-5", 404),
        ("ollama", "claude-haiku-4-5", 404),
        ("anthropic", "gpt-4o-mini", 404),
        ("anthropic", "llama3.2", 404),
        ("openai", "claude-proxied", 200),
        ("openai", "mistral", 200),
        ("ollama", "gpt-oss:20b", 200),
    ],
)
def test_a_model_that_the_provider_lacks_is_an_invalid_request(stand_in, at, model, status):
    played = play(stand_in)
    path = "messages" if at == "anthropic" else "chat/completions"
    with closing(HTTPConnection(*stand_in.server_address)) as connection:
        connection.request("POST", f"/{at}/v1/{path}", json.dumps({"model": model, "messages": []}))
        response = connection.getresponse()
        assert response.status == status
    assert [each.error for each in played.calls] == ["" if status == 200 else "invalid_request"]


class Verdict(pydantic.BaseModel):
    stars: int = pydantic.Field(ge=3, le=5)
    reason: str


def test_structured_output_parses_in_each_sdk(stand_in):
    play(stand_in)
    gpt, claude = OpenAi(stand_in).client, Anthropic(stand_in).client
    chat = gpt.chat.completions.parse(model="gpt-4o", messages=MESSAGES, response_format=Verdict)
    with gpt.responses.stream(model="gpt-4o", input="Hello", text_format=Verdict) as stream:
        response = stream.get_final_response()
    message = claude.messages.parse(
        model="gpt-4o", messages=MESSAGES, max_tokens=9, output_format=Verdict
    )
    parsed = chat.choices[0].message.parsed, response.output_parsed, message.parsed_output
    assert [type(each) for each in parsed] == [Verdict] * 3


@pytest.mark.parametrize(
    ("name", "is_forced", "is_called"),
    [
        ("Verdict", True, True),
        ("final_result", False, True),
        ("Verdict", False, False),
        ("web_search", True, False),
    ],
)
def test_a_tool_is_called_for_output_and_never_for_a_skill(stand_in, name, is_forced, is_called):
    play(stand_in)
    gpt, claude = OpenAi(stand_in).client, Anthropic(stand_in).client
    schema, choice = Verdict.model_json_schema(), "required" if is_forced else "auto"
    function = {"name": name, "parameters": schema, "strict": True}
    with gpt.responses.stream(
        model="gpt-4o", input="Hello", tools=[{"type": "function", **function}], tool_choice=choice
    ) as stream:
        items = stream.get_final_response().output
    with gpt.chat.completions.stream(
        model="gpt-4o",
        messages=MESSAGES,
        tools=[{"type": "function", "function": function}],
        tool_choice=choice,
    ) as stream:
        calls = stream.get_final_completion().choices[0].message.tool_calls or []
    with claude.messages.stream(
        model="gpt-4o",
        messages=MESSAGES,
        max_tokens=9,
        tools=[{"name": name, "input_schema": schema}],
        tool_choice={"type": "any" if is_forced else "auto"},
    ) as stream:
        blocks = stream.get_final_message().content
    arguments = [
        *(json.loads(each.arguments) for each in items if each.type == "function_call"),
        *(json.loads(each.function.arguments) for each in calls),
        *(each.input for each in blocks if each.type == "tool_use"),
    ]
    assert arguments == [{"stars": 3, "reason": "ok"}] * (3 if is_called else 0)


def test_lookups_are_no_calls_and_meet_no_fault(stand_in):
    played = play(stand_in, error="unavailable")
    gpt, claude = OpenAi(stand_in).client, Anthropic(stand_in).client
    assert [each.id for each in gpt.models.list()] == ["gpt-4o", "claude-proxied", "mistral"]
    assert "llama3.2" not in [each.id for each in claude.models.list()]
    assert gpt.models.retrieve("gpt-4o").id == "gpt-4o"
    assert claude.messages.count_tokens(model="gpt-4o", messages=MESSAGES).input_tokens > 0
    assert gpt.responses.input_tokens.count(model="gpt-4o", input="Hello").input_tokens > 0
    vectors = gpt.embeddings.create(model="any", input=["a", "b"], dimensions=2).data
    assert [each.embedding for each in vectors] == [[1, 0], [1, 0]]
    assert (played.calls, played.rejections) == ([], [])


def test_azure_is_played_as_openai(stand_in):
    played = play(stand_in)
    client = openai.AzureOpenAI(
        azure_endpoint=stand_in.url_of("openai"), api_key="x", api_version="1"
    )
    client.chat.completions.create(model="gpt-4o", messages=MESSAGES)
    assert [(each.provider, each.model) for each in played.calls] == [("openai", "gpt-4o")]


def test_ollama_streams_lines_and_takes_a_chunked_body(stand_in):
    play(stand_in, error="unavailable", times=1)
    body = json.dumps({"model": "gpt-4o", "messages": MESSAGES}).encode()

    def chat():
        with closing(HTTPConnection(*stand_in.server_address)) as connection:
            connection.request("POST", "/openai/api/chat", iter([body[:9], body[9:]]))
            return [json.loads(line) for line in connection.getresponse()]

    assert chat() == [{"error": "The engine is currently overloaded."}]
    assert [(each["message"]["content"], each["done"]) for each in chat()] == [
        ("ok", False),
        ("", True),
    ]
