from random import Random

import pytest

from tests.support.texts import HEADER, agent, falls_back, load, retries


def found(text, rule):
    sources, files = load(HEADER + text)
    everything = (each for file in files.values() for each in sources.diagnostics(file))
    return [each.finding for each in everything if each.rule.name == rule]


def test_a_cycle_is_spelt_out_on_its_members_alone():
    text = falls_back("entry", "a") + falls_back("a", "b") + falls_back("b", "a")
    first, second = found(text, "fallback-cycle")
    assert (first.span.text, second.span.text) == ('"b"', '"a"')
    assert "a → b → a" in first.message
    assert [each.span for each in first.related] == [second.span]


def test_a_long_cycle_is_shortened_in_the_middle():
    text = "".join(falls_back(f"a{n}", f"a{(n + 1) % 3000}") for n in range(3000))
    findings = found(text, "fallback-cycle")
    assert len(findings) == 3000
    assert "…" in findings[0].message
    assert max(len(each.text) + len(each.related) for each in findings) < 300


def test_a_cycle_in_one_environment_is_reported_once_on_the_override():
    overlay = 'environment "prod" { agent "b" { on_error "fallback" fallback "a" } }'
    (finding,) = found(falls_back("a", "b") + agent("b") + overlay, "fallback-cycle")
    assert "prod" in finding.message
    assert finding.span.file.declaration_at(finding.span.chunk, finding.span.start).name == "prod"


@pytest.mark.parametrize("seed", range(20))
def test_an_environment_closes_a_long_chain_exactly_where_a_walk_comes_back(seed):
    random, size = Random(seed), 300
    changes = {n: random.randrange(size) for n in random.sample(range(size), 3)}
    targets = {n: n + 1 for n in range(size)} | changes

    def cycle_through(start):
        path = [start]
        while path[-1] in targets and targets[path[-1]] not in path:
            path.append(targets[path[-1]])
        return frozenset(path) if targets.get(path[-1]) == start else None

    chain = "".join(falls_back(f"a{n}", f"a{n + 1}") for n in range(size)) + agent(f"a{size}")
    overrides = "".join(f'agent "a{n}" {{ fallback "a{to}" }}\n' for n, to in changes.items())
    findings = found(f'{chain}environment "prod" {{\n{overrides}}}\n', "fallback-cycle")
    assert len(findings) == len(set(map(cycle_through, changes)) - {None})


def test_a_misspelt_fallback_gets_a_suggestion():
    (finding,) = found(falls_back("a", "bakup") + agent("backup"), "unknown-fallback")
    assert finding.help == 'Did you mean "backup"?'


@pytest.mark.parametrize(("inner", "count"), [(3, 0), (4, 1)])
def test_amplification_starts_above_twenty_attempts(inner, count):
    text = retries("a", 3, 'delegate to agent "b"') + retries("b", inner)
    assert len(found(text, "retry-amplification")) == count


def test_an_imported_file_may_use_its_importers_names():
    text = f'import "./team"\n{agent("b")}# team.ias\n{falls_back("a", "b")}'
    assert found(text, "unknown-fallback") == []
    assert len(found(text.replace('import "./team"', ""), "unknown-fallback")) == 1


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (['on_error "retry"'], 1),
        (['on_error "retry" // intentlang: ignore[retry-without-max-retries] for now'], 0),
        (["# intentlang: ignore[retry-without-max-retries]", 'on_error "retry"'], 0),
        (["# intentlang: ignore[retry-without-max-retries]", "stream true", 'on_error "retry"'], 1),
        (['on_error "retry"', "# intentlang: ignore-file[retry-without-max-retries]"], 0),
    ],
)
def test_ignore_comments(lines, count):
    assert len(found(agent("a", *lines), "retry-without-max-retries")) == count
