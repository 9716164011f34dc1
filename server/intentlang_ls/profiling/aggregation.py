"""Counts the calls in logs as they are read, and puts each into the spool."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import counted, printable
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.spans.frames import frames_in
from intentlang_ls.logs.spans.traces import Trace
from intentlang_ls.logs.timestamps import Timestamp
from intentlang_ls.logs.usage import Usage
from intentlang_ls.model.agent import PROVIDERS, model_id, provider_of
from intentlang_ls.profiling.measurements import CallStatistics, Measurements
from intentlang_ls.profiling.requests.spool import Call, Series, Spool
from intentlang_ls.scenario.classifier import classify
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import Plan

MAX_NAMES = 2000
# Names combine in many ways, and an account that was forgotten is only looked up again.
_MAX_ACCOUNTS = 10_000
# No call is this long or this large, and a profile could not hold much more.
_LARGEST_FIGURE = 10**9
# LiteLLM names a provider's other endpoints as providers of their own.
_PROVIDER_ALIASES = {
    "ollama_chat": "ollama",
    "text-completion-openai": "openai",
    "anthropic_text": "anthropic",
}

# An outage repeats one message many times.
_classify = lru_cache(maxsize=128)(classify)


class Window(NamedTuple):
    """The span of time to measure, which includes its start and not its end."""

    since: Timestamp | None = None
    until: Timestamp | None = None

    @property
    def is_bounded(self) -> bool:
        return self.since is not None or self.until is not None

    def holds(self, time: Timestamp) -> bool:
        has_begun = self.since is None or time >= self.since
        return has_begun and (self.until is None or time < self.until)


def _provider_name(provider: str) -> str:
    return _PROVIDER_ALIASES.get(provider.lower(), provider.lower())


def model_name(model: str, provider: str | None) -> str:
    """Returns the name by which a program means this provider's model."""
    prefix, slash, rest = model.partition("/")
    if slash and prefix in _PROVIDER_ALIASES:
        return model_id(f"{_PROVIDER_ALIASES[prefix]}/{rest}")
    provider = _provider_name(provider or provider_of(model))
    has_prefix = slash and prefix.lower() in (*PROVIDERS, provider)
    is_plain = has_prefix or provider == provider_of(model)
    return model_id(model if is_plain else f"{provider}/{model}")


@lru_cache(maxsize=MAX_NAMES)
def named_target(kind: TargetKind, name: str, provider: str | None = None) -> Target:
    """Returns the target of a table. Characters that a terminal would act on are spelt out."""
    return Target(kind, printable(model_name(name, provider) if kind is TargetKind.MODEL else name))


@dataclass(slots=True)
class _Account:
    """Where all calls with the same names are counted."""

    target: Target
    agent: str | None
    statistics: CallStatistics
    # A model's call counts for its agent too.
    agent_statistics: CallStatistics | None
    # An entry that names only an agent is no single call, and stays out of the spool.
    series: Series | None


class CallAggregator:
    """Sums up the calls of one log after another into `Measurements`.

    `sample_rate` is the share of the traces without an error that the logs hold. It replaces the
    weights that the spans state. `plan` is the program that wrote the logs, if it is known.
    """

    def __init__(
        self,
        spool: Spool,
        window: Window,
        sample_rate: float | None,
        plan: Plan | None,
    ) -> None:
        self._window = window
        self._sample_rate = sample_rate
        self._spool = spool
        self._has_program = plan is not None
        agents = plan.agents.values() if plan else ()
        # These agents have an `on input` block, and no model.
        self._scripted = {each.name for each in agents if each.script is not None}
        self._accounts: dict[tuple[object, ...], _Account] = {}
        self._result = Measurements()
        self._untimed = 0
        self._impossible = 0

    def add_trace(self, trace: Trace) -> None:
        """Keeps the spans around the calls of a trace, to read its request against the program."""
        if not self._has_program:
            return
        rate = self._sample_rate
        is_kept = rate and any(span.call.error is not None for span in trace.spans)
        for frame in frames_in(trace):
            if self._window.holds(frame.start):
                weight = (frame.weight or 1) if rate is None else 1 if is_kept else 1 / rate
                self._spool.add_frame(frame, weight)

    def add_log(self, name: str, calls: Iterable[Observation]) -> None:
        has_answer = has_failure = False
        is_bounded = self._window.is_bounded
        for call in calls:
            if is_bounded and not self._is_in_window(call):
                target = self._target_of(call)
            else:
                account = self._account_of(call, name)
                self._add(call, account)
                target = account.target
            if call.error is None:
                has_answer = True
                self._result.answering_kinds.add(target.kind)
            else:
                has_failure = True
        self._result.logs.append(name)
        if has_failure and not has_answer:
            self._result.logs_of_failures.append(name)

    def finish(self) -> Measurements:
        left_out = (
            (self._untimed, "call", "without a time, which the window needs"),
            (self._impossible, "figure", f"below 0 or above {_LARGEST_FIGURE:,}"),
        )
        self._result.skipped += (
            f"{counted(count, noun)} {reason}" for count, noun, reason in left_out if count
        )
        return self._result

    def _account_of(self, call: Observation, log: str) -> _Account:
        names = call.agent, call.model, call.provider, call.skill, call.is_empty_agent_span
        if (account := self._accounts.get(names)) is None:
            if len(self._accounts) == _MAX_ACCOUNTS:
                self._accounts.clear()
            account = self._accounts[names] = self._new_account(call, log)
        return account

    def _new_account(self, call: Observation, log: str) -> _Account:
        result, target = self._result, self._target_of(call)
        caller = named_target(TargetKind.AGENT, call.agent) if call.agent else None
        agent = caller.name if caller else None
        if target.kind is TargetKind.AGENT:
            statistics = _statistics_of(result.agent_entries, target, log)
            return _Account(target, agent, statistics, None, None)
        statistics = _statistics_of(result.calls, target, log)
        of_agent = _statistics_of(result.calls, caller, log) if caller and not call.skill else None
        return _Account(target, agent, statistics, of_agent, self._spool.series_of(target, agent))

    def _target_of(self, call: Observation) -> Target:
        if call.skill:
            return named_target(TargetKind.SKILL, call.skill)
        # An agent's span names a provider, and may name a model, even where it called none.
        is_of_agent = call.is_empty_agent_span
        if call.model and not (is_of_agent and call.agent in self._scripted):
            return named_target(TargetKind.MODEL, call.model, call.provider)
        if call.provider and not (is_of_agent and call.agent):
            return named_target(TargetKind.PROVIDER, _provider_name(call.provider))
        assert call.agent, "The reader yields no call without a target."
        return named_target(TargetKind.AGENT, call.agent)

    def _is_in_window(self, call: Observation) -> bool:
        if call.time is None:
            self._untimed += 1
            return False
        if not self._window.holds(call.time):
            self._result.outside_window += 1
            return False
        return True

    def _weight_of(self, call: Observation) -> float:
        if self._sample_rate is None:
            return call.weight or 1
        return 1 if call.error is not None or call.is_beside_error else 1 / self._sample_rate

    def _add(self, call: Observation, account: _Account) -> None:
        result, weight = self._result, self._weight_of(call)
        result.measured += 1
        result.weight += weight
        if time := call.time:
            if not result.first or time < result.first:
                result.first = time
            if not result.last or time > result.last:
                result.last = time
        statistics = account.statistics
        statistics.count += 1
        usage = error = None
        latency_ms = self._plausible(call.latency_ms)
        if call.error is not None:
            error, is_guess = _classify(call.error, is_tool=bool(call.skill))
            statistics.errors[error] += 1
            statistics.guessed += is_guess
        else:
            statistics.truncated += call.is_truncated
            statistics.timed += latency_ms is not None
            if usage := self._usage_of(call):
                statistics.tokens.add(usage, weight)
        start = time or 0
        if series := account.series:
            # Only the reading of a request against its program needs each call's tokens.
            tokens = usage if self._has_program else None
            self._spool.add_call(series, call.request, start, latency_ms, error, weight, tokens)
        else:
            end = start + (latency_ms or 0)
            entry = Call(
                account.target, account.agent, start, latency_ms, end, error, weight, usage
            )
            result.entry_figures[account.target].add(entry)
        if of_agent := account.agent_statistics:
            of_agent.count += 1
            if usage:
                of_agent.tokens.add(usage, weight)

    def _usage_of(self, call: Observation) -> Usage | None:
        """Returns the tokens of a call that reports both its input and its output."""
        sent, received = call.input_tokens, call.output_tokens
        if sent is None or received is None:
            return None
        usage = Usage(sent, received, call.cache_read_tokens, call.cache_write_tokens)
        largest = max(sent, received, call.cache_read_tokens, call.cache_write_tokens)
        return None if self._plausible(largest) is None else usage

    def _plausible(self, figure: float | None) -> float | None:
        if figure is None or 0 <= figure <= _LARGEST_FIGURE:
            return figure
        self._impossible += 1
        return None


def _statistics_of(
    tables: dict[Target, CallStatistics], target: Target, log: str
) -> CallStatistics:
    if (statistics := tables.get(target)) is None:
        if len(tables) == MAX_NAMES:
            problem = f"more than the limit of {MAX_NAMES:,} models, skills and agents"
            raise UserError(f"{log}: {problem}; does the key for the {target.kind} hold an id?")
        statistics = tables[target] = CallStatistics()
    return statistics
