"""The figures of `analyze`, each against a value that is worked out beside it."""

import pytest

from tests.support.texts import HEADER, agent, falls_back, retries, skill

REGENERATES = 'validate { rule r error max_retries 2 when output != "" }'
TO_B = 'delegate to agent "b"'
USES_S = 'uses skill "s"'
A_FAILS, B_FAILS = "agent:a=network,rate=0.2", "agent:b=network,rate=0.3"
S_FAILS, OPENAI_FAILS = "skill:s=network,rate=0.1", "provider:openai=network,rate=0.2"
OPENAI = ["model:gpt-4o", "provider:openai"]
OLLAMA = ["model:ollama/x", "provider:ollama"]
LOCAL_B = agent("b", model="ollama/x")


def with_models(*lines, models='"gpt-4o", "ollama/x"'):
    return agent("a", *lines).replace('model "gpt-4o"', f"models [{models}]")


def scripted(script, *lines):
    return agent("a", f"on input {{ {script} }}", *lines)


def either(first, second):
    return f'if input == "x" {{ {first} }} else {{ {second} }}'


@pytest.fixture
def analyze(cli, project):
    """What is found for the agent or pipeline "a"."""

    def run(text, *flags):
        project({"a.ias": HEADER + text})
        done = cli("analyze", "a.ias", *flags, "--output-format=json")
        assert done.status == 0, done.err
        return next(each for each in done.json if each["name"] == "a")

    return run


def bounds_of(found):
    return found["max_attempts"], found["max_elapsed_ms"], found["max_tokens"]


@pytest.mark.parametrize(
    ("text", "faults", "chance"),
    [
        (agent("a"), [], 1),
        (agent("a"), ["agent:a=auth"], 0),
        (agent("a"), [A_FAILS, "provider:openai=auth,rate=0.25"], 0.8 * 0.75),
        (retries("a", 2), [A_FAILS], 1 - 0.2**3),
        (falls_back("a", "b") + agent("b"), [A_FAILS, B_FAILS], 1 - 0.2 * 0.3),
        (agent("a", TO_B) + agent("b"), [A_FAILS, B_FAILS], 0.8 * 0.7),
        (retries("a", 1, TO_B) + agent("b"), [A_FAILS, B_FAILS], 1 - (1 - 0.8 * 0.7) ** 2),
        (skill("s") + agent("a", USES_S), [A_FAILS, S_FAILS], 0.8 * 0.9),
        (with_models(), [OPENAI_FAILS, "provider:ollama=auth,rate=0.3"], 1 - 0.2 * 0.3),
        (with_models(), [OPENAI_FAILS, "model:gpt-4o=auth,rate=0.25"], 1),
        (with_models(models='"gpt-4o", "ollama/x", "ollama/y"'), [A_FAILS], 1 - 0.2**3),
        # A hang uses up the attempt, so the next model is never asked.
        (with_models(), ["provider:openai=timeout,rate=0.2"], 0.8),
        (agent("a", REGENERATES), ["output:a,rate=0.2"], 1 - 0.2**3),
        (agent("a", REGENERATES), ["output:a"], 0),
        (agent("a", REGENERATES, TO_B) + agent("b"), ["output:a"], 1),
        (agent("a"), ["output:a"], 1),
        (skill("s") + scripted("use skill s use skill s", USES_S), [OPENAI_FAILS, S_FAILS], 0.9**2),
        (scripted("delegate to b") + agent("b"), [B_FAILS], 0.7),
    ],
    ids=lambda value: "" if isinstance(value, str) else None,
)
def test_the_exact_chance(analyze, text, faults, chance):
    found = analyze(text, *(f"--fault={each}" for each in faults))
    assert found["success_probability"] == pytest.approx(chance)
    assert found["success_probability_reason"] is None


def test_a_healthy_pipeline_takes_an_input(cli, project):
    steps = 'step "x" { agent "a" }\nstep "y" { agent "a" depends_on ["x"] }'
    project({"a.ias": HEADER + agent("a") + f'pipeline "p" {{ {steps} }}'})
    status, out, _ = cli("analyze", "a.ias", "--pipeline", "p", "--input", "hello")
    assert status == 0 and "up to 2 attempts" in out


def test_the_chance_follows_the_route(analyze):
    text = agent("a", TO_B, 'delegate to agent "c"') + agent("b") + agent("c")
    found = [analyze(text, f"--fault={B_FAILS}", f"--route=a={name}") for name in "bc"]
    assert [each["success_probability"] for each in found] == pytest.approx([0.7, 1])


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--fault=agent:a=no_progress", "stalls"),
        ("--fault=agent:a,delay=1s", "delay"),
        ("--fault=agent:a=auth,times=1", "limited"),
        ("--fault=agent:a=auth,from=1s", "limited"),
        ("--fault=agent:a=auth,until=1s", "limited"),
        ("--abort-at=1s", "interrupts"),
        ("--requests=2", "requests"),
    ],
)
def test_calls_that_depend_on_each_other_have_no_exact_chance(analyze, flag, reason):
    found = analyze(agent("a"), flag)
    assert found["success_probability"] is None and reason in found["success_probability_reason"]


@pytest.mark.parametrize(
    ("make", "fault", "needed_ms"),
    [
        (lambda limit: agent("a", limit), A_FAILS, 1000),
        (lambda limit: agent("a", limit, REGENERATES), A_FAILS, 1000),
        (lambda limit: agent("a", limit, REGENERATES), "output:a,rate=0.2", 3000),
        (with_models, OPENAI_FAILS, 2000),
        (with_models, "provider:ollama=auth", 1000),
        (lambda limit: skill("s") + agent("a", limit, USES_S), A_FAILS, 1200),
        (
            lambda limit: skill("s") + scripted("use skill s use skill s", limit, USES_S),
            S_FAILS,
            400,
        ),
        # A hand-over cannot begin at the deadline.
        (lambda limit: agent("a", limit, TO_B) + agent("b"), A_FAILS, 1001),
        (lambda limit: falls_back("a", "b") + agent("b", limit), A_FAILS, 1000),
        (lambda limit: agent("a", TO_B) + agent("b", limit), A_FAILS, 1000),
    ],
)
def test_no_chance_is_exact_where_a_deadline_could_cut_a_call(analyze, make, fault, needed_ms):
    enough, short = (
        analyze(make(f'timeout "{ms}ms"'), f"--fault={fault}") for ms in (needed_ms, needed_ms - 1)
    )
    assert enough["success_probability"] > 0
    assert short["success_probability"] is None
    assert "deadline" in short["success_probability_reason"]


@pytest.mark.parametrize(
    ("make", "flags", "needed_ms"),
    [
        (lambda ms: agent("a", f'timeout "{ms}ms"'), [], 1000),
        (lambda ms: agent("a", f'timeout "{ms}ms"', TO_B) + agent("b"), [], 1001),
        (lambda ms: skill("s", f"{ms}ms") + agent("a", USES_S), [], 200),
        (lambda ms: skill("s") + agent("a", f'timeout "{ms}ms"', USES_S), [], 1200),
        (
            lambda ms: (
                skill("s")
                + scripted(
                    either("use skill s use skill s", 'respond "no"') + ' use skill s respond "a"',
                    f'timeout "{ms}ms"',
                    USES_S,
                )
            ),
            ['--assume=input == "x"'],
            600,
        ),
    ],
)
def test_an_agent_that_is_too_slow_is_no_protection(analyze, make, flags, needed_ms):
    """With a backup, only the backup's own targets are fatal, and only if it is always needed."""

    def found(ms):
        text = make(ms).replace('agent "a" {', 'agent "a" { on_error "fallback" fallback "c"')
        return analyze(text + agent("c", model="ollama/x"), *flags)

    enough, short = found(needed_ms), found(needed_ms - 1)
    assert (enough["single_points_of_failure"], enough["success_probability"]) == ([], 1)
    assert (short["single_points_of_failure"], short["success_probability"]) == (OLLAMA, None)


@pytest.mark.parametrize(
    ("text", "outages", "hangs"),
    [
        (agent("a"), OPENAI, OPENAI),
        (falls_back("a", "b") + LOCAL_B, [], []),
        (falls_back("a", "b") + agent("b", model="gpt-4o-mini"), OPENAI[1:], OPENAI[1:]),
        (agent("a", TO_B) + LOCAL_B, OPENAI + OLLAMA, OPENAI + OLLAMA),
        (skill("s") + agent("a", USES_S), [*OPENAI, "skill:s"], [*OPENAI, "skill:s"]),
        (skill("s") + scripted(either('respond "no"', "use skill s"), USES_S), *[["skill:s"]] * 2),
        (with_models(), [], OPENAI),
        (with_models('timeout "2s"'), [], OPENAI),
        (with_models('timeout "1999ms"'), OPENAI, OPENAI),
        (with_models(models='"gpt-4o", "gpt-4o-mini"'), OPENAI[1:], OPENAI),
        (falls_back("a", "b") + falls_back("b", "a", model="ollama/x"), [], []),
        (falls_back("a", "b") + falls_back("b", "a"), OPENAI, OPENAI),
    ],
    ids=lambda value: "",
)
def test_weak_points(analyze, text, outages, hangs):
    found = analyze(text)
    assert found["single_points_of_failure"] == sorted(outages)
    assert found["fatal_hangs"] == sorted(hangs)


def test_no_fallback_catches_a_loop(analyze):
    front = agent("a", TO_B, 'on_error "fallback"', 'fallback "c"', model="ollama/x")
    text = front + falls_back("b", "b") + agent("c", model="claude-sonnet-4-20250514")
    assert analyze(text)["single_points_of_failure"] == OPENAI


B_AND_C = agent("b", 'timeout "7s"', "token_budget 100") + retries(
    "c", 1, 'timeout "2s"', "token_budget 20"
)
OWN = 'timeout "10s"', "token_budget 1000"


# One request to "b" takes (1, 7s, 100), and one to "c" (2, 2s + 1s + 2s, 40).
@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        (agent("a", *OWN), (1, 10_000, 1000)),
        (retries("a", 2, *OWN), (3, 33_000, 3000)),
        (agent("a", *OWN, 'on_error "fallback"', 'fallback "c"'), (3, 15_000, 1040)),
        (agent("a", *OWN, TO_B, 'delegate to agent "c"'), (3, 17_000, 1100)),
        (retries("a", 1, *OWN, TO_B), (4, 35_000, 2200)),
        (scripted('respond "no"', *OWN), (1, 0, 0)),
        (skill("s") + scripted("use skill s", *OWN, USES_S), (1, 10_000, 0)),
        (scripted(either("delegate to b", "delegate to c"), *OWN), (3, 7000, 100)),
        (scripted("delegate to b delegate to c", *OWN), (4, 12_000, 140)),
        (agent("a", TO_B, 'delegate to agent "d"') + falls_back("d", "d"), (None, None, None)),
    ],
    ids=lambda value: "",
)
def test_the_worst_case(analyze, text, bounds):
    assert bounds_of(analyze(text + B_AND_C)) == bounds


def test_the_worst_case_waits_as_the_scenario_says(analyze):
    assert analyze(retries("a", 2, *OWN), "--backoff=5s")["max_elapsed_ms"] == 45_000


@pytest.mark.parametrize(("order", "elapsed_ms"), [("", 7000), ('depends_on ["one"]', 12_000)])
def test_a_pipeline_needs_all_its_steps(analyze, order, elapsed_ms):
    text = f'pipeline "a" {{ step "one" {{ agent "b" }} step "two" {{ agent "c" {order} }} }}\n'
    found = analyze(text + B_AND_C, f"--fault={OPENAI_FAILS}")
    assert (found["kind"], bounds_of(found)) == ("pipeline", (3, elapsed_ms, 140))
    assert found["success_probability"] == pytest.approx(0.8 * (1 - 0.2**2))


def test_a_cycle_has_no_bound_and_no_exact_chance(analyze):
    found = analyze(falls_back("a", "b") + falls_back("b", "a"))
    assert (*bounds_of(found), found["success_probability"]) == (None,) * 4
    assert "cycle" in found["success_probability_reason"]


def test_only_the_longest_branch_counts_against_the_deadline(analyze):
    script = either("use skill s", "use skill t")
    text = skill("s") + skill("t") + scripted(script, 'timeout "200ms"', USES_S, 'uses skill "t"')
    backed = text.replace('agent "a" {', 'agent "a" { on_error "fallback" fallback "b"')
    assert analyze(backed + LOCAL_B)["single_points_of_failure"] == []


def test_the_text_gives_the_worst_case(cli, project):
    project({"a.ias": HEADER + agent("a", *OWN)})
    assert "up to 1 attempt, 10s, 1,000 tokens" in cli("analyze", "a.ias").out


def test_the_worst_case_counts_retries_that_an_environment_adds_further_down(cli, project):
    text = retries("a", 2, TO_B) + agent("b", 'delegate to agent "c"') + retries("c", 1)
    for environment, times in ("prod", 9), ("dev", 0):
        text += f'environment "{environment}" {{ agent "c" {{ max_retries "{times}" }} }}\n'
    project({"a.ias": HEADER + text})
    found = cli("check", "--select=retry-amplification", "--output-format=json").json
    (message,) = (each["message"] for each in found)
    assert "36 attempts" in message and "prod" in message


@pytest.mark.parametrize("flag", ["--runs=9", "--seed=1", "--traffic=5/s,1m", "--trace=1"])
def test_a_flag_for_sampling_is_said_to_have_no_effect(cli, project, flag):
    project({"a.ias": HEADER + agent("a")})
    plain, flagged = cli("analyze", "a.ias"), cli("analyze", "a.ias", flag)
    assert (flagged.status, flagged.out, plain.err) == (0, plain.out, "")
    assert f"{flag.partition('=')[0]} has no effect" in flagged.err


def test_the_help_offers_no_sampling_flag_but_one_is_still_accepted(cli, project):
    offered = cli("analyze", "--help").out
    assert "--fault" in offered
    assert not any(
        f"--{key}" in offered for key in ("runs", "seed", "traffic", "trace", "requests")
    )
    project({"a.ias": HEADER + agent("a")})
    done = cli("analyze", "a.ias", "--runs=5")
    assert done.status == 0 and "--runs has no effect" in done.err
