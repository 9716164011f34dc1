"""A `for each` runs once for each item."""

import pytest

from intentlang_ls.common.errors import UserError
from intentlang_ls.drill.prediction import predict
from intentlang_ls.simulation.engine.simulator import simulate
from intentlang_ls.simulation.events import LoopEntered
from intentlang_ls.simulation.loops import CountSource
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent, skill

# The counts are those that AgentSpec's server made. None is where its evaluator failed.
COLLECTIONS = [
    ('split(input, ",")', "7,7,7", 3),
    ('split(input, ",")', "a,,b,", 4),
    ('split(input, ",")', "abc", 1),
    ('split(input, ",")', "", 1),
    ('split(input, "")', "añ😀", 3),
    ('split(input, ",", 2)', "a,b,c", 2),
    ('split(input, ",", 0)', "a,b,c", 0),
    ('split(input, "", 2)', "abc", 2),
    ('splitAfter(input, ",")', "a,b,", 3),
    ('split(input, "\\\\n")', "a\nb", 2),
    ('split(input, "\\t")', "a\tb", 2),
    ('["a", "b"]', "x", 2),
    ('["a", "b",]', "x", 2),
    ('["a" "b"]', "x", None),
    ("[]", "x", 0),
    ("[1, 2.5, input]", "x", 3),
    ("input", "abc", None),
    ("input.parts", '{"parts":[1,2]}', None),
    ("1..3", "x", 3),
    ("1 .. 3", "x", 3),
    ("fromJSON(input)", "[1,2,3]", 3),
    ("fromJSON(input).ids", '{"ids":[1,2]}', 2),
    ('fromJSON(input)["ids"]', '{"ids":[1,2]}', 2),
    ("fromJSON(input)", '{"a":1}', None),
    ("keys(fromJSON(input))", '{"a":1,"b":2}', 2),
    ('uniq(split(input, ","))', "7,7,8", 2),
    ('take(split(input, ","), 2)', "a,b,c", 2),
    ('take(split(input, ","), 5)', "a,b,c", 3),
    ('split(input, ",")[1:]', "a,b,c", 2),
    ('split(input, ",")[:2]', "a,b,c", 2),
    ('split(input, ",")[1:9]', "a,b,c", 2),
    ('concat(split(input, ","), ["z"])', "a,b", 3),
    ('reverse(split(input, ","))', "a,b", 2),
    ('sort(split(input, ","))', "b,a", 2),
    ('split(trim(input), " ")', " a b \n", 2),
    ('split(trim(input, ","), ",")', ",a,b,", 2),
    ('split(replace(input, ";", ","), ",")', "a;b,c", 3),
    ('split(lower(input), "x")', "aXb", 2),
    ('split(upper(input), "S")', "aßs", 2),
    ('split(trimPrefix(input, "a,"), ",")', "a,b", 1),
    ('split(trimSuffix(input, ","), ",")', "a,b,", 2),
    ('split(split(input, ",")[0], " ")', "a b,c", 2),
    ('split(last(split(input, ",")), " ")', "c,a b", 2),
    ('split(first(split(input, ",")), " ")', "c,a b", 1),
    ('split(split(input, ",")[5], " ")', "c", None),
]
# Here `@` is a hand-over, and the count is that of the hand-overs.
BLOCKS = [
    ('for x in split(input, ";") { for y in split(x, ",") { @ } }', "a,b;c", 3),
    ('for x in split(input, ",") { if x == "a" { @ } }', "a,b,a", 2),
    ('for x in split(input, ",") { if x != "" { @ } }', "a,,b,", 2),
    ('for x in split(input, ",") { if len(x) > 1 { @ } }', "ñ,ab", 1),
    ('for x in split(input, ",") { if trim(x) in ["a", "b"] { @ } }', "a, b,c", 2),
    ('for x in split(input, ",") { if x == 7 { @ } }', "7,7", 0),
    ('for x in split(input, ",") { if int(x) > 5 { @ } }', "7,3", 1),
    ("for x in [1, 2, 3] { if x > 1 { @ } }", "m", 2),
    ("for x in [true, 1] { if x == 1 { @ } }", "m", 1),
    ("for x in fromJSON(input) { if x.n > 1 { @ } }", '[{"n":1},{"n":2}]', 1),
    ('for input in ["a", "b"] { if input == "a" { @ } }', "m", 1),
    ('for x in split(input, ",") { respond "hi"\n@ }', "a,b", 2),
    ('for x in ["a", "b"] { for y in split(input, ",") { @ } }', "1,2,3", 6),
]
IDS = 'split(input, ",")'
PAYS = f"for each id in {IDS} {{ use skill pay }}"
ASKS = f"for each id in {IDS} {{ delegate to b }}"


def program(block, *lines):
    return (
        HEADER
        + agent("a", f"on input {{ {block} }}", *lines)
        + agent("b", 'timeout "10s"')
        + skill("pay")
    )


def run(block, **values):
    prepared = dry_run(program(block), agent="a", **values)
    return simulate(prepared.plan, prepared.scenario)


def items_of(result):
    return [each.detail.items for each in result.events if isinstance(each.detail, LoopEntered)]


@pytest.mark.parametrize(("collection", "request_text", "count"), COLLECTIONS)
def test_a_collection_is_counted_as_agentspec_counts_it(collection, request_text, count):
    result = run(f"for each x in {collection} {{ delegate to b }}", input=request_text)
    [items] = items_of(result)
    assert (None if items.source is CountSource.ASSUMED else result.model_calls) == count


@pytest.mark.parametrize(("block", "request_text", "count"), BLOCKS)
def test_the_body_sees_each_item(block, request_text, count):
    assert run(block.replace("@", "delegate to b"), input=request_text).model_calls == count


def test_a_scenario_without_an_input_counts_only_literals():
    [ids, literal] = items_of(run(ASKS + '\nfor each y in ["p", input] { respond "x" }'))
    assert (ids.source, literal.source, literal.size) == (
        CountSource.ASSUMED,
        CountSource.EVALUATED,
        2,
    )


def test_a_long_range_is_refused():
    with pytest.raises(UserError, match="limit of 10,000 items"):
        run("for each x in 1..999999 { delegate to b }")


def test_a_text_that_would_fill_the_memory_is_not_built():
    text = "replace(" * 30 + "input" + ', "a", "aaaaaaaa")' * 30
    [items] = items_of(run(f'for each x in split({text}, "") {{ delegate to b }}', input="a"))
    assert items.source is CountSource.ASSUMED


@pytest.fixture
def ask(cli, project):
    """Runs a command on a program whose agent "a" has this block."""

    def command(name, block, *flags, profile=None):
        project({"a.ias": program(block), "p.profile.toml": profile or ""})
        return cli(
            name, "a.ias", "--agent=a", *flags, *(["--profile=p.profile.toml"] if profile else [])
        )

    return command


def counts(value):
    return f"[agent.a]\nitems = {{ '{IDS}' = {value} }}\n"


@pytest.mark.parametrize(
    ("flags", "profile", "calls"),
    [
        ([f"--items={IDS}=4", "--input=1,2"], counts(7), 4),
        (["--input=1,2"], counts(7), 2),
        ([], counts(7), 7),
        ([], counts(0), 0),
    ],
)
def test_the_scenario_comes_before_the_input_and_that_before_the_profile(
    ask, flags, profile, calls
):
    flags = *flags, "--output-format=json"
    assert (
        ask("simulate", ASKS, *flags, "--requests=1", profile=profile).json["model_calls"] == calls
    )
    assert ask("analyze", ASKS, *flags, profile=profile).json[0]["max_attempts"] == 1 + calls


def test_counts_are_drawn_by_their_weights_and_kept_across_retries(tmp_path):
    (profile := tmp_path / "p.profile.toml").write_text(counts("{ 1 = 3, 5 = 1, 9 = 0 }"))
    text = program(ASKS + "\nuse skill pay", 'on_error "retry"', "max_retries 1")
    fault = [{"on": "skill:pay", "error": "network"}]
    prepared = dry_run(text, agent="a", profile=str(profile), fault=fault)
    calls = [prepared.simulator.run(seed).model_calls for seed in range(400)]
    assert set(calls) == {2, 10}
    assert calls.count(10) == pytest.approx(100, abs=25)


@pytest.mark.parametrize(
    ("flags", "profile", "message"),
    [
        ([f"--items={IDS}=10001"], None, "from 0 to 10,000"),
        (['--items=split(input, ";")=2'], None, "names no collection"),
        (["--input=" + "," * 10_000], None, "limit of 10,000 items"),
        ([], counts("{ many = 1 }"), "is no count of items"),
        ([], counts("{ 99999 = 1 }"), "is no count of items"),
        ([], counts("{ 2 = 0 }"), "needs a weight above 0"),
        ([], counts(2.5), "a whole number"),
    ],
)
def test_a_bad_count_is_refused(ask, flags, profile, message):
    done = ask("simulate", ASKS, "--requests=1", *flags, profile=profile)
    assert done.status == 2 and message in done.err


def test_a_count_for_a_loop_that_is_gone_gets_a_note(ask):
    done = ask("simulate", ASKS.replace(',")', ';")'), "--requests=1", profile=counts(2))
    assert '"a" has no loop over' in done.err + done.out


def test_nested_loops_are_refused_by_a_run_and_multiplied_by_the_analysis(ask):
    block = (
        "".join(f"for each x{n + 1} in [x{n}, 1, 2] {{ " for n in range(25))
        + "use skill pay"
        + " }" * 25
    )
    assert "limit of 10,000 items" in ask("simulate", block, "--requests=1").err
    [found] = ask("analyze", block, "--output-format=json").json
    assert found["max_calls"] == {"skill:pay": 3**25}


def test_an_uncounted_loop_has_a_worst_case_only_for_each_item(ask):
    [found] = ask("analyze", f"{ASKS}\n{PAYS}", "--output-format=json").json
    assert [found[key] for key in ("max_attempts", "max_elapsed_ms", "success_probability")] == [
        None
    ] * 3
    assert found["max_calls"] == {"skill:pay": None}
    assert (found["per_item"]["max_attempts"], found["per_item"]["max_calls"]) == (
        2,
        {"skill:pay": 1},
    )
    assert (
        "up to 2 attempts, 10s, 100,000 tokens for each item, with no bound in all"
        in ask("analyze", ASKS).out
    )


def test_the_timeout_bounds_a_loop_of_skills_but_not_its_cost(ask):
    priced = "[skill.pay]\nprice = { call = 0.5 }\n"
    [found] = ask("analyze", PAYS, "--output-format=json", profile=priced).json
    assert (found["max_elapsed_ms"], found["max_cost"], found["per_item"]["max_cost"]) == (
        30_000,
        None,
        0.5,
    )


def test_each_item_is_another_chance_to_fail(ask):
    flags = "--fault=skill:pay=network,rate=0.1", "--output-format=json"
    assert ask("analyze", PAYS, "--input=1,2,3", *flags).json[0][
        "success_probability"
    ] == pytest.approx(0.9**3)
    [found] = ask("analyze", PAYS, *flags, profile=counts("{ 1 = 1, 2 = 1 }")).json
    assert "varies" in found["success_probability_reason"]


def test_the_drill_predicts_each_item_and_plays_no_count_that_it_cannot_send():
    def predicted(**values):
        prepared = dry_run(program(ASKS), agent="a", **values)
        prediction = predict(prepared.plan, prepared.scenario)
        return len(prediction.calls), prediction.guessed_loops

    assert predicted(input="1,2,3") == (3, [])
    assert predicted(input="1,2,3", items={IDS: 2}) == (2, [IDS])
