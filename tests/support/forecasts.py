"""Programs under a profile."""

from dataclasses import replace
from math import sqrt
from pathlib import Path

import pytest

from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import Input
from intentlang_ls.common.progress import no_progress
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.profile import read_profile
from intentlang_ls.simulation.close_calls import Budget
from intentlang_ls.simulation.judgement import judge
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent, falls_back, retries, skill

USES_PAY = 'uses skill "pay"'
DESK = "".join(
    [
        HEADER,
        skill("pay"),
        agent("plain", 'timeout "10s"'),
        agent("payer", USES_PAY),
        retries("stubborn", 2),
        falls_back("switching", "other"),
        agent("other", model="claude-haiku-4-5"),
        falls_back("polite", "sorry"),
        agent("sorry", 'on input { respond "Sorry" }'),
        agent(
            "router",
            'delegate to agent "other" when "a"',
            'delegate to agent "payer" when "b"',
            'on_error "retry"',
            "max_retries 2",
        ),
        'pipeline "flow" { step "x" { agent "polite" } step "y" { agent "other" } }\n',
    ]
)


def under(profile, text, **values):
    run = dry_run(text, **values)
    plan = replace(run.written_plan, profile=read_profile(Path("p.toml"), profile))
    return replace(run, written_plan=plan)


def forecast(profile, text, **values):
    return under(profile, text, **values).result(no_progress)


def judged(profile, text, expect, most=100_000, **values):
    expected = TableOf(Expectations).read(Input(expect).top)
    simulator = under(profile, text, **values).simulator
    return judge(simulator, expected, no_progress, cores=1, budget=Budget(most))


def about(chance, count):
    """A sampled share is this close to its chance in all but 1 of 15,000 samples."""
    return pytest.approx(chance, abs=4 * sqrt(max(chance * (1 - chance), 0) / count) + 1 / count)
