"""What `diff` sees where a scenario still passes, and what a change cannot hide."""

import pytest

from tests.support.texts import HEADER, agent, falls_back, retries, skill

PROFILE = """version = 2
provider.openai.tokens = { input = 1000, output = 100 }
[model."gpt-4o"]
latency = { p50 = "2s", p99 = "6s" }
errors = { unavailable = 0.07 }
tokens = { input = 1000, output = 100 }
price = { input = 2, output = 8 }
[model."gpt-5"]
latency = { p50 = "%s", p99 = "%s" }
errors = { unavailable = %s }
tokens = { input = 1000, output = 100 }
price = { input = %s, output = %s }
"""
SCENARIO = """profile = "p.profile.toml"
[[scenario]]
name = "usual"
agent = "a"
runs = 100
expect = { min_success_rate = 0.5, max_p50 = "25s" }
"""
OLD, NEW = HEADER + agent("a"), HEADER + agent("a", model="gpt-5")


def profile(time=1, errors=0.07, price=1):
    return PROFILE % (f"{2000 * time:.0f}ms", f"{6000 * time:.0f}ms", errors, 2 * price, 8 * price)


@pytest.fixture
def swap(change, diff):
    """Swaps the model for one with these figures, and returns the rows of the report."""

    def rows(old=None, new=None, **figures):
        files = {"main.ias": OLD, "main.sim.toml": SCENARIO, "p.profile.toml": profile(**figures)}
        change(files | (old or {}), {"main.ias": NEW} | (new or {}))
        return diff()

    return rows


def harms(rows):
    return {each["measure"] for each in rows if each["regression"]} - {"scenario"}


def warnings(rows):
    return [each["message"] for each in rows if each["warning"]]


@pytest.mark.parametrize(
    ("figures", "found"),
    [
        ({}, set()),
        ({"errors": 0.17}, {"success_rate", "full_rate"}),
        ({"price": 2.5}, {"mean_cost"}),
        ({"time": 1.6}, {"p95_ms"}),
        ({"time": 1.1, "price": 1.2, "errors": 0.03}, set()),
    ],
)
def test_a_scenario_that_still_passes(swap, figures, found):
    rows = swap(**figures)
    assert harms(rows) == found
    (row,) = (each for each in rows if each["measure"] == "scenario")
    assert (row["after"], row["regression"]) == ("passed", bool(found))


def test_the_sentence_has_the_figures(swap, cli):
    swap(price=2.5, errors=0.17)
    (line,) = (each for each in cli("diff").out.splitlines() if each.startswith("✗"))
    assert 'Scenario "usual" still passes, but answers fewer requests (9' in line
    assert "costs more (mean cost $0.002" in line and "where 25% is allowed" in line


def test_an_apology_in_one_request_without_chance(change, diff):
    scenario = """[[scenario]]
        name = "two are down"
        agent = "a"
        fault = [{ on = "agent:a", error = "auth" }, { on = "agent:b", error = "auth" }]
        expect = { outcome = "success" }"""
    rest = HEADER + falls_back("a", "b") + agent("sorry", 'on input { respond "Sorry" }')
    rest += agent("c", model="claude-haiku-4-5")
    spare = falls_back("b", "c", model="ollama/x")
    old = {"main.ias": rest + spare, "main.sim.toml": scenario}
    change(old, rest + spare.replace('"c"', '"sorry"'))
    assert [x["measure"] for x in diff() if x["kind"] == "scenario"] == ["scenario", "full_rate"]


def test_more_answers_may_cost_more(change, diff):
    files = {"main.sim.toml": SCENARIO, "p.profile.toml": profile(errors=0.4)}
    files["intentlang.toml"] = 'diff.max_p95_rise = "500%"'
    change(files | {"main.ias": NEW}, HEADER + retries("a", 3).replace("gpt-4o", "gpt-5"))
    rows = diff()
    cost = rows[-1]["figures"]["mean_cost"]
    assert cost["after"] > 1.4 * cost["before"] and not harms(rows)


def test_mending_a_scenario_may_spend_only_what_its_objectives_allow(swap):
    failing = {"main.sim.toml": SCENARIO.replace("0.5", "0.99").replace("p50", "p95")}
    assert harms(swap(failing, errors=0, time=2, price=2)) == {"mean_cost"}


LAX = '[diff]\nmax_cost_rise = "200%"\n'


def test_a_threshold_of_the_settings_holds(swap):
    assert not harms(swap({"intentlang.toml": LAX}, price=2.5))
    assert harms(swap({"intentlang.toml": 'diff.max_cost_rise = "5%"'}, price=1.2))


@pytest.mark.parametrize(
    ("old", "new", "price", "place"),
    [
        (None, LAX, 2.5, 2),
        ('diff.max_cost_rise = "5%"', "", 1.2, 1),
        ('diff.max_cost_rise = "5%"', None, 1.2, 1),
    ],
)
def test_a_change_is_held_to_the_threshold_that_it_raises(swap, old, new, price, place):
    rows = swap(old and {"intentlang.toml": old}, {"intentlang.toml": new}, price=price)
    assert harms(rows) == {"mean_cost"}
    (row,) = (each for each in rows if each["warning"])
    assert (row["measure"], row["path"], row["line"]) == ("threshold", "intentlang.toml", place)


@pytest.mark.parametrize("value", ["0.25", '"25"', '"-5%"', '"nan%"'])
def test_a_threshold_needs_its_sign(change, cli, value):
    change(OLD, {"intentlang.toml": f"diff.max_p95_rise = {value}"})
    result = cli("diff")
    assert result.status == 2 and 'must be a percentage, such as "25%"' in result.err


def test_a_kinder_profile_hides_nothing(swap):
    rows = swap(new={"p.profile.toml": profile()}, errors=0.17)
    assert "success_rate" in harms(rows)
    assert any("under the old profile answers fewer" in each["message"] for each in rows)


def test_a_model_without_a_price_is_not_free(swap):
    unpriced = profile().rpartition("price")[0]
    (row,) = (each for each in swap({"p.profile.toml": unpriced}) if each["warning"])
    assert [(x["kind"], x["targets"]) for x in row["assumptions"]] == [("price", ["model:gpt-5"])]


RENAMED = SCENARIO.replace("usual", "other")
MOVED = {"main.ias": None, "main.sim.toml": None, "app/b.ias": NEW}


@pytest.mark.parametrize(
    "new",
    [
        {"main.sim.toml": RENAMED},
        {"main.sim.toml": "\ufeff" + RENAMED.replace('"25s"', '"25000ms"').replace("\n", "\r\n")},
        {"main.sim.toml": None, "x.sim.toml": 'source = "main.ias"\n' + RENAMED},
        MOVED | {"app/b.sim.toml": RENAMED.replace('"p.', '"../p.')},
        {"main.ias": NEW.replace('"a"', '"b"'), "main.sim.toml": RENAMED.replace('"a"', '"b"')},
    ],
    ids=["renamed", "respelt", "in another file", "with its program", "with its agent"],
)
@pytest.mark.parametrize(("errors", "after"), [(0.17, "passed"), (0.9, "failed")])
def test_a_new_name_hides_nothing(swap, new, errors, after):
    rows = [each for each in swap(new=new, errors=errors) if each["kind"] == "scenario"]
    assert (rows[0]["name"], rows[0]["after"], rows[0]["regression"]) == ("other", after, True)
    assert 'renamed from "usual"' in rows[0]["message"]
    assert all(each["regression"] for each in rows)


def test_two_scenarios_that_swap_names_are_no_change(change, diff):
    one = '[[scenario]]\nname = "%s"\nagent = "a"\nexpect.attempts = 1\n'
    two = '[[scenario]]\nname = "%s"\nagent = "a"\nexpect.outcome = "success"\n'
    old = {"main.ias": OLD, "main.sim.toml": one % "x" + two % "y"}
    change(old, {"main.sim.toml": one % "y" + two % "x"})
    assert diff() == []


@pytest.mark.parametrize(
    ("new", "warning"),
    [
        ("", "is deleted"),
        (RENAMED.replace("0.5", "0.1"), "is loosened (min_success_rate 0.5 → 0.1)"),
    ],
)
def test_deleting_or_loosening_hides_nothing(swap, new, warning):
    rows = swap(new={"main.sim.toml": new}, errors=0.17)
    assert "success_rate" in harms(rows) and warning in warnings(rows)[0]


def test_an_edited_scenario_that_fails_either_way_has_regressed(swap):
    rows = swap(new={"main.sim.toml": SCENARIO.replace("100", "101")}, errors=0.9)
    assert [x["regression"] for x in rows if x["after"] == "edited"] == [True]


STAGED = """[[scenario]]
name = "s"
agent = "a"
requests = 3
fault = [{ on = "agent:a", error = "network", times = 2 }]
[scenario.expect]
outcome = "success"
max_elapsed = "20s"
max_calls = { "model:gpt-4o" = 5 }
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"20s"', '"1m"', "max_elapsed 20s → 1m"),
        ('max_elapsed = "20s"', "", "max_elapsed removed"),
        ("= 5", "= 6", "max_calls of model:gpt-4o 5 → 6"),
        ('"success"', '"failure"', "outcome success → failure"),
        ("times = 2", "times = 1", "fault agent:a=network weakened"),
        ("times = 2", "times = 2, may_miss = true", "fault agent:a=network weakened"),
        ('"network"', '"rate_limit"', "fault agent:a=network removed"),
        ("requests = 3", "requests = 2", "requests 3 → 2"),
        ("requests = 3", 'requests = 3\ndegraded = ["a"]', None),
        ('"20s"', '"19s"', None),
        ("times = 2", "times = 3", None),
    ],
)
def test_each_way_to_loosen_is_a_warning(change, diff, old, new, words):
    files = {"main.ias": HEADER + retries("a", 3), "main.sim.toml": STAGED}
    change(files, {"main.sim.toml": STAGED.replace(old, new)})
    (row,) = diff()
    assert (row["after"], row["warning"], row["regression"]) == ("edited", bool(words), False)
    assert (f"is loosened ({words})" if words else "is edited") in row["message"]


@pytest.mark.parametrize(
    ("old", "new", "is_loosened"),
    [
        ("", "degraded = []", True),
        ("", 'degraded = ["b"]', True),
        ('degraded = ["b", "sorry"]', "", True),
        ('degraded = ["sorry"]', "", False),
    ],
)
def test_fewer_agents_count_as_degraded(change, diff, old, new, is_loosened):
    program = HEADER + falls_back("a", "b") + falls_back("b", "sorry")
    program += agent("sorry", 'on input { respond "Sorry" }')
    scenario = '[[scenario]]\nname = "s"\nagent = "a"\nexpect.attempts = 1\n'
    change(
        {"main.ias": program, "main.sim.toml": scenario + old}, {"main.sim.toml": scenario + new}
    )
    assert ["no longer degraded" in each for each in warnings(diff())] == [True] * is_loosened


@pytest.mark.parametrize(
    ("figures", "objective", "warning"),
    [
        ({"errors": 0.01}, "0.5", "is loosened by a kinder profile"),
        ({"time": 0.5}, "0.5", "is loosened by a kinder profile"),
        ({"errors": 0}, "0.99", "passes only with the changed profile"),
        ({"time": 0.95, "errors": 0.069}, "0.5", None),
    ],
)
def test_loosening_through_the_profile_alone(swap, figures, objective, warning):
    scenario = SCENARIO.replace("0.5", objective).replace(', max_p50 = "25s"', "")
    old = {"main.ias": NEW, "main.sim.toml": scenario}
    rows = swap(old, {"p.profile.toml": profile(**figures)})
    assert [warning in each for each in warnings(rows)] == [True] * bool(warning)
    assert not any(each["regression"] for each in rows)


@pytest.mark.parametrize(
    ("errors", "found"), [(0.073, set()), (0.17, {"success_rate", "full_rate"})]
)
def test_a_profile_that_is_measured_again(swap, errors, found):
    assert harms(swap({"main.ias": NEW}, {"p.profile.toml": profile(errors=errors)})) == found


@pytest.mark.parametrize(("model", "found"), [("gpt-4o", set()), ("gpt-5", {"mean_cost"})])
def test_a_delegate_that_is_renamed_in_the_profile_too(change, diff, model, found):
    def files(name, model):
        rules = (f'delegate to agent "{each}" when "x"' for each in (name, "c"))
        return {
            "main.ias": HEADER + agent("a", *rules) + agent(name, model=model) + agent("c"),
            "main.sim.toml": SCENARIO,
            "p.profile.toml": profile(price=3) + f"[agent.a]\nroutes = {{ {name} = 3, c = 1 }}\n",
        }

    change(files("b", "gpt-4o"), files("renamed", model))
    rows = [each for each in diff() if each["kind"] == "scenario"]
    assert harms(rows) == found and not warnings(rows)


UNKNOWN = HEADER + agent("a", model="gpt-4o-mini")


@pytest.mark.parametrize(("objective", "was"), [("0.5", "passed"), ("0.99", "failed")])
def test_a_scenario_that_becomes_undecided_has_regressed(swap, cli, objective, was):
    rows = swap({"main.sim.toml": SCENARIO.replace("0.5", objective)}, {"main.ias": UNKNOWN})
    (row,) = (each for each in rows if each["kind"] == "scenario")
    assert (row["before"], row["after"], row["regression"]) == (was, "error", True)
    assert "min_success_rate" in row["undecided"] and "100%" not in row["message"]
    assert "errors" in [each["kind"] for each in row["assumptions"]]
    for form in "text", "markdown", "github":
        out = cli("diff", "--output-format", form).out
        assert f"{was}, and is now undecided" in out and "Assumption: The profile has no" in out


@pytest.mark.parametrize(
    ("new", "errors", "after", "is_regression", "is_warning"),
    [
        (NEW, 0.9, "failed", True, False),
        (NEW, 0, "passed", False, False),
        (UNKNOWN.replace("4o", "5"), 0, "error", False, True),
    ],
)
def test_a_scenario_that_was_undecided(swap, new, errors, after, is_regression, is_warning):
    rows = swap({"main.ias": UNKNOWN}, {"main.ias": new}, errors=errors, time=0.2, price=0)
    (row,) = (each for each in rows if each["measure"] == "scenario")
    assert (row["after"], row["regression"], row["warning"]) == (after, is_regression, is_warning)


@pytest.mark.parametrize("objective", ["0.5", "0.99"])
def test_an_edit_that_leaves_a_scenario_undecided_is_a_regression(swap, objective):
    old = SCENARIO.replace("0.5", objective)
    rows = swap({"main.sim.toml": old}, {"main.ias": OLD, "main.sim.toml": old.partition("\n")[2]})
    assert [(x["regression"], bool(x["undecided"])) for x in rows] == [(True, True)]


def test_another_runtime_in_the_settings(change, diff):
    files = {"main.ias": HEADER + retries("a", 3), "main.sim.toml": STAGED + "attempts = 5\n"}
    change(files, {"intentlang.toml": 'runtime = "agentspec"'})
    (row,) = diff()
    assert row["regression"] and [each["attribute"] for each in row["causes"]] == ["runtime"]


def test_dropping_the_profile_is_loosening(swap):
    rows = swap(new={"main.sim.toml": SCENARIO.partition("\n")[2]}, errors=0.17)
    assert "success_rate" in harms(rows) and any("profile removed" in x["message"] for x in rows)


def paying(count, mark, name="pay"):
    metadata = f'metadata {{ idempotent "{mark}" }} ' if mark else ""
    text = HEADER + skill(name).replace("tool command", f"{metadata}tool command")
    script = f"on input {{ use skill {name} }}" if count else 'on input { respond "x" }'
    return text + (retries("a", count - 1, script) if count > 1 else agent("a", script))


@pytest.mark.parametrize(
    ("old", "new", "calls", "is_regression"),
    [
        (paying(1, "false"), paying(3, "false"), (1, 3), True),
        (paying(1, "false"), paying(3, None), (1, 3), True),
        (paying(1, "false"), paying(3, "true"), (1, 3), True),
        (paying(1, None), paying(3, "false"), (1, 3), True),
        (paying(2, "false"), paying(3, "false", "refund"), (2, 3), True),
        (paying(1, "false"), paying(3, None, "refund"), (1, 3), True),
        (paying(1, None), paying(3, None), (1, 3), False),
        (paying(1, "true"), paying(3, "true"), (1, 3), False),
        (paying(0, "false"), paying(1, "false"), (0, 1), False),
        (paying(3, "false"), paying(3, "false", "refund"), None, None),
        (paying(3, "false"), paying(2, "false"), None, None),
    ],
)
def test_a_rise_in_the_calls_of_a_skill(change, diff, old, new, calls, is_regression):
    change(old, new)
    rows = [each for each in diff() if each["measure"] == "max_calls"]
    found = [((each["before"], each["after"]), each["regression"]) for each in rows]
    assert found == ([(calls, is_regression)] if calls else [])


@pytest.mark.parametrize(
    ("before", "after", "mark", "warns"),
    [(1, 3, None, True), (1, 3, "true", False), (0, 1, None, False), (3, 2, None, False)],
)
def test_a_new_repeat_of_an_unmarked_skill_is_a_warning(change, cli, before, after, mark, warns):
    change(paying(before, mark), paying(after, mark))
    warning = 'Agent "a" now can repeat skill "pay", which is not known to be safe to repeat'
    assert (f"◐ main.ias:4: {warning}" in cli("diff").out) is warns


def test_a_retry_two_agents_up_repeats_a_payment(change, cli):
    rest = paying(1, "false") + agent("b", "on input { delegate to a }")
    script = "on input { delegate to b }"
    change(rest + agent("c", script), rest + retries("c", 2, script))
    result = cli("diff")
    assert result.status == 1
    assert 'Agent "c" now can repeat skill "pay", which is marked idempotent "false"' in result.out


def test_a_mark_that_is_removed_alone_is_a_warning(change, diff):
    change(paying(1, "false"), paying(1, None))
    assert warnings(diff()) == ['Skill "pay" is no longer marked idempotent "false".']


def test_what_matters_comes_first_and_the_rest_is_folded(swap, cli):
    added = "".join(agent(f"n{number}") for number in range(12))
    swap(new={"main.ias": NEW + added, "intentlang.toml": LAX}, price=2.5)
    text, markdown, github = (
        cli("diff", "--output-format", each).out for each in ("text", "markdown", "github")
    )
    assert text.index("Regressions") < text.index("Warnings") < text.index("Other changes (13)")
    assert "n11" not in text and "n11" in cli("diff", "--verbose").out
    assert "**1 regression, 1 warning and 13 other changes since" in markdown
    assert markdown.index("costs more") < markdown.index("<details>") < markdown.index("n11")
    assert [x.split()[0] for x in github.splitlines()] == ["::error", "::warning", "::notice"]
