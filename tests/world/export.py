"""Writes played requests as OTLP JSON, with the habits of one instrumentation or another."""

import json
from base64 import b64encode
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from tests.world.conditions import PROVIDERS
from tests.world.week import DEADLINE

_EPOCH_NS = 1_772_409_600 * 10**9
_SHUFFLED = 10_000
_CUTS = {"error": "TimeoutError: the deadline passed", "cancellation": "CancelledError"}
_SNAPSHOTS = {"anthropic": "-20251001", "openai": "-2024-08-06"}


@dataclass(frozen=True)
class Habits:
    # What has a span beside the calls: each "attempt", each "agent", "both", or "nothing".
    spans_for: str = "agent"
    # The agents that have no span even so.
    silent: tuple = ()
    # Whether all agents' spans stand side by side, each ending where the next agent takes over.
    has_siblings: bool = False
    # Whether a model's name starts with its provider, and an agent's span names a provider too.
    has_prefixes: bool = False
    # Whether a web server's span holds all the others.
    has_server_span: bool = False
    # How a call that a deadline cut off shows: as an "error", a "cancellation" or a "duration".
    cut: str = "error"
    # The SDK's own tries are "hidden" in one span, "nested" in it, or "flat" in its place.
    tries: str = "hidden"
    # The spans come "children first", "parents first" or "shuffled" among thousands of others.
    order: str = "children first"
    batch: int = 50
    # Whether the calls of each provider, and the other spans, go to files of their own.
    is_split: bool = False
    has_old_names: bool = False
    # The share of the answers that give their tokens.
    with_tokens: float = 1
    # The share of the traces without an error that a tail sampler keeps.
    kept: float = 1

    @classmethod
    def drawn(cls, seed, **fixed):
        dice = Random(f"habits {seed}")
        chosen = {
            "spans_for": dice.choice(["attempt", "agent", "both", "nothing"]),
            "silent": tuple(x for x in ("frontdesk", "autoreply", "orders") if dice.random() < 0.4),
            "has_server_span": dice.random() < 0.5,
            "cut": dice.choice(["error", "cancellation", "duration"]),
            "tries": dice.choice(["hidden", "nested", "flat"]),
            "order": dice.choice(["children first", "parents first", "shuffled"]),
            "batch": dice.choice([1, 20, 512]),
            "is_split": dice.random() < 0.3,
            "has_old_names": dice.random() < 0.5,
            "has_siblings": dice.random() < 0.4,
            "has_prefixes": dice.random() < 0.4,
            "with_tokens": dice.choice([1, 1, 0.6]),
            "kept": dice.choice([1, 1, 1, 0.25]),
        }
        return cls(**chosen | fixed)


def write_spans(requests, folder, habits):
    """Writes the spans of these requests, and returns the files."""
    writer, by_file = _Writer(habits), {}
    for request in requests:
        for file, span in writer.spans_of(request):
            by_file.setdefault(file if habits.is_split else "week", []).append(json.dumps(span))
    for name, spans in by_file.items():
        if habits.order == "shuffled":
            dice = Random(0)
            places = [number + dice.uniform(0, _SHUFFLED) for number in range(len(spans))]
            spans[:] = (span for _, span in sorted(zip(places, spans, strict=True)))
        with (folder / f"{name}.jsonl").open("w") as log:
            rest = iter(spans)
            while batch := ", ".join(islice(rest, habits.batch)):
                log.write(f'{{"resourceSpans": [{{"scopeSpans": [{{"spans": [{batch}]}}]}}]}}\n')
    return [folder / f"{name}.jsonl" for name in by_file]


def _flattened(root):
    """Returns a request in which no agent's activity lies inside another's."""
    agents = []

    def own_part(activity):
        handed = [each for each in activity.inside if each.kind == "agent"]
        agents.extend(map(own_part, handed))
        inside = [own_part(each) for each in activity.inside if each.kind != "agent"]
        if not handed and inside == activity.inside:
            return activity
        end = max((each.end for each in inside), default=activity.start)
        return replace(activity, inside=inside, end=end, error=inside[-1].error if inside else None)

    own_part(root)
    return replace(root, inside=sorted(agents, key=lambda each: each.start))


class _Writer:
    def __init__(self, habits):
        self._habits, self._dice = habits, Random(0)

    def spans_of(self, request):
        habits, spans = self._habits, []
        root = _flattened(request.root) if habits.has_siblings else request.root
        self._add(root, self._id(16), None, False, spans)
        if habits.kept < 1 and not any(span["status"] for _, span in spans):
            if self._dice.random() > habits.kept:
                return []
            for _, span in spans:
                span["traceState"] = f"ot=th:{round((1 - habits.kept) * 16**4):04x}"
        return spans[::-1] if habits.order == "parents first" else spans

    def _id(self, size):
        value = self._dice.randbytes(size)
        return b64encode(value).decode() if self._habits.has_old_names else value.hex()

    def _add(self, activity, trace, parent, is_in_own_span, spans):
        is_shown = self._is_shown(activity)
        own = self._id(8) if is_shown else parent
        is_in_own_span = activity.kind != "agent" and is_in_own_span
        for each in activity.inside:
            is_named = is_in_own_span or (is_shown and activity.kind in ("agent", "attempt"))
            self._add(each, trace, own, is_named, spans)
        if is_shown:
            file = PROVIDERS.get(activity.name, "app")
            spans.append((file, self._span(activity, trace, own, parent, is_in_own_span)))

    def _is_shown(self, activity):
        habits, kind = self._habits, activity.kind
        if kind in ("agent", "attempt"):
            return habits.spans_for in (kind, "both") and activity.agent not in habits.silent
        return {
            "request": habits.has_server_span,
            "model": habits.tries != "flat",
            "try": habits.tries != "hidden",
            "tool": True,
        }[kind]

    def _span(self, activity, trace, own, parent, is_in_own_span):
        name, attributes = self._described(activity)
        if activity.agent and not (is_in_own_span and activity.kind != "attempt"):
            attributes["gen_ai.agent.name"] = activity.agent
        error = _CUTS.get(self._habits.cut) if activity.error == DEADLINE else activity.error
        return {
            "traceId": trace,
            "spanId": own,
            "parentSpanId": parent or "",
            "name": name,
            "startTimeUnixNano": str(_EPOCH_NS + round(activity.start * 1e9)),
            "endTimeUnixNano": str(_EPOCH_NS + round(activity.end * 1e9)),
            "attributes": [
                {"key": key, "value": {"intValue" if type(x) is int else "stringValue": str(x)}}
                for key, x in attributes.items()
            ],
            "status": {"code": 2, "message": error} if error else {},
        }

    def _described(self, activity):
        name, is_old = activity.name, self._habits.has_old_names
        if activity.kind == "request":
            return "POST /ask", {"http.request.method": "POST"}
        if activity.kind in ("agent", "attempt"):
            provider = {"gen_ai.provider.name": "anthropic"} if self._habits.has_prefixes else {}
            return f"invoke_agent {name}", {"gen_ai.operation.name": "invoke_agent", **provider}
        if activity.kind == "tool":
            attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
            return f"execute_tool {name}", attributes
        operation, provider = "text_completion" if is_old else "chat", PROVIDERS[name]
        attributes = {
            "gen_ai.operation.name": operation,
            "gen_ai.system" if is_old else "gen_ai.provider.name": provider,
            "gen_ai.request.model": f"{provider}/{name}" if self._habits.has_prefixes else name,
        }
        if not activity.error:
            attributes["gen_ai.response.model"] = name + _SNAPSHOTS[provider]
        if activity.tokens and self._dice.random() < self._habits.with_tokens:
            words = ("prompt", "completion") if is_old else ("input", "output")
            for word, count in zip(words, activity.tokens, strict=True):
                attributes[f"gen_ai.usage.{word}_tokens"] = count
        return f"{operation} {name}", attributes
