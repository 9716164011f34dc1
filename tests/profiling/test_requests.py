"""What `profile` reads from the calls of single requests, given their program."""

from datetime import UTC, datetime
from random import Random

import pytest

from tests.support.profiles import log_of, read_back

HEAD = """package "p" version "1.0.0" lang "3.0"
prompt "p" { content "Hi" }
skill "search" {
  description "Search"
  input { query string required }
  output { found string }
  tool command { binary "search" }
}
"""
ONE = 'agent "a" { uses prompt "p" model "gpt-4o" timeout "10s" %s }\n'
RETRIES = 'on_error "retry" max_retries 2'
BACKUP = 'agent "b" { uses prompt "p" model "claude-haiku-4-5" }\n'
FALLS_BACK = ONE % 'on_error "fallback" fallback "b"' + BACKUP


def ask(seconds=1, error=None, *, agent="a", model="gpt-4o", after=0):
    tokens = {} if error else {"input_tokens": 100, "output_tokens": 10}
    return after, seconds, {"agent": agent, "model": model, "error": error, **tokens}


def use(seconds=0.5, error=None, *, agent="a", after=0):
    return after, seconds, {"agent": agent, "skill": "search", "error": error}


def backup(seconds=1, error=None):
    return ask(seconds, error, agent="b", model="claude-haiku-4-5")


def mixed(*kinds):
    """Returns so many requests of each kind, in an order without incidents."""
    places = [((n + 0.5) / count, calls) for count, calls in kinds for n in range(count)]
    return [calls for _, calls in sorted(places, key=lambda pair: pair[0])]


def lines_of(requests):
    for number, calls in enumerate(requests):
        now = 1_800_000_000 + 60 * number
        for after, seconds, call in calls:
            time = datetime.fromtimestamp(now + after, UTC).isoformat()
            yield call | {"request_id": f"r{number}", "time": time, "latency_ms": seconds * 1000}
            now += after + seconds


@pytest.fixture
def measured(project, cli, monkeypatch):
    monkeypatch.setattr("intentlang_ls.profiling.backtest._FEWEST_RUNS", 400)
    monkeypatch.setattr("intentlang_ls.profiling.profiler.list_prices", lambda *_, **__: None)

    def measure(agents, requests, *flags):
        lines = list(lines_of(requests))
        Random(0).shuffle(lines)
        folder = project({"log.jsonl": log_of(lines), "main.ias": HEAD + agents})
        outcome = cli("profile", "log.jsonl", "main.ias", *flags)
        assert outcome.status == 0, outcome.err
        (folder / "p.profile.toml").write_text(outcome.out)
        return read_back(outcome.out), outcome

    return measure


def test_an_attempt_that_failed_needed_at_least_its_turns(measured):
    requests = mixed((10, [ask()]), (5, [ask(), use(), ask()]), (5, [ask(), use(), ask(1, "503")]))
    table = measured(ONE % 'uses skill "search"', requests)[0].agent["a"]
    assert table.turns.weights == {1: 0.5, 2: 0.5}
    assert (table.skills, table.most_calls) == ({"search": 0.5}, {"search": 1})
    assert not table.parallel_skills


def test_skills_side_by_side(measured):
    requests = [[ask(), use(), use(after=-0.5), ask()]] * 5
    assert measured(ONE % 'uses skill "search"', requests)[0].agent["a"].parallel_skills


@pytest.mark.parametrize(("pause", "is_read"), [(0, True), (1, False)])
def test_a_turn_after_a_skill_failed_is_no_retry(measured, pause, is_read):
    requests = [[ask(), use(error="502"), ask(after=pause)]] * 5
    profile, _ = measured(ONE % f'uses skill "search" {RETRIES}', requests)
    assert profile.agent["a"].reads_skill_errors is is_read
    assert (profile.waits is None) is is_read


@pytest.mark.parametrize("message", ["TimeoutError", "CancelledError", "failed"])
def test_a_call_that_its_deadline_cut_off_is_slow_and_no_error(measured, message):
    model = measured(ONE % "", mixed((19, [ask()]), (1, [ask(10, message)])))[0].model["gpt-4o"]
    assert (model.latency.cut.at, model.latency.cut.share, model.errors) == (10_000, 0.05, {})


def test_a_timeout_before_any_deadline_stays_a_failure(measured):
    model = measured(ONE % "", mixed((19, [ask()]), (1, [ask(2, "504")])))[0].model["gpt-4o"]
    assert (model.errors, model.error_latency["network"].p50) == ({"network": 0.05}, 2000)
    assert model.latency.cut is None


def test_the_deadlines_are_those_of_the_environment(measured, cli):
    agents = ONE % "" + 'environment "prod" { agent "a" { timeout "4s" } }'
    requests = mixed((19, [ask()]), (1, [ask(4, "TimeoutError")]))
    profile, _ = measured(agents, requests, "--environment", "prod")
    assert profile.model["gpt-4o"].latency.cut.at == 4000
    assert '"prod"' in cli("profile", "log.jsonl", "main.ias", "--environment", "prd").err


def test_the_waits_before_retries(measured):
    retried = [ask(0.1, "503"), ask(0.1, "503", after=0.25), ask(after=0.75)]
    profile, _ = measured(ONE % RETRIES, mixed((20, [ask()]), (3, retried)))
    assert (profile.waits.backoff, profile.waits.backoff_factor) == (250, 3)
    assert profile.provider["openai"].sdk is None


def test_more_tries_than_the_program_makes_are_those_of_the_sdk(measured):
    profile, outcome = measured(ONE % RETRIES, mixed((20, [ask()]), (3, [ask(0.1, "503")] * 9)))
    assert profile.provider["openai"].sdk.retries == 2
    assert "does not follow" not in outcome.err


def test_a_loop_that_failed_had_at_least_its_items(measured):
    loop = "on input { for each x in input.ids { use skill search } }"
    kinds = (10, [use()]), (5, [use()] * 3), (5, [use(), use(error="502")])
    profile, _ = measured(ONE % f'uses skill "search" {loop}', mixed(*kinds))
    assert profile.agent["a"].items["input.ids"].weights == {1: 0.5, 3: 0.5}


def test_incidents_count_by_requests_and_may_overlap(measured):
    calm = [[ask()]] * 120 + [[ask(0.1, "429"), backup()]] + [[ask()]] * 59
    first, both = [[ask(0.1, "503"), backup()]] * 30, [[ask(0.1, "503"), backup(0.1, "529")]] * 10
    profile, _ = measured(FALLS_BACK, calm + first + both + calm)
    found = {tuple(map(str, each.on)): (each.share, each.seen) for each in profile.incidents}
    assert found == {
        ("provider:openai",): (pytest.approx(0.075, abs=0.003), 1),
        ("provider:anthropic", "provider:openai"): (pytest.approx(0.025, abs=0.003), 1),
    }
    assert profile.model["gpt-4o"].errors == {"rate_limit": pytest.approx(2 / 360, rel=0.01)}
    assert not profile.backtests["a"].disagrees


def test_an_outage_too_short_for_an_incident_still_defeats_retries(measured):
    profile, _ = measured(ONE % RETRIES, mixed((190, [ask()]), (10, [ask(0.1, "503")] * 3)))
    assert (profile.model["gpt-4o"].down, profile.model["gpt-4o"].errors) == (0.05, {})
    assert not profile.incidents
    assert not profile.backtests["a"].disagrees


def test_the_backtest_takes_each_branch_as_often_as_the_logs(measured):
    block = 'on input { if input == "x" { delegate to a } else { delegate to b } }'
    agents = ONE % "" + BACKUP + f'agent "gate" {{ uses prompt "p" model "gpt-4o" {block} }}'
    backtest = measured(agents, mixed((30, [ask()]), (10, [backup(), backup()])))[0].backtests[
        "gate"
    ]
    assert backtest.forecast.served_by == backtest.logs.served_by == {"a": 0.75, "b": 0.25}


def test_a_runtime_that_departs_leaves_objectives_undecided_until_accepted(measured, cli):
    kinds = (160, [ask()]), (20, [ask(0.1, "503"), backup()]), (20, [ask(0.1, "503")])
    profile, outcome = measured(FALLS_BACK, mixed(*kinds))
    assert "answered" in profile.backtests["a"].disagrees
    assert '20 of 200 requests, "a" failed and did not fall back' in profile.backtests["a"].cause
    assert 'Objectives for "a" are undecided' in outcome.err
    judge = (
        "simulate",
        "main.ias",
        "--agent=a",
        "--profile=p.profile.toml",
        "--runs=300",
        "--expect",
    )
    undecided = cli(*judge, "min_success_rate=0.95")
    assert undecided.status == 2
    assert "accepted = true" in undecided.out + undecided.err
    profile.path.with_name("p.profile.toml").write_text(
        outcome.out.replace("accepted = false", "accepted = true")
    )
    assert cli(*judge, "min_success_rate=0.95").status == 0


def test_time_outside_the_calls_is_named(measured):
    profile, _ = measured(ONE % 'uses skill "search"', [[ask(), use(), ask(after=2.5)]] * 40)
    assert profile.backtests["a"].disagrees == ("p50", "p95")
    assert profile.backtests["a"].cause.startswith("50% of a request's time passes outside")


def test_an_id_for_each_call_gives_no_backtest(measured):
    profile, outcome = measured(ONE % 'uses skill "search"', [[ask()], [use()], [ask()]] * 20)
    assert not profile.backtests
    assert profile.agent["a"].placeholders == {"turns"}
    assert "do not tie calls to requests and agents, so there is no backtest" in outcome.err


def test_turns_that_are_slow_together_are_forecast_so(measured):
    seconds = [0.5 + number * 37 % 100 / 25 for number in range(100)]
    requests = [[ask(each), use(), ask(each)] for each in seconds]
    profile, _ = measured(ONE % 'uses skill "search"', requests)
    assert profile.agent["a"].latency_correlation == 1
    backtest = profile.backtests["a"]
    # Turns that were drawn alone would give a p95 that is a tenth shorter.
    assert backtest.forecast.p95 == pytest.approx(backtest.logs.p95, rel=0.04)


def test_the_backtest_is_under_the_runtime_of_the_settings(measured, project):
    requests = mixed((160, [ask()]), (40, [ask(0.1, "401 Unauthorized")]))
    assert "gave up with retries left" in measured(ONE % RETRIES, requests)[1].err
    project({"intentlang.toml": 'runtime = "guarded"'})
    assert not measured(ONE % RETRIES, requests)[0].backtests["a"].disagrees


def test_a_hand_over_that_is_logged_as_a_tool_is_no_skill_of_the_router(measured):
    agents = ONE % 'delegate to agent "b" when "always"' + BACKUP
    tool = 0, 1, {"agent": "a", "skill": "transfer_to_b", "error": "529"}
    after, seconds, call = backup(1, "529")
    profile, outcome = measured(agents, [[ask(), tool, (after - 1, seconds, call)]] * 3)
    assert profile.agent["a"].routes == {"b": 1}
    assert "does not follow" not in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_calls_in_any_order_give_a_profile_that_reads_back(measured, seed):
    dice = Random(seed)
    block = """uses skill "search" on_error "retry" on input {
      for each x in input.ids { if x == 1 { use skill search } else { delegate to b } }
      delegate to router
    }"""
    agents = FALLS_BACK + "".join(
        f'agent "{name}" {{ uses prompt "p" model "gpt-4o" timeout "2s" {rest} }}\n'
        for name, rest in {
            "gate": block,
            "router": 'delegate to agent "a" when "x" delegate to agent "canned" when "y"',
            "canned": 'on input { respond "Sorry" }',
        }.items()
    )
    errors = [None] * dice.choice([1, 4, 20]) + ["503", "429", "TimeoutError", "CancelledError"]

    def call():
        agent = dice.choice(["a", "b", "gate", "router", "router", "canned", "unknown", None])
        kind = dice.choice([ask, ask, use])
        seconds, after = dice.choice([0, 0.001, 0.3, 2, 10]), dice.choice([0, 0, -0.2, 1])
        return kind(seconds, dice.choice(errors), agent=agent, after=after)

    requests = [[call() for _ in range(dice.randint(1, 6))] for _ in range(150)]
    profile, _ = measured(agents, requests)
    assert profile.model["gpt-4o"].errors


@pytest.mark.parametrize("other", [ask(8), ask(0.1, "503")])
def test_trouble_that_is_common_at_all_times_is_no_incident(measured, other):
    dice = Random(5)
    requests = [[other if dice.random() < 0.3 else ask(0.5)] for _ in range(1000)]
    assert not measured(ONE % "", requests)[0].incidents


@pytest.mark.parametrize(("spared", "hit"), [(2, "provider:openai"), (30, "model:gpt-4o")])
def test_an_incident_spares_a_model_only_where_enough_calls_show_it(measured, spared, hit):
    calm, other = [[ask()], [ask(model="o3")]] * 100, [ask(model="o3")]
    outage = mixed((40, [ask(0.1, "503")]), (spared, other))
    [incident] = measured(ONE % "", calm + outage + calm)[0].incidents
    assert [str(target) for target, errors in incident.on.items() if errors] == [hit]


def test_turns_that_the_logs_do_not_show_leave_time_undecided(measured, cli):
    measured(ONE % 'uses skill "search"', [[ask()], [use()], [ask()]] * 20)
    flags = "--agent=a", "--profile=p.profile.toml", "--runs=50", "--expect=max_p95=1m"
    outcome = cli("simulate", "main.ias", *flags)
    assert outcome.status == 2 and "`turns`" in outcome.out + outcome.err


def test_a_forecast_says_that_its_logs_held_no_incident(measured, cli):
    measured(ONE % RETRIES, mixed((95, [ask()]), (5, [ask(0.1, "503"), ask(after=1)])))
    outcome = cli("simulate", "main.ias", "--agent=a", "--profile=p.profile.toml", "--runs=50")
    assert "The 100 logged requests met no incident" in outcome.out + outcome.err


def calm_scenario(*keys):
    return "\n".join(['[[scenario]]\nname = "s"\nagent = "a"\nprofile = "p.profile.toml"', *keys])


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ("runs = 3000\nexpect.min_success_rate = 0.95", 0),
        ("runs = 3000\nexpect.min_success_rate = 0.995", 2),
        ('runs = 40\nexpect.outcome = "success"', 0),
        ('runs = 200\nexpect.outcome = "success"', 2),
        (
            "runs = 3000\nexpect.min_success_rate = 0.995\n"
            'fault = [{ on = "agent:a", error = "network", rate = 0.01 }]',
            2,
        ),
    ],
)
def test_calm_logs_bear_no_claim_that_is_finer_than_they_are(measured, cli, project, keys, status):
    measured(ONE % RETRIES, mixed((95, [ask()]), (5, [ask(0.1, "503"), ask(after=1)])))
    project({"main.sim.toml": calm_scenario(keys)})
    outcome = cli("test")
    assert (outcome.status, "more logs" in outcome.err) == (status, status == 2)


@pytest.mark.slow
def test_no_lucky_seed_finds_the_room_that_calm_logs_take(measured, cli, project):
    """The rate is 99.5%, of which 0.25% may be lost to an outage that the logs missed."""
    measured(ONE % "", mixed((398, [ask()]), (2, [ask(0.1, "503")])))
    objective = "runs = 2000\nexpect.min_success_rate = 0.9938"
    project({"main.sim.toml": calm_scenario(objective, "seed = 4000")})
    assert cli("test").status == 2
    assert cli("tune", "main.sim.toml", "--apply").status == cli("test").status == 0


def pipeline(*steps):
    declared = (f'step "s{n}" {{ agent "{x}" {more} }}' for n, (x, more) in enumerate(steps))
    return ONE % "" + BACKUP + f'pipeline "line" {{ {" ".join(declared)} }}'


def test_each_step_of_a_pipeline_is_a_request(measured):
    steps = ("a", ""), ("b", 'depends_on ["s0"]'), ("a", 'depends_on ["s1"]')
    profile, outcome = measured(pipeline(*steps), [[ask(), backup(2), ask()]] * 40)
    found = {name: (x.requests, x.logs.p50, x.disagrees) for name, x in profile.backtests.items()}
    assert found == {"a": (80, 1000, ()), "b": (40, 2000, ())}
    assert profile.agent["a"].turns is None and "does not follow" not in outcome.err


@pytest.mark.parametrize(("after", "status"), [(-1, 0), (0, 2)])
def test_steps_that_wait_for_each_other_leave_a_pipeline_undecided(measured, cli, after, status):
    second = ask(agent="b", model="claude-haiku-4-5", after=after)
    measured(pipeline(("a", ""), ("b", "")), [[ask(), second]] * 40)
    flags = "--pipeline=line", "--profile=p.profile.toml", "--runs=50", "--expect=max_p95=1.5s"
    assert cli("simulate", "main.ias", *flags).status == status


@pytest.mark.parametrize(("rescued", "reroutes"), [(0, 0), (50, 1)])
def test_a_router_that_is_asked_again_may_choose_anew(measured, rescued, reroutes):
    rules = 'delegate to agent "b" when "x" delegate to agent "c" when "y"'
    agents = ONE % f'on_error "retry" max_retries 1 {rules}' + BACKUP
    agents += 'agent "c" { uses prompt "p" model "o3" }'
    broken = ask(0.1, "401", agent="c", model="o3")
    kinds = [(100, [ask(), backup()]), (100 - rescued, [ask(), broken, ask(after=1), broken])]
    kinds.append((rescued, [ask(), broken, ask(after=1), backup()]))
    profile, _ = measured(agents, mixed(*kinds))
    assert profile.agent["a"].reroutes == reroutes
    assert profile.backtests["a"].forecast.answered == pytest.approx(0.5 + rescued / 200, abs=0.06)


def test_agents_that_are_slow_together_are_forecast_so(measured):
    seconds = [0.5 + number * 37 % 100 / 25 for number in range(100)]
    agents = ONE % 'delegate to agent "b" when "always"' + BACKUP
    profile, _ = measured(agents, [[ask(each), backup(each)] for each in seconds])
    assert [profile.agent[name].latency_correlation for name in "ab"] == [1, 1]
    backtest = profile.backtests["a"]
    assert backtest.forecast.p95 == pytest.approx(backtest.logs.p95, rel=0.04)
