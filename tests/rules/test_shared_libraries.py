"""Programs that share a library find exactly what each of them finds alone."""

from random import Random

import pytest

from intentlang_ls.model.layered_program import LayeredProgram
from intentlang_ls.rules.engine import diagnose
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.workspace.live_sources import LiveSources
from tests.support.damage import range_of
from tests.support.texts import HEADER, NOWHERE, agent, falls_back, load, retries

EVERY_RULE = dict.fromkeys(RULES, Level.WARNING)
AGENTS = ["alpha", "alphas", "beta", "gamma", "delta", "omega", "backup", "my-backup"]
MODELS = ["gpt-4o", "claude-haiku-4-5", "ollama/llama3"]
ROOTS = ["r0.ias", "r1.ias", "r2.ias"]
IMPORTS = {
    **{root: ["lib", "lib", "base", "side", "gone"] for root in ROOTS},
    "side.ias": ["lib", "base"],
    "lib.ias": ["base", "base", "side", "gone"],
    "base.ias": ["lib"],
}


def declaration(random):
    def name():
        return random.choice(AGENTS)

    def some(lines, most):
        return random.sample(lines, random.randint(0, most))

    thing, model = random.choice(["one", "ones", "two"]), random.choice(MODELS)
    attributes = [
        f'on_error "retry" max_retries {random.choice([1, 5])}',
        f'on_error "fallback" fallback "{name()}"',
        f'fallback "{name()}"',
        f'delegate to agent "{name()}" when "asked"',
        f'on input {{ delegate to "{name()}" }}',
        f'uses skill "{thing}"',
        f'uses guardrail "{thing}"',
        f'timeout "{random.choice([1, 90])}s"',
        f"token_budget {random.choice([100, 9000])}",
    ]
    overrides = ['on_error "retry"', 'max_retries "9"', f'model "{model}"']
    overrides += [f'on_error "fallback" fallback "{name()}"', f'fallback "{name()}"']
    overlay = f'agent "{name()}" {{ {" ".join(some(overrides, 2))} }}'
    fields = 'description "d" input { q string } output { a string }'
    method = random.choice(["GET", "POST"])
    choices = {
        agent(name(), *some(attributes, 4), model=model): 14,
        agent(name(), f"oops {name()}"): 1,
        f'environment "{thing}" {{ {overlay} }}\n': 4,
        f'skill "{thing}" {{ {fields} tool http {{ method "{method}" url "u" }} }}\n': 3,
        f'guardrail "{thing}" {{ mode "warn" keywords ["k"] }}\n': 1,
        f'pipeline "{thing}" {{ step "s" {{ agent "{name()}" }} }}\n': 1,
        f'policy "{thing}" {{ deny model gpt-4o require secret {thing} }}\n': 1,
        f'secret "{thing}" {{ env(KEY) }}\n': 1,
        f'deploy "{thing}" target "process" {{ default true }}\n': 1,
    }
    return random.choices(list(choices), list(choices.values()))[0]


def imports(random, name):
    first = {"lib.ias": ["base"], "side.ias": [], "base.ias": []}.get(name, ["lib"])
    names = [*first, *random.sample(IMPORTS[name], random.choice([0, 0, 1]))]
    random.shuffle(names)
    return 'package "p" version "1" lang "3.0"\n' + "".join(f'import "./{n}.ias"\n' for n in names)


def described(diagnostic):
    def place(span):
        return span.file.name, span.range

    finding = diagnostic.finding
    related = [(place(each.span), each.message) for each in finding.related]
    fixes = [
        (fix.title, fix.safe, sorted((place(edit.span), edit.text) for edit in fix.edits))
        for fix in finding.fixes()
    ]
    return diagnostic.rule.name, place(finding.span), finding.text, related, fixes


def runtime_of(program):
    """The programs that share a library are deployed on different runtimes."""
    return {"r2.ias": RuntimeName.AGENTSPEC}.get(program.root.name)


def report(program):
    found = (
        each for file in program.files for each in diagnose(file, [program], EVERY_RULE, runtime_of)
    )
    return sorted(map(described, found))


def brief(file, programs):
    found = diagnose(file, programs, EVERY_RULE, runtime_of)
    return [(each.rule.name, each.finding.span.range, each.finding.text) for each in found]


def assert_same_as_alone(project, files, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("intentlang_ls.model.project.choose_library", lambda *_: ())
        sources, fresh = load({name: file.document.text for name, file in files.items()})
        alone = {name: sources.project.programs_of(file) for name, file in fresh.items()}
    for name, file in files.items():
        assert brief(file, project.programs_of(file)) == brief(fresh[name], alone[name])
    for root in ROOTS:
        assert report(*project.programs_of(files[root])) == report(*alone[root])


def load_live(texts):
    """An editor's project links only the programs that a change touches."""
    sources = LiveSources()
    return sources, {name: sources.add_buffer(NOWHERE / name, each) for name, each in texts.items()}


@pytest.mark.parametrize("seed", range(20))
def test_findings_and_fixes_equal_those_of_each_program_alone(seed, monkeypatch):
    random = Random(seed)
    sizes = {**dict.fromkeys(ROOTS, 2), "side.ias": 1, "lib.ias": 7, "base.ias": 3}
    parts = {
        name: [imports(random, name), *(declaration(random) for _ in range(size))]
        for name, size in sizes.items()
    }
    parts["base.ias"].append('prompt "system" { content "Hi" }\n')
    texts = {name: "".join(each) for name, each in parts.items()}
    sources, files = load_live(texts) if seed % 2 else load(texts)
    project = sources.project
    assert any(isinstance(each, LayeredProgram) for each in project.programs_of(files["lib.ias"]))
    for _ in range(8):
        assert_same_as_alone(project, files, monkeypatch)
        for name in random.choices([*parts, "lib.ias", "lib.ias"], k=random.randint(1, 2)):
            at = random.randrange(len(parts[name]))
            new = random.choice([declaration(random)] * 3 + [""]) if at else imports(random, name)
            start = sum(map(len, parts[name][:at]))
            replaced = range_of(files[name].document.text, start, start + len(parts[name][at]))
            project.edit(files[name], replaced, new)
            parts[name][at] = new


HEAD = 'package "p" version "1" lang "3.0"\nimport "./lib.ias"\n'
CHAIN = "".join(falls_back(a, b, model=f"gpt-{a}") for a, b in ("ab", "bc", "cd", "de"))
UNUSED_BACKUP = retries("a", 1) + agent("backup")
# A library, a root, and the rule whose findings in the library that root changes.
REACHING_IN = {
    "closes a long cycle": (CHAIN + agent("e"), falls_back("e", "a"), "fallback-cycle"),
    "opens a long cycle": (CHAIN + falls_back("e", "a"), agent("e"), "fallback-cycle"),
    "may name a backup": (UNUSED_BACKUP, agent("z", "oops backup"), "unreached-backup"),
}


@pytest.mark.parametrize("name", REACHING_IN)
def test_a_root_changes_the_librarys_findings_in_its_own_program(name, monkeypatch):
    library, root, rule = REACHING_IN[name]
    texts = {"lib.ias": HEADER + library, **dict.fromkeys(ROOTS, HEAD), ROOTS[0]: HEAD + root}
    sources, files = load(texts)
    changed, plain, _ = sources.project.programs_of(files["lib.ias"])
    assert changed.library is plain.library
    counts = {[each[0] for each in report(program)].count(rule) for program in (changed, plain)}
    assert len(counts) == 2
    assert_same_as_alone(sources.project, files, monkeypatch)


def test_a_root_can_stop_importing_a_file_that_hides_a_name_of_the_library(monkeypatch):
    texts = {"lib.ias": HEADER + CHAIN, "side.ias": HEAD + agent("a"), **dict.fromkeys(ROOTS, HEAD)}
    sources, files = load({**texts, ROOTS[0]: HEAD + 'import "./side.ias"\n'})
    assert_same_as_alone(sources.project, files, monkeypatch)
    sources.set_text(files[ROOTS[0]], HEAD)
    assert_same_as_alone(sources.project, files, monkeypatch)


def test_a_program_checks_again_only_the_declarations_that_it_affects():
    overlay = 'environment "e" { agent "b" { max_retries "0" } }\n'
    overlay += 'policy "cost" { deny model o1 }\n'
    library = HEADER + "".join(retries(name, 1) for name in "abc")
    sources, files = load({"lib.ias": library, "plain.ias": HEAD, "other.ias": HEAD + overlay})
    assert not sources.diagnostics(files["lib.ias"])
    other, plain = sources.project.programs_of(files["lib.ias"])
    assert other.library is plain.library
    assert [each.label for each in other.affected()] == ["agent b"]
    assert not plain.affected()
    assert sources.diagnostics(files["other.ias"])


def test_an_unknown_name_is_checked_again_only_where_a_closer_name_is_declared(monkeypatch):
    library = HEADER + falls_back("a", "stand-bye") + agent("standby") + CHAIN.replace('"a"', '"e"')
    own = [agent("reception"), agent("stand-alone"), agent("stand-by")]
    sources, files = load(
        {"lib.ias": library, **{r: HEAD + a for r, a in zip(ROOTS, own, strict=True)}}
    )

    def rechecking():
        assert_same_as_alone(sources.project, files, monkeypatch)
        programs = sources.project.programs_of(files["lib.ias"])
        return [each.root.name for each in programs if each.affected()]

    assert rechecking() == [ROOTS[2]]
    sources.set_text(files[ROOTS[0]], HEAD + agent("stand-byes"))
    sources.set_text(files[ROOTS[2]], HEAD + agent("porter"))
    assert rechecking() == [ROOTS[0]]


def test_an_ignore_comment_does_not_hide_what_only_a_later_programs_runtime_finds():
    ignored = agent("a", 'timeout "5s" # intentlang: ignore[agentspec-ignored]')
    library = HEADER + ignored + agent("b", 'timeout "5s"') + agent("c")
    sources, files = load({**dict.fromkeys(ROOTS, HEAD), "lib.ias": library})
    found = brief(files["lib.ias"], sources.project.programs_of(files["lib.ias"]))
    assert [(rule, place.start.line) for rule, place, _ in found] == [("agentspec-ignored", 10)]
