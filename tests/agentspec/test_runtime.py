"""What the agentspec runtime does where the drill cannot look, and its analysis."""

import re
from dataclasses import replace
from random import Random

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.simulation.analysis.probability import Chances
from intentlang_ls.simulation.analysis.skill_calls import max_calls
from intentlang_ls.simulation.analysis.subjects import analyze
from intentlang_ls.simulation.engine.simulator import simulate
from intentlang_ls.simulation.planner import build_plan
from intentlang_ls.simulation.sampling import take_sample
from tests.agentspec.texts import CLAUDE, SOUND, web_skill
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent, falls_back, load, retries, skill
from tools.agentspec_cases import random_case

WEB = web_skill("web")
USES = 'uses skill "web"'


def traced(text, *faults, **keys):
    keys = keys if "pipeline" in keys else {"agent": "a", **keys}
    return dry_run(HEADER + text, runtime="agentspec", fault=list(faults), **keys).trace(
        no_progress
    )


def fault(on, error="unavailable", **more):
    return {"on": on, "error": error, **more}


def linked_lines(text, report):
    """The lines of the program that the departures in a trace link to."""
    lines = (HEADER + text).splitlines()
    events = (each for each in report.events if "AgentSpec" in each.reason)
    return [lines[each.source.line - 1].strip() for each in events]


@pytest.mark.parametrize(
    ("text", "faults", "lines"),
    [
        (retries("a", 3), [fault("agent:a")], ["max_retries 3"]),
        (falls_back("a", "b") + agent("b"), [fault("agent:a")], ['fallback "b"']),
        (agent("a", 'timeout "2s"'), [{"on": "agent:a", "delay": "5s"}], ['timeout "2s"']),
        (agent("a", 'timeout "2s"'), [], []),
        (agent("a", model=CLAUDE) + agent("Z"), [], [f'model "{CLAUDE}"']),
        (agent("a", 'delegate to agent "b"') + agent("b"), [], ['delegate to agent "b"']),
        (agent("a", 'strategy "reflexion"'), [], ['strategy "reflexion"']),
        (agent("a", "token_budget 4095"), [], ["token_budget 4095"]),
        (
            agent("a", 'validate { rule r error when output != "" }'),
            [],
            ['validate { rule r error when output != "" }'],
        ),
        (
            agent("a", "on input { delegate to b }") + agent("b", 'on input { respond "x" }'),
            [],
            ['on input { respond "x" }'],
        ),
        (WEB + agent("a", USES), [{"on": "skill:web", "delay": "6s"}], [WEB.strip()]),
    ],
)
def test_a_departure_links_to_what_is_passed_over(text, faults, lines):
    assert linked_lines(text, traced(text, *faults)) == lines


def test_steps_go_in_file_order():
    steps = 'step "y" { agent "a"\ndepends_on ["x"] }\nstep "x" { agent "a" }'
    text = agent("a") + f'pipeline "p" {{\n{steps}\n}}'
    report = traced(text, pipeline="p")
    assert [each.step for each in report.events if each.kind == "step_start"] == ["y", "x"]
    assert linked_lines(text, report)[0] == 'depends_on ["x"] }'


def test_an_environment_is_not_applied():
    text = agent("a") + f'environment "prod" {{ agent "a" {{\nmodel "{CLAUDE}"\n}} }}'
    report = traced(text, fault("provider:anthropic"), environment="prod")
    assert (report.outcome, linked_lines(text, report)) == ("success", [f'model "{CLAUDE}"'])


@pytest.mark.parametrize(
    ("text", "faults", "calls"),
    [
        (WEB + agent("a", USES), [fault("skill:web")], 2),
        (WEB + agent("a", USES, "max_turns 1"), [fault("skill:web")], 1),
        (WEB + agent("a", "on input { use skill web }"), [fault("skill:web")], 1),
        (skill("web") + agent("a", USES), [], 2),
        (skill("web") + agent("a", "on input { use skill web }"), [], 1),
        (agent("a", "token_budget 100"), [], 0),
        (agent("a"), [fault("agent:a", "max_output_tokens")], 1),
    ],
)
def test_an_answer_without_its_skill_or_its_text_is_degraded(text, faults, calls):
    report = traced(text, *faults)
    assert (report.outcome, report.degraded, report.model_calls) == ("success", True, calls)


def test_a_model_without_a_prefix_keeps_its_faults_at_another_provider():
    text = agent("a", model="llama3.2") + agent("A", model="ollama/qwen3")
    for on in "model:llama3.2", "provider:ollama":
        assert traced(text, fault(on)).error == "unavailable"


def test_a_routers_skills_are_called():
    text = WEB + agent("a", USES, 'delegate to agent "b"') + agent("b")
    assert traced(text, fault("skill:web")).degraded


@pytest.mark.parametrize("on", ["agent:a", "skill:web"])
def test_a_hang_has_no_end(on):
    report = traced(WEB + agent("a", USES), fault(on, "timeout"))
    assert (report.outcome, report.error, report.endless) == ("failure", "timeout", True)
    assert "would wait for ever" in report.verdict
    interrupted = traced(WEB + agent("a", USES), fault(on, "timeout"), abort_at="1h")
    assert (interrupted.outcome, interrupted.elapsed_ms) == ("aborted", 3_600_000)


def test_a_hang_meets_no_limit_on_time(cli, project):
    project({"a.ias": SOUND})
    flags = "--agent a --runtime agentspec --fault agent:a=timeout --expect max_elapsed=1h"
    status, out, _ = cli("simulate", "a.ias", *flags.split())
    assert status == 1 and "a hang that never ends" in out


@pytest.mark.parametrize(("hint", "least", "most"), [("59s", 59_000, 59_000), ("60s", 375, 500)])
def test_anthropics_client_follows_a_hint_under_a_minute(hint, least, most):
    limited = fault("agent:a", "rate_limit", times=1, retry_after=hint)
    assert least <= traced(agent("a", model=CLAUDE), limited, model_latency="0s").elapsed_ms <= most


def test_a_provider_that_the_variables_choose_leaves_an_objective_undecided(cli, project):
    project({"a.ias": HEADER + agent("a") + agent("A", model="mistral-large")})
    flags = "--agent a --runtime agentspec --model-latency 1s --expect max_p95=2s"
    status, out, _ = cli("simulate", "a.ias", *flags.split())
    assert status == 2 and "assumed to send every call to openai" in out


def test_a_use_of_an_mcp_tool_leaves_an_objective_undecided(cli, project):
    server = 'server "s" { transport "stdio" command "s" }\n'
    mcp = re.sub(r"tool http \{.*?\}", 'tool mcp "s/web"', WEB)
    project({"a.ias": HEADER + server + mcp + agent("a", "on input { use skill web }")})
    flags = "--agent a --runtime agentspec --tool-latency 1s --expect max_p95=2s"
    status, out, _ = cli("simulate", "a.ias", *flags.split())
    assert status == 2 and "is assumed to reach the MCP tool of skill:web" in out


def test_the_worst_case_has_no_bound_on_time(cli, project):
    project({"a.ias": SOUND})
    flags = "analyze", "a.ias", "--agent", "a", "--runtime", "agentspec"
    (found,) = cli(*flags, "--output-format", "json").json
    assert (found["max_attempts"], found["max_elapsed_ms"]) == (1, None)
    assert "no bound on the time" in cli(*flags).out


def test_a_shallow_plan_stops_after_one_hand_over():
    chain = "".join(agent(f"a{n}", f"on input {{ delegate to a{n + 1} }}") for n in range(5))
    sources, files = load(HEADER + chain + agent("a5"))
    (program,) = sources.project.programs_of(files["main.ias"])
    subjects = dry_run((sources, files), agent="a0").plan.subjects
    assert list(build_plan(program, subjects, is_shallow=True).agents) == ["a0", "a1"]


def unbranched(seed):
    """A random program with one path, all its subjects in one plan, and each in its own."""
    text = random_case(seed).program.replace('input == "a"', "true")
    text = re.sub(r"if true \{(.*?)\} else \{.*?\}", r"\1", text, flags=re.DOTALL)
    loaded = load({"main.ias": text})
    whole = dry_run(loaded, runtime="agentspec", input="a,b")
    for subject, found in zip(
        whole.plan.subjects, analyze(whole.plan, whole.scenario), strict=True
    ):
        keys = {"runtime": "agentspec", "input": "a,b", subject.kind: subject.name}
        yield whole, found, dry_run(loaded, **keys)


@pytest.mark.parametrize("seed", range(20))
def test_the_weak_points_and_bounds_are_those_of_the_engine(seed):
    for whole, found, own in unbranched(seed):
        healthy, hit = simulate(own.plan, own.scenario).last, set()
        for target in {x for each in own.plan.agents.values() for x in each.targets()}:
            down = replace(own.scenario, faults=(Fault(on=target, error="unavailable"),))
            run = simulate(own.plan, down)
            assert run.last == simulate(whole.plan, down).last
            assert run.attempts <= found.bounds.attempts
            most = max_calls(whole.plan, whole.scenario)[found.subject]
            assert all(run.last.calls.get(f"skill:{x}", 0) <= most[x].calls for x in most)
            if run.last.outcome == "failure" and target.kind != "agent":
                hit.add(target)
        if healthy.outcome == "success":
            assert hit == set(found.single_points_of_failure)
        assert found.chances.success == (healthy.outcome == "success")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_the_exact_chances_are_those_of_many_runs(seed):
    random = Random(seed)
    for _, _, own in unbranched(seed):
        targets = sorted({x for each in own.plan.agents.values() for x in each.targets()}, key=str)
        errors = "unavailable", "auth", "timeout", "max_output_tokens"
        faults = [Fault(on=x, error=random.choice(errors), rate=0.3) for x in targets[-3:]]
        scenario = replace(own.scenario, faults=tuple(faults))
        (found,) = analyze(own.plan, scenario)
        sample = take_sample(
            replace(own, scenario=replace(scenario, runs=600)).simulator, no_progress
        )
        assert isinstance(found.chances, Chances)
        assert found.chances[:2] == pytest.approx((sample.success_rate, sample.full_rate), abs=0.07)
