"""After an edit, nothing is remembered that the edit made untrue."""

from functools import partial
from random import Random

import pytest

from intentlang_ls.model.indexed import Indexed
from tests.support.damage import range_of
from tests.support.texts import HEADER, agent, falls_back, findings, load, retries

BASE = HEADER + agent("a")
CHAIN = HEADER + "".join(falls_back(a, b, model=f"gpt-{a}") for a, b in ("ab", "bc", "cd"))
CHAIN += agent("d", "# here", model="gpt-d")


def edit(sources, file, old, new):
    text = file.document.text
    start = text.rindex(old)
    sources.project.edit(file, range_of(text, start, start + len(old)), new)


@pytest.mark.parametrize(("target", "members"), [("a", 4), ("b", 3), ("c", 2)])
def test_closing_a_cycle_reports_each_member_and_opening_it_none(target, members):
    sources, files = load(CHAIN)
    closing = f'on_error "fallback" fallback "{target}"'
    for old, new, due in ("# here", closing, members), (closing, "# here", 0):
        findings(sources, files)
        edit(sources, files["main.ias"], old, new)
        assert [each[1] for each in findings(sources, files)].count("fallback-cycle") == due


def first(program, kind="agent"):
    return next(each for each in program.root.declarations if each.kind == kind)


def labels(declarations):
    return [each.label for each in declarations]


END = "# end\n"
TWO_FILES = HEADER + 'import "./x.ias"\nimport "./y.ias"\n' + END
TWO_FILES += "".join(f"# {name}.ias\n{retries('twin', 1)}{retries(name, 1)}" for name in "xy")
SWAP = 'import "./x.ias"\nimport "./y.ias"', 'import "./y.ias"\nimport "./x.ias"'
OVERLAY = 'environment "e" { agent "a" { fallback "b" } }\n'
ADD_B = BASE + END, END, falls_back("b", "a")
# A program, the text to replace, its replacement, and a query whose answer that changes.
QUERIES = {
    "is_complete": (BASE + END, END, 'import "./gone.ias"\n', lambda p: p.is_complete),
    "declares": (*ADD_B, lambda p: p.declares("agent", "b")),
    "declares_any": (BASE + END, END, OVERLAY, lambda p: p.declares_any("environment")),
    "declarations": (*ADD_B, lambda p: labels(p.declarations("agent", "b"))),
    "resolve after a swap": (TWO_FILES, *SWAP, lambda p: p.resolve("agent", "twin").file.name),
    "names": (*ADD_B, lambda p: sorted(p.names("agent"))),
    "first_agent": (BASE + END, END, agent("A"), lambda p: p.first_agent()),
    "first_agent gone": (CHAIN, 'agent "a"', 'agent "z"', lambda p: p.first_agent()),
    "names_starting_with": (*ADD_B, lambda p: p.names_starting_with("agent", "b", 9)),
    "nearest": (*ADD_B, lambda p: p.nearest("agent", "B")),
    "all": (*ADD_B, lambda p: labels(p.all("agent"))),
    "all after a swap": (
        TWO_FILES.replace("twin", "t", 1),
        *SWAP,
        lambda p: labels(p.all("agent")),
    ),
    "retrying_agents": (BASE + END, END, retries("b", 1), lambda p: labels(p.retrying_agents())),
    "retrying_agents after a swap": (TWO_FILES, *SWAP, lambda p: labels(p.retrying_agents())),
    "referrers": (*ADD_B, lambda p: labels(p.referrers("agent", "a", by="agent"))),
    "referring_kinds": (*ADD_B, lambda p: list(p.referring_kinds("agent", "a"))),
    "is_mentioned": (BASE + END, END, agent("b", "oops a"), lambda p: p.is_mentioned("a")),
    "overlays": (
        BASE + OVERLAY,
        '"b"',
        '"cc"',
        lambda p: repr(p.overlays(first(p, "environment"))),
    ),
    "outline": (CHAIN, "# here", 'delegate to agent "a"', lambda p: p.outline("d")),
    "callers": (*ADD_B, lambda p: p.callers("a")),
    "idempotence": (BASE + END, END, 'skill "s" { }', lambda p: p.idempotence("s")),
    "values_in_use": (BASE, "gpt-4o", "o3", lambda p: sorted(p.values_in_use(Indexed.MODEL))),
    "declarations_with": (*ADD_B, lambda p: labels(p.declarations_with(Indexed.MODEL, ["gpt-4o"]))),
    "header": (BASE, 'package "p"', 'package "q"', lambda p: p.header.name),
    "edges": (*ADD_B, lambda p: p.edges("b")),
    "ranks": (*ADD_B, lambda p: p.ranks()),
    "component": (
        CHAIN,
        "# here",
        'delegate to agent "a"',
        lambda p: p.component("a") and p.component("a").members,
    ),
}


def remembered(program, query):
    return program.memo.get("the test's query", lambda: query(program))


@pytest.mark.parametrize("name", QUERIES)
def test_a_result_is_forgotten_when_what_it_asked_the_program_changes(name):
    text, old, new, query = QUERIES[name]
    sources, files = load(text)
    (program,) = sources.project.programs_of(files["main.ias"])
    before = remembered(program, query)
    edit(sources, files["main.ias"], old, new)
    assert sources.project.programs_of(files["main.ias"]) == [program]
    assert remembered(program, query) == query(program) != before


def test_a_result_is_forgotten_when_an_import_starts_to_resolve():
    sources, files = load(HEADER + 'import "./late.ias"\n')
    main = files["main.ias"]
    (program,) = sources.project.programs_of(main)

    def query(program):
        return program.resolve_import(first(program, "import")).file

    assert remembered(program, query) is None
    late = sources.add_buffer(main.path.with_name("late.ias"), HEADER)
    sources.project.forget_imports()
    assert sources.project.programs_of(main) == [program]
    assert remembered(program, query) is late


def test_a_half_typed_name_is_not_remembered():
    sources, files = load(BASE + falls_back("b", "x"))
    (program,) = sources.project.programs_of(files["main.ias"])
    for old, new in ('"x"', '"xy"'), ('"xy"', '"xyz"'):
        (found,) = sources.diagnostics(files["main.ias"])
        assert list(found.finding.fixes())
        edit(sources, files["main.ias"], old, new)
    sources.diagnostics(files["main.ias"])
    assert [each.word for each in program._suggestions] == ["xyz"]


@pytest.mark.parametrize("names", [23, 60])
def test_suggestions_follow_the_names_that_come_and_go(names):
    random = Random(names)

    def word():
        return "".join(random.choices("abcB", k=5))

    declared = [f'secret "{word()}" {{ env(K) }}\n' for _ in range(names)]
    sources, files = load("".join(declared) + END)
    (program,) = sources.project.programs_of(files["main.ias"])
    words = [word() for _ in range(20)]
    for _ in range(30):
        old = declared.pop(random.randrange(len(declared)))
        declared.append(f'secret "{word()}" {{ env(K) }}\n')
        for change in (old, ""), (END, declared[-1] + END):
            edit(sources, files["main.ias"], *change)
            for each in words:
                ask = partial(program.nearest, "secret", each)
                assert program.memo.get(each, ask) == ask()
