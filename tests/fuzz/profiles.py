"""Fuzzes the profiles that users write, and those that `intentlang profile` writes."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from hypothesis import strategies as st

from intentlang_ls.cli.main import main
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import printable
from intentlang_ls.scenario.errors import ALL_ERRORS, STALLS
from intentlang_ls.scenario.profile import read_profile
from intentlang_ls.workspace.files import decode
from tests.fuzz import inputs
from tests.fuzz.inputs import pick, tables
from tests.fuzz.targets import project, target
from tests.support.profiles import log_of, read_back

_NAMES = ["gpt-4o", "openai/gpt-4o", "OpenAI/", "anthropic/", "a.b", 'a"b', "a\\", "a\nb", "#", "é"]
_names = pick([*_NAMES, "search", "router", "writer", "\x7f", "\x9b", "\u202e"]) | inputs.words
_durations = pick(inputs.DURATIONS[:5]) | pick(inputs.DURATIONS)
_chances = st.floats(0, 0.6)
_amounts = st.integers(0, 5000) | pick(inputs.NUMBERS)
_target_keys = {
    "latency": _durations | tables({"p50": _durations, "p99": _durations}, {"p50": _durations}),
    "errors": st.dictionaries(pick([*ALL_ERRORS, *STALLS]), _chances, max_size=3),
    "down": _chances,
    "limit": tables({}, dict.fromkeys(["per_minute", "burst", "concurrent"], _amounts)),
    "tokens": tables({"input": _amounts}, {"output": _amounts}),
    "price": tables({}, dict.fromkeys(["input", "output", "call"], _amounts)),
    "routes": st.dictionaries(_names, _amounts, max_size=2),
    "skills": st.dictionaries(_names, _amounts, max_size=2),
    "turns": _amounts | st.dictionaries(pick(["0", "1", "3", "x"]), _amounts, max_size=2),
    "sdk": tables({"retries": _amounts}, {"backoff": _durations}),
}
_targets = st.dictionaries(_names, tables({}, _target_keys), max_size=2)
_profiles = tables(
    {"version": st.just(1)}, dict.fromkeys(["provider", "model", "skill", "agent"], _targets)
)

_logged_names = _names | st.just("\ud800")
_calls = st.fixed_dictionaries(
    {"model": _logged_names},
    optional=dict.fromkeys(["agent", "provider", "skill", "request_id"], _logged_names)
    | dict.fromkeys(["latency_ms", "input_tokens", "output_tokens"], _amounts)
    | {"error": pick(["429", "503", "401"]) | inputs.words}
    | {"time": pick(["2026-03-01T09:30:00Z", "0001-01-01T00:00:00+05:00", 0, 1e18])},
)


@target(inputs.saved(_profiles.map(inputs.toml)))
def profiles(data):
    """A profile is refused by its name, or else it fits the schema."""
    path = Path("fuzzed.profile.toml")
    try:
        text = decode(data, path).text
        read_profile(path, text)
    except UserError as error:
        assert all(each.startswith(f"{path}:") for each in error.messages)
    else:
        read_back(text)


@target(st.lists(_calls, min_size=1, max_size=8), st.booleans())
def measured_profiles(calls, with_program):
    """Whatever is written reads back, and holds nothing that a terminal would act on."""
    out, err = io.StringIO(), io.StringIO()
    program = ["main.ias"] if with_program else []
    with project({"log.jsonl": log_of(calls)}), redirect_stdout(out), redirect_stderr(err):
        status = main(["profile", "log.jsonl", *program])
    if status == 0:
        assert read_back(out.getvalue()).tables
        assert all(line == printable(line) for line in out.getvalue().split("\n"))
    else:
        assert (status, out.getvalue()) == (2, "")
        assert err.getvalue().startswith("intentlang: log.jsonl")
