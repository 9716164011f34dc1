"""A forecast is green only where a profile's own figures bear it out."""

import pytest

from tests.support.texts import HEADER, retries

NEVER_FAILS = '[provider.openai]\nlatency = "1s"\nerrors = {}'
RARELY_FAILS = '[provider.openai]\nlatency = "1s"\nerrors = { network = 0.001 }'


@pytest.mark.parametrize(
    ("profile", "flags", "tone", "caveat"),
    [
        (None, [], "undecided", "rests on what is assumed"),
        (None, ["--fault", "agent:a=network,times=1"], "plain", "only the faults"),
        (f"{RARELY_FAILS} # PLACEHOLDER", [], "undecided", "rests on what is assumed"),
        ("[provider.openai]\nprice = { call = 1 }", [], "undecided", "rests on what is assumed"),
        (NEVER_FAILS, [], "good", "100%)."),
    ],
)
def test_the_tone_of_a_forecast_without_a_loss(cli, project, profile, flags, tone, caveat):
    project({"a.ias": HEADER + retries("a", 3), "p.toml": profile or ""})
    flags = [*flags, "--profile", "p.toml"] if profile else flags
    found = cli("simulate", "a.ias", "--agent=a", "--runs=20", *flags, "--output-format=json").json
    assert (found["full_rate"], found["tone"]) == (1, tone)
    assert caveat in found["verdict"]
