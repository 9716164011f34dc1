"""`intentlang diff` on real repositories."""

from random import Random

import pytest

from tests.support.git import commit, git
from tests.support.programs import random_program
from tests.support.texts import EXAMPLE, HEADER, agent, falls_back, retries, skill, write_files

PACKAGE = HEADER.partition("\n")[0] + "\n"
SPARE = agent("spare", model="claude-haiku-4-5")
SOUND = HEADER + falls_back("a", "spare") + SPARE
WEAK = HEADER + agent("a") + SPARE
OUTAGE = """[[scenario]]
name = "outage"
agent = "a"
fault = [{ on = "provider:openai", error = "unavailable" }]
expect = { outcome = "success" }
"""
SPOF = "single_points_of_failure"


def gateway(name, to):
    return agent(name, f"on input {{ delegate to {to} }}")


def regressions(rows):
    return {(each["name"], each["measure"]) for each in rows if each["regression"]}


def test_the_weakened_example_is_named(change, cli):
    old = {each.name: each.read_text() for each in EXAMPLE.glob("*.ias")}
    main = old["main.ias"].replace('  on_error "fallback"\n', "")
    main = main.replace('  fallback "standby"\n', "").replace('  fallback "autoreply"\n', "")
    teams = old["teams.ias"].replace("openai/gpt-4o", "claude-haiku-4-5")
    change(old, {"main.ias": main, "teams.ias": teams})
    result = cli("diff")
    assert result.status == 1 and result.err.startswith("3 regressions")
    for words in (
        'Agent "frontdesk" now gives no answer when provider:anthropic',
        'main.ias:30: agent "standby": fallback "autoreply" removed',
        'Agent "technical" now gives no answer when provider:anthropic is down.\n    teams.ias:6: ',
    ):
        assert words in result.out


@pytest.mark.parametrize(
    "new",
    [
        {"main.ias": "# A comment\n" + SOUND.replace("\n  ", "\n\t").replace("\n", "\r\n")},
        {"main.ias": None, "moved/other.ias": SOUND},
        {
            "main.ias": HEADER + 'import "./lib.ias"\n' + falls_back("a", "spare"),
            "lib.ias": PACKAGE + SPARE,
        },
    ],
)
def test_layout_and_moves_are_no_change(change, diff, new):
    change(SOUND, new)
    assert diff() == []


@pytest.mark.parametrize(
    "new",
    [
        {"main.ias": None, "moved/other.ias": WEAK},
        {"main.ias": WEAK, "intentlang.toml": 'exclude = ["main.ias"]'},
        {"main.ias": WEAK, ".gitignore": "*.ias"},
    ],
)
def test_no_move_or_exclusion_hides_a_regression(change, diff, new):
    change(SOUND, new)
    assert ("a", SPOF) in regressions(diff())


def test_a_timeout_that_fails_a_healthy_call_in_a_branch(change, cli):
    script = 'on input { if input == "x" { use skill s } else { respond "hi" } }'
    old = HEADER + agent("a", 'uses skill "s"', script) + skill("s")
    old = old.replace("tool command {", 'tool command { timeout "5s"')
    change(old, old.replace('"5s"', '"1ms"'))
    result = cli("diff")
    assert result.status == 1 and "no answer on a healthy call of skill s" in result.out


def test_a_route_that_goes_round_a_gateway(change, cli):
    front = falls_back("front", "spare").replace("\n}", "\n  on input { delegate to y }\n}")
    router = agent("r", 'delegate to agent "front" when "x"')
    old = HEADER + router + front + agent("y") + SPARE
    change(old, old.replace('agent "front" when', 'agent "y" when'))
    result = cli("diff")
    assert result.status == 1 and 'Agent "r" now gives no answer' in result.out
    assert "a lasting outage in y" in result.out


def test_a_renamed_agent_is_still_compared(change, diff):
    change(SOUND, WEAK.replace('"a"', '"b"'))
    rows = diff()
    assert ("b", SPOF) in regressions(rows)
    assert {x["name"]: x["after"] for x in rows if x["measure"] == "exists"} == {
        "a": False,
        "b": True,
    }


@pytest.mark.parametrize(
    "new",
    [
        agent("a", 'uses skill "s"', model="gpt-5") + skill("s"),
        agent("a", 'uses skill "s"', model="claude-sonnet-4-5") + skill("s"),
        agent("a", 'uses skill "t"') + skill("t"),
        gateway("a", "b") + agent("b", 'uses skill "s"') + skill("s"),
    ],
)
def test_a_replacement_of_the_same_kind_is_no_regression(change, diff, new):
    change(HEADER + agent("a", 'uses skill "s"') + skill("s"), HEADER + new)
    assert regressions(diff()) == set()


def test_a_new_gateway_does_not_hide_a_lost_retry(change, diff):
    change(HEADER + retries("a", 2), HEADER + gateway("a", "b") + agent("b"))
    (row,) = (each for each in diff() if each["regression"])
    assert (row["case"], row["before"], row["after"]) == (
        "one transient error in b",
        "full",
        "none",
    )


def test_a_mended_weak_point_does_not_pay_for_another(change, diff):
    rest = HEADER + SPARE + skill("s") + skill("t")
    rest += agent("top", "on input { delegate to x delegate to y }")
    saved = 'on_error "fallback" fallback "spare"'
    change(
        rest + agent("x", 'uses skill "s"') + agent("y", 'uses skill "t"', saved),
        rest + agent("x", 'uses skill "s"', saved) + agent("y", 'uses skill "t"'),
    )
    assert ("top", SPOF) in regressions(diff())


def test_an_apology_in_place_of_an_answer(change, diff):
    change(SOUND, SOUND.replace(SPARE, agent("spare", 'on input { respond "Sorry" }')))
    assert regressions(diff()) == {("a", "degrading_outages"), ("a", "case")}


def test_callers_are_listed_under_the_cause(change, cli, diff):
    callers = gateway("b", "a") + gateway("c", "b") + 'pipeline "p" { step "s" { agent "c" } }'
    change(SOUND + callers, WEAK + callers)
    assert {x["name"]: x["inherited_from"] for x in diff() if x["regression"]} == {
        "a": None,
        "b": "a",
        "c": "a",
        "p": "a",
    }
    assert cli("diff").out.count("✗") == 1


def test_an_environment_is_named_only_where_it_differs(change, diff):
    prod = 'environment "prod" { agent "a" { on_error "%s" } }'
    change(SOUND + prod % "fallback", SOUND + prod % "fail")
    assert {each["environment"] for each in diff()} == {"prod"}
    change(SOUND + 'environment "prod" { }', WEAK + 'environment "prod" { }')
    assert {each["environment"] for each in diff()} == {None}


def test_bounds_regress_only_by_becoming_unbounded(change, diff):
    change(HEADER + retries("a", 1), HEADER + retries("a", 4))
    rows = diff()
    assert not regressions(rows) and (rows[0]["before"], rows[0]["after"]) == (2, 5)
    change(SOUND, SOUND.replace(SPARE, falls_back("spare", "a", model="claude-haiku-4-5")))
    assert {("a", "max_attempts"), ("main.ias", "errors")} <= regressions(diff())


def test_a_loop_that_cannot_be_counted_is_compared_for_each_item(change, cli, diff):
    def program(count, block="for each x in input.ids { delegate to b }"):
        return HEADER + agent("a", f"on input {{ {block} }}") + retries("b", count)

    change(program(1), program(4))
    rows = diff()
    row = next(each for each in rows if each["measure"] == "max_attempts_per_item")
    assert not regressions(rows) and (row["before"], row["after"]) == (3, 6)
    assert "most attempts for each item 3 → 6" in cli("diff").out
    change(program(1, "delegate to b"), program(1))
    assert regressions(diff()) == {("a", "max_attempts"), ("a", "max_elapsed_ms")}


@pytest.mark.parametrize("broken", [SOUND.replace('k "spare"', 'k "gone"'), b"\xff"])
def test_a_new_error_is_one_item_with_its_scenarios(change, cli, diff, broken):
    change({"main.ias": SOUND, "main.sim.toml": OUTAGE}, {"main.ias": broken})
    assert regressions(diff()) == {("main.ias", "errors"), ("outage", "scenario")}
    assert cli("diff").out.count("✗") == 1


def test_old_errors_are_not_compared_but_a_further_one_counts(change, diff):
    broken = HEADER + falls_back("a", "gone")
    change(broken, WEAK.replace(SPARE, ""))
    assert [(each["measure"], each["regression"]) for each in diff()] == [("compared", False)]
    change(broken, broken + falls_back("b", "gone"))
    assert regressions(diff()) == {("main.ias", "errors")}


def test_settings_that_raise_a_warning(change, diff):
    settings = '[rules]\nretry-without-max-retries = "error"'
    change(HEADER + agent("a", 'on_error "retry"'), {"intentlang.toml": settings})
    assert regressions(diff()) == {("main.ias", "errors")}


@pytest.mark.parametrize(
    ("new", "after", "is_regression"),
    [
        ({"main.ias": WEAK}, "failed", True),
        ({"main.ias": HEADER + SPARE}, "error", True),
        ({"main.ias": None}, "error", True),
        (
            {"main.ias": None, "main.sim.toml": None, "b.ias": WEAK, "b.sim.toml": OUTAGE},
            "failed",
            True,
        ),
        (
            {"main.ias": WEAK, "main.sim.toml": OUTAGE.replace("success", "failure")},
            "edited",
            False,
        ),
        ({"main.ias": None, "main.sim.toml": None}, "deleted", False),
    ],
)
def test_the_old_scenarios_judge(change, diff, new, after, is_regression):
    change({"main.ias": SOUND, "main.sim.toml": OUTAGE}, new)
    (row,) = (each for each in diff() if each["measure"] == "scenario")
    assert (row["before"], row["after"], row["regression"]) == ("passed", after, is_regression)


def test_a_scenario_file_that_no_longer_reads(change, diff):
    change({"main.ias": SOUND, "main.sim.toml": OUTAGE}, {"main.sim.toml": "[["})
    assert regressions(diff()) == {("main.sim.toml", "errors")}


@pytest.mark.parametrize("name", ["prod.profile.toml", "prod.toml"])
@pytest.mark.parametrize("named", ["world/{}", "world"])
def test_a_named_profile_stands_for_its_scenarios(change, diff, name, named):
    old = {"app/main.ias": SOUND, "app/main.sim.toml": f'profile = "../world/{name}"\n{OUTAGE}'}
    profile = f"world/{name}"
    change(old | {profile: "provider.anthropic.down = 0"}, {profile: "provider.anthropic.down = 1"})
    assert [(x["name"], x["regression"]) for x in diff(named.format(name))] == [("outage", True)]


def test_a_named_settings_file_stands_for_its_folder(change, diff):
    change({"main.ias": SOUND, "intentlang.toml": ""}, WEAK)
    assert diff("intentlang.toml") == diff() != []


def test_a_changed_profile(change, diff):
    scenario = """profile = "p.profile.toml"
        [[scenario]]
        name = "quick"
        agent = "a"
        runs = 10
        expect = { max_p95 = "3s" }"""
    profile = 'version = 1\n[provider.openai]\nlatency = "%s"\n[provider.anthropic]\nlatency = "%s"'
    old = {"main.ias": HEADER + agent("a"), "main.sim.toml": scenario}
    old["p.profile.toml"] = profile % ("1s", "9s")
    change(old, {"p.profile.toml": profile % ("5s", "9s")})
    (row,) = diff("main.ias")
    assert row["regression"] and row["figures"]["p95_ms"] == {"before": 1000, "after": 5000}
    assert row["causes"][0]["path"] == "p.profile.toml"
    slower = HEADER + agent("a", model="claude-haiku-4-5")
    change(old, {"main.ias": slower, "p.profile.toml": profile % ("1s", "1s")})
    assert any("passes only with the changed profile" in each["message"] for each in diff())


def test_an_import_outside_the_path_from_a_subfolder(change, diff, monkeypatch, tmp_path):
    main = HEADER + 'import "../lib/spare.ias"\n' + falls_back("a", "spare")
    change(
        {"app/main.ias": main, "lib/spare.ias": PACKAGE + SPARE, "other.ias": SOUND},
        {"lib/spare.ias": PACKAGE + agent("spare"), "other.ias": WEAK},
    )
    monkeypatch.chdir(tmp_path / "app")
    rows = [each for each in diff() if each["regression"]]
    assert {(x["path"], x["causes"][0]["path"]) for x in rows} == {("main.ias", "../lib/spare.ias")}


def test_a_library_outlives_one_of_its_importers(change, diff):
    user = HEADER + 'import "./lib.ias"\n'
    old = {"a.ias": user + agent("a"), "b.ias": user + agent("b"), "lib.ias": PACKAGE + SPARE}
    change(old, {"a.ias": None})
    assert [(each["name"], each["after"]) for each in diff("a.ias")] == [("a", False)]


def test_a_submodule_is_read_at_its_old_commit(change, diff, tmp_path):
    commit(write_files(tmp_path / "lib", {"index.ias": PACKAGE + SPARE}))
    change(HEADER + 'import "./lib"\n' + falls_back("a", "spare"), {})
    assert diff() == []
    commit(write_files(tmp_path / "lib", {"index.ias": PACKAGE + agent("spare")}))
    assert ("a", SPOF) in regressions(diff())


def test_the_merge_base_is_compared_and_nothing_is_run_or_written(change, diff, tmp_path):
    change({"main.ias": SOUND, "b.ias": WEAK, ".gitattributes": "* filter=x diff=x"}, {})
    git(tmp_path, "branch", "topic")
    commit(write_files(tmp_path, {"b.ias": SOUND}))
    git(tmp_path, "switch", "topic")
    commit(write_files(tmp_path, {"main.ias": WEAK}))
    for key in "core.fsmonitor", "filter.x.smudge", "filter.x.clean", "diff.x.textconv":
        git(tmp_path, "config", key, "touch ran")

    def state():
        return {each: each.stat().st_mtime_ns for each in tmp_path.rglob("*")}

    before = state()
    assert diff() == diff("main.ias") == diff("main", "b.ias") == []
    assert {each["path"] for each in diff("main")} == {"main.ias"}
    assert state() == before


def test_trouble_says_what_to_do(project, cli, tmp_path, tmp_path_factory, monkeypatch):
    def refusal(*words):
        result = cli("diff", *words)
        assert (result.status, result.out) == (2, "")
        return result.err

    git(project({"main.ias": SOUND}), "init")
    assert "Commit first" in refusal()
    first = commit(tmp_path)
    git(tmp_path, "branch", "old")
    commit(tmp_path)
    assert 'unknown revision "nope"' in refusal("nope")
    assert 'unknown revision ""' in refusal("")
    assert 'unknown revision "--all"' in refusal("--base=--all")
    assert "gone.ias: neither" in refusal("HEAD", "gone.ias")
    assert "old: neither" in refusal("./old")
    clone = tmp_path_factory.mktemp("clone")
    git(clone, "clone", "--depth=1", "--no-single-branch", tmp_path.as_uri(), ".")
    monkeypatch.chdir(clone)
    assert 'Did you mean "origin/old"' in refusal("old")
    assert "fetch-depth: 0" in refusal("origin/old")
    git(clone, "fetch", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*")
    assert cli("diff", first).status == 0
    (clone / ".git").rename(clone / "gone")
    assert "not in a git repository" in refusal()


def test_names_stay_text(change, cli):
    name = "<b>*x*</b> `@y` ::z\x1b"
    change(SOUND.replace('"a"', f'"{name}"'), WEAK.replace('"a"', f'"{name}"'))
    shown = {x: cli("diff", "--output-format", x).out for x in ("text", "markdown", "github")}
    assert all("now gives no answer" in each and "\x1b" not in each for each in shown.values())
    assert not any(each in shown["markdown"] for each in ("<b>*", "*x*", "@y"))
    assert "## Changed edges\n\n```mermaid" in shown["markdown"]
    assert "n0 -. removed fallback .-x n1" in shown["markdown"]
    assert all(line.startswith(("::error ", "::notice ")) for line in shown["github"].splitlines())


@pytest.mark.slow
def test_whoever_has_more_weak_points_than_before_is_named(change, cli, diff):
    def counts():
        results = cli("analyze", "main.ias", "--output-format", "json").json
        return {(x["name"], key): len(x[key]) for x in results for key in (SPOF, "fatal_hangs")}

    random, weakened = Random(13), 0
    for _ in range(15):
        change(random_program(random)[0], {})
        before = counts()
        change({}, random_program(random)[0])
        grown = {key for key, count in counts().items() if count > before.get(key, count)}
        assert grown <= regressions(diff())
        weakened += len(grown)
    assert weakened > 10


def test_a_revision_that_was_saved_on_windows(change, diff):
    old = {"main.ias": SOUND, "main.sim.toml": "\ufeff" + OUTAGE}
    change({name: text.replace("\n", "\r\n") for name, text in old.items()}, {"main.ias": WEAK})
    assert {("a", SPOF), ("outage", "scenario")} <= regressions(diff())


RETRY = 'on_error "retry"', "max_retries 2"
BRANCH = 'on input {\n if input == "x" {\n delegate to b\n }\n }'
TWO_MODELS = 'model "gpt-4o"', 'models ["gpt-4o", "claude-haiku-4-5"]'
DELEGATES = retries("b", 2) + retries("c", 2) + agent("frail") + agent("frail2")


def router(*delegates):
    return agent("a", *(f'delegate to agent "{each}" when "{each}"' for each in delegates))


def pipeline(*agents):
    steps = (f'step "s{number}" {{ agent "{each}" }}\n' for number, each in enumerate(agents))
    return f'pipeline "a" {{\n{"".join(steps)}}}\n'


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        (
            agent("a", *RETRY, "on input { use skill s }"),
            agent("a", "on input { use skill s }"),
            "skill s",
        ),
        (
            agent("a", *RETRY, 'uses skill "s"').replace(*TWO_MODELS),
            agent("a", 'uses skill "s"').replace(*TWO_MODELS),
            "skill s",
        ),
        (agent("a", *RETRY, BRANCH) + agent("b"), agent("a", BRANCH) + agent("b"), "b"),
        (router("b", "c") + DELEGATES, router("b", "frail") + DELEGATES, "frail"),
        (pipeline("b", "c") + DELEGATES, pipeline("b", "frail") + DELEGATES, "frail"),
    ],
    ids=["no model", "after the models", "on a branch", "a later route", "a later step"],
)
def test_a_retry_that_is_lost_past_the_first_model_call(change, diff, old, new, place):
    change(HEADER + skill("s") + old, HEADER + skill("s") + new)
    (row,) = (each for each in diff() if each["regression"])
    assert (row["name"], row["before"], row["after"]) == ("a", "full", "none")
    assert row["case"] == f"one transient error in {place}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["b"], ["b", "frail"]),
        (["b", "frail"], ["c", "frail2"]),
        (["b", "frail"], ["frail2"]),
        (["b"], ["c", "frail"]),
    ],
)
def test_a_route_that_is_added_or_replaced_by_its_like_loses_no_retry(change, diff, old, new):
    change(HEADER + router(*old) + DELEGATES, HEADER + router(*new) + DELEGATES)
    assert regressions(diff()) == set()


def test_an_environment_does_not_repeat_a_loop(change, diff):
    old = HEADER + falls_back("a", "b") + 'environment "prod" { agent "a" { timeout "5s" } }\n'
    change(old + agent("b"), old + falls_back("b", "a"))
    assert {x["environment"] for x in diff() if x["regression"]} == {None}
