"""What a profile means, as `simulate` and `analyze` show it."""

from pathlib import Path

import pytest

from tests.support.forecasts import DESK
from tests.support.texts import HEADER, agent, retries

GPT, OPENAI = '[model."gpt-4o"]\n', "[provider.openai]\n"
DOLLAR = "price = { call = 1 }\n"
SHAKY = OPENAI + 'latency = { p50 = "1s", p99 = "9s" }\nerrors = { network = 0.3 }\n'


@pytest.fixture
def run(cli, project):
    def command(profile, flags, name="simulate", program=DESK):
        project({"desk.ias": program, "p.profile.toml": profile})
        return cli(name, "desk.ias", "--profile", "p.profile.toml", *flags.split())

    return command


@pytest.fixture
def simulate(run):
    def result(profile, flags, **options):
        outcome = run(profile, f"--runs 1 {flags} --output-format json", **options)
        assert outcome.status == 0, outcome.err
        return outcome.json

    return result


@pytest.mark.parametrize("count", [1, 2, 3])
def test_an_agents_table_comes_before_a_models_and_a_providers(simulate, count):
    headers = [OPENAI, GPT, "[agent.plain]\n"][:count]
    profile = "".join(
        f'{header}latency = "{n}s"\ntokens = {{ input = {n}e6, output = 1e6 }}\n'
        f"price = {{ input = {n}, output = 100 }}\n"
        f"errors = {{ auth = {int(n < count)} }}\n"
        for n, header in enumerate(headers, 1)
    )
    result = simulate(profile, "--agent plain")
    assert (result["elapsed_ms"], result["cost"]) == (count * 1000, count * count + 100)


def test_each_key_finds_its_own_table_and_the_rest_is_assumed(simulate):
    profile = OPENAI + "price = { input = 2, output = 10 }\n"
    profile += "[agent.payer]\ntokens = { input = 1000, output = 100 }"
    result = simulate(profile, "--agent payer --model-latency 3s --tool-latency 7ms")
    assert (result["elapsed_ms"], result["cost"]) == (6007, 0.006)
    notes = " ".join(result["notes"])
    assert "no latency for model:gpt-4o, so 3s" in notes and "leaves out skill:pay" in notes


def test_a_name_that_has_no_effect_is_noted(simulate):
    profile = '[[incident]]\nshare = 1\nlength = "1h"\n'
    profile += 'on = { "provider:openai" = { auth = 1 }, "skill:pey" = { auth = 1 } }\n'
    assert simulate(profile, "--agent payer")["error"] == "auth"
    notes = " ".join(simulate(profile + "[agent.payer]\nskills.pai = 1", "--agent payer")["notes"])
    assert 'no skill "pey" for this incident' in notes and '"payer" has no skill "pai"' in notes


def test_a_call_meets_limits_then_faults_then_outages_then_errors(simulate):
    def error(keys, flags=""):
        return simulate(GPT + "errors = { auth = 1 }\n" + keys, f"--agent plain {flags}")["error"]

    fault, limit = "--fault agent:plain=network", "down = 1\nlimit = { per_minute = 1 }"
    assert error(limit, f"{fault} --requests 2") == "rate_limit"
    assert error(limit, fault) == "network"
    assert error(limit, "--fault agent:plain,delay=1s") == "unavailable"
    assert error("") == "auth"


def test_a_refused_call_fails_at_once_and_takes_nothing_from_any_pool(simulate):
    profile = OPENAI + DOLLAR + "limit = { per_minute = 2 }\n"
    profile += "[agent.first]\nlimit = { per_minute = 1 }"
    program = HEADER + agent("first", 'on_error "fallback"', 'fallback "second"') + agent("second")
    result = simulate(profile, "--agent first --requests 3", program=program)
    assert result["outcomes"] == {"success": 2, "failure": 1}
    assert (result["model_calls"], result["elapsed_ms"], result["cost"]) == (5, 2000, 2)


@pytest.mark.parametrize(
    ("keys", "flags", "outcome", "cost"),
    [
        ("", "", "success", 1),
        ("errors = { no_progress = 1 }", "", "incomplete", 2),
        ("errors = { timeout = 1 }", "", "failure", 1),
        ('latency = "11s"', "", "failure", 1),
        ("", "--abort-at 500ms", "aborted", 1),
        ("errors = { network = 1 }", "", "failure", 0),
        ("down = 1", "", "failure", 0),
        ("", "--fault agent:a=auth", "failure", 0),
    ],
)
def test_what_is_charged(simulate, keys, flags, outcome, cost):
    program = HEADER + agent("a", 'timeout "10s"', "max_turns 2")
    result = simulate(GPT + DOLLAR + keys, f"--agent a {flags}", program=program)
    assert (result["outcome"], result["cost"]) == (outcome, cost)


def test_a_compaction_costs_as_a_call_of_the_model(simulate):
    flags = "--agent plain --runtime guarded --fault model:gpt-4o=media_size,times=1"
    assert simulate(GPT + DOLLAR, flags)["cost"] == 2


def test_in_an_outage_a_retry_does_not_help_and_another_provider_does(simulate):
    plain, stubborn, switching = (
        simulate(OPENAI + "down = 0.5", f"--agent {name} --runs 4 --requests 50")
        for name in ("plain", "stubborn", "switching")
    )
    assert 0.3 < plain["success_rate"] == stubborn["success_rate"] < 0.7
    assert switching["served_by"]["switching"] == plain["success_rate"]
    assert switching["full_rate"] == 1


def test_a_retry_takes_the_same_route_and_a_scenarios_route_comes_first(simulate):
    profile = "[agent.router]\nroutes = { other = 1, payer = 1 }\n[skill.pay]\ndown = 1"
    drawn = simulate(profile, "--agent router --runs 200")
    assert drawn["calls"]["skill:pay"] == pytest.approx(3 * drawn["errors"]["unavailable"])
    steered = simulate(profile, "--agent router --runs 200 --route router=other")
    assert steered["served_by"] == {"other": 1}


@pytest.mark.parametrize("load", ["--runs 300", "--traffic 5/s,1m"])
def test_two_strategies_meet_the_same_luck(simulate, load):
    plain = simulate(SHAKY, f"--agent plain {load}")
    program = DESK.replace('fallback "other"', 'fallback "other" timeout "10s"')
    switching = simulate(SHAKY, f"--agent switching --jitter 0.5 {load}", program=program)
    assert switching["requests"] == plain["requests"]
    assert switching["served_by"]["switching"] == plain["success_rate"]


@pytest.mark.parametrize(
    ("flags", "is_degraded"),
    [
        ("--agent polite", True),
        ("--pipeline flow", True),
        ("--agent sorry", False),
        ("--agent switching", False),
        ("--agent switching --degraded other", True),
        ("--agent polite --degraded other", False),
        ("--agent polite --degraded=", False),
    ],
)
def test_which_answers_are_degraded(simulate, run, flags, is_degraded):
    down = OPENAI + "down = 1"
    one, many = simulate(down, flags), simulate(down, f"{flags} --runs 2")
    assert (one["outcome"], one["degraded"]) == ("success", is_degraded)
    assert (many["full_rate"], many["degraded_rate"]) == (not is_degraded, is_degraded)
    for result in one, many:
        assert ("degraded" in result["verdict"]) == (result["tone"] == "degraded") == is_degraded
    (exact,) = run(down, f"{flags} --output-format json", "analyze").json
    assert exact["full_probability"] == many["full_rate"]


def test_the_figures_of_many_requests(simulate):
    profile = OPENAI + DOLLAR + "errors = { network = 0.25 }\n[skill.pay]\nerrors = { auth = 0.1 }"
    result = simulate(profile, "--agent payer --runs 100 --requests 3")
    lost, calls = result["errors"], result["calls"]
    assert result["requests"] == 300 and result["answered_percentiles_ms"]["p50"] == 2200
    second_turns = calls["skill:pay"] - lost["auth"]
    assert calls["provider:openai"] == calls["model:gpt-4o"] == pytest.approx(1 + second_turns)
    assert result["cost"]["mean"] == pytest.approx(calls["model:gpt-4o"] - lost["network"])
    assert (result["cost"]["max"], result["cost"]["unpriced"]) == (2, ["skill:pay"])
    assert [(each["target"], each["share"]) for each in result["causes"]] == [
        ("model:gpt-4o", lost["network"]),
        ("skill:pay", lost["auth"]),
    ]


def test_without_answers_or_prices_their_figures_are_null(simulate):
    result = simulate(OPENAI + "down = 1", "--agent plain --runs 2")
    assert result["answered_percentiles_ms"] is result["cost"] is None


def test_text_tells_what_a_budget_pays_for(run):
    program = HEADER + agent("a", "budget daily 50.0")
    out = run(GPT + "price = { call = 0.02 }", "--runs 2 --agent a", program=program).out
    assert "pays for about 2,500 requests" in out and "100% of 2 runs get a full" in out


def test_an_outage_in_the_middle_of_traffic(simulate):
    flags = "--agent plain --traffic 300/m,30s --fault agent:plain=network,from=10s,until=20s"
    for each in simulate(GPT + DOLLAR, flags)["series"]:
        outcome = "failure" if 10_000 <= each["from_ms"] < 20_000 else "success"
        assert each["outcomes"].get(outcome, 0) == each["requests"] == each["calls"]


def test_overlapping_requests_share_a_faults_counter(simulate):
    result = simulate(
        GPT + DOLLAR, "--agent plain --traffic 9/s,9s --fault agent:plain=auth,times=3"
    )
    assert result["counts"]["unanswered"] == 3


def test_a_failing_request_of_traffic_opens_as_a_trace(simulate):
    profile, flags = GPT + "limit = { concurrent = 4 }", "--agent plain --traffic 3/s,1m"
    number = simulate(profile, flags)["failing_request"]
    assert simulate(profile, f"{flags} --trace {number}")["error"] == "rate_limit"
    assert simulate(profile, f"{flags} --trace {number - 1}")["outcome"] == "success"


def test_the_limit_on_events_is_for_each_request(run, monkeypatch):
    monkeypatch.setattr("intentlang_ls.simulation.engine.state.MAX_EVENTS", 100)
    down, flags = OPENAI + "down = 1", "--agent a --traffic 9/s,9s"
    assert run(down, flags, program=HEADER + retries("a", 9)).status == 0
    status, _, err = run(down, flags, program=HEADER + retries("a", 50))
    assert status == 2 and "limit of 100 events" in err


def test_the_standard_cases_take_only_medians(run):
    result = run(SHAKY + "down = 1", "--agent plain --output-format json").json
    assert (result["cases"][0]["outcome"], result["cases"][0]["elapsed_ms"]) == ("success", 1000)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ('latency = { p50 = "1s", p99 = "2s" }', "varies"),
        ("limit = { concurrent = 1 }", "has a limit"),
        ("errors = { no_progress = 0.1 }", "can stall"),
        ('latency = "11s"', "deadline"),
    ],
)
def test_analyze_claims_no_exact_chance_where_it_has_none(run, keys, reason):
    (found,) = run(GPT + keys, "--agent plain --output-format json", "analyze").json
    assert found["success_probability"] is found["full_probability"] is None
    assert reason in found["success_probability_reason"]


def test_a_table_that_names_nothing_is_a_note(simulate):
    notes = simulate(GPT + DOLLAR + "[skill.pya]\ndown = 1", "--agent plain")["notes"]
    assert 'p.profile.toml:3: this program has no skill "pya". Did you mean "pay"?' in notes


def test_a_table_for_an_agent_without_model_calls_is_a_note(simulate):
    notes = simulate(GPT + DOLLAR + "[agent.sorry]\ndown = 1", "--agent polite")["notes"]
    assert any(each.startswith('p.profile.toml:3: "sorry" calls no model') for each in notes)


@pytest.mark.parametrize(
    ("profile", "flags", "message"),
    [
        ("[provider.opnai]\ndown = 1", "", "nothing in this profile applies"),
        ("[agent.sorry]\ndown = 1", "", "nothing in this profile applies"),
        ("", "", "nothing in this profile applies"),
        ("[agent.router]\nroutes = { payr = 1 }", "", 'Did you mean "payer"?'),
        ("[agent.plain]\nroutes = { payer = 1 }", "", "cannot steer"),
        ("version = 0", "", "`version` must be a number from 1 to 2, not 0"),
        ('version = "1"', "", "`version` must be a number from 1 to 2"),
        ("[model.gpt-4.1]\ndown = 1", "", 'quote the name: `[model."gpt-4.1"]`'),
        ("[model.gpt-4.1]", "", 'quote the name: `[model."gpt-4.1"]`'),
        ("[model.us.meta.llama3.price]\ncall = 1", "", '`[model."us.meta.llama3"]`'),
        (GPT + 'latncy = { p50 = "1s", p99 = "2s" }', "", 'Did you mean "latency"?'),
        (SHAKY, "--profile gone.toml", "gone.toml"),
        (SHAKY, "--profile .", "cannot be read"),
        (SHAKY, "--traffic 5", "such as 5/s,10m"),
        (SHAKY, "--traffic nan/s,1m", "--traffic"),
        (SHAKY, "--traffic 0/s,1m", "less than one request"),
        (SHAKY, "--traffic 9999/s,9h", "the limit is 1,000,000"),
        (SHAKY, "--traffic 5/s,1m --requests 2", "takes its place"),
        (SHAKY, "--traffic 5/s,1m --abort-at 1s", "run to their end"),
        (SHAKY, "--traffic 5/s,1s --trace 99", "sends no request 99"),
        (SHAKY, "--trace 2", "at most the number of requests"),
        (SHAKY, "--degraded sory", 'Did you mean "sorry"?'),
        (SHAKY, "--save s --expect max_p96=1s", "max_p9"),
        (SHAKY, "--save s --expect max_p95", "max_p95"),
    ],
)
def test_bad_input(run, profile, flags, message):
    status, out, err = run(profile, f"--agent plain {flags}")
    assert (status, out) == (2, "") and message in err


def test_a_flag_takes_a_share_as_a_percentage(run):
    flags = "--agent plain --runs 5 --save s --expect min_success_rate="
    assert run(GPT + 'latency = "1s"', flags + "101%").status == 2
    assert run(GPT + 'latency = "1s"', flags + "99.9%").status == 0
    assert "min_success_rate = 0.999\n" in Path("desk.sim.toml").read_text()


@pytest.mark.parametrize(("own_table", "has_hint"), [("", True), (GPT + DOLLAR, False)])
def test_no_note_asks_to_give_a_model_the_figures_of_another(run, own_table, has_hint):
    outcome = run(f'{SHAKY}{own_table}[model."gpt-4.1"]\n{DOLLAR}', "--agent plain --runs 1")
    assert 'no model "gpt-4.1"' in outcome.out and "Did you mean" not in outcome.out
    assert ('only if "gpt-4o" is the same model' in outcome.out) is has_hint
