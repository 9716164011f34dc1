"""What the toolchain asks of a file as a whole: its package line, its bytes and its imports."""

import codecs

import pytest

from intentlang_ls.commands.fix import fix_until_settled
from tests.support.texts import HEADER, agent, findings, load

PACKAGE = 'package "p" version "1" lang "3.0"\n'
PROGRAM = HEADER + "# The only agent.\n" + agent("a")


def codes(sources, files):
    return [each[:2] for each in findings(sources, files)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", PACKAGE),
        ("# Of a.\n" + agent("a"), f"{PACKAGE}\n# Of a.\n{agent('a')}"),
        ("# Licence\n\n" + agent("a"), f"# Licence\n\n{PACKAGE}\n{agent('a')}"),
        ("# Soon\r\n", f"{PACKAGE}\n# Soon\n".replace("\n", "\r\n")),
    ],
)
def test_an_imported_file_gets_the_package_line_of_its_root(before, after):
    sources, files = load({"main.ias": HEADER + 'import "./lib"\n', "lib.ias": before})
    assert codes(sources, files) == [("lib.ias", "missing-attribute")]
    fix_until_settled(sources, list(files.values()), unsafe=True)
    assert files["lib.ias"].document.text == after
    assert codes(sources, files) == []


def test_a_mark_is_reported_in_a_file_and_removed_from_its_bytes(cli, project):
    folder = project({"main.ias": "\ufeff" + PROGRAM})
    assert [f["code"] for f in cli("check", "--output-format", "json").json] == ["file-encoding"]
    cli("check", "--fix")
    assert (folder / "main.ias").read_bytes() == PROGRAM.encode()


@pytest.mark.parametrize(("saved", "piped"), [("\ufeff", ""), ("", "\ufeff")])
def test_standard_input_is_judged_by_its_own_bytes(cli, project, saved, piped):
    project({"main.ias": saved + PROGRAM})
    command, stdin = ("check", "--stdin-filename", "main.ias"), (piped + PROGRAM).encode()
    assert bool(cli(*command, "--output-format", "json", stdin=stdin).json) == bool(piped)
    assert cli(*command, "--fix", stdin=stdin).out == PROGRAM


def test_a_buffer_follows_the_mark_of_its_saved_file(tmp_path):
    path, (sources, _) = tmp_path / "main.ias", load({})
    path.write_bytes(codecs.BOM_UTF8 + PROGRAM.encode())
    files = {"main.ias": sources.add_buffer(path, PROGRAM)}
    assert codes(sources, files) == [("main.ias", "file-encoding")]
    path.write_bytes(PROGRAM.encode())
    sources.read_saved(files["main.ias"], path)
    assert codes(sources, files) == []


@pytest.mark.parametrize(
    "text", [PROGRAM.replace("\n", "\r"), PROGRAM.replace("agent.\n", "agent.\r")]
)
def test_lines_that_end_with_cr_alone_are_mended(text):
    sources, files = load({"main.ias": text})
    assert codes(sources, files)[0] == ("main.ias", "file-encoding")
    fix_until_settled(sources, list(files.values()), unsafe=False)
    assert files["main.ias"].document.text == PROGRAM


@pytest.mark.parametrize("text", [PROGRAM.replace("\n", "\r\n"), PROGRAM.replace("Hi", "H\ri")])
def test_crlf_and_a_cr_in_a_string_are_fine(text):
    assert codes(*load({"main.ias": text})) == []


@pytest.mark.parametrize(
    "text", [PROGRAM.replace("model ", "model\r"), PROGRAM + '# Once:\ragent "old" { }\n']
)
def test_a_cr_that_serves_as_a_space_is_left_alone(text):
    sources, files = load({"main.ias": text})
    fix_until_settled(sources, list(files.values()), unsafe=False)
    assert files["main.ias"].document.text == text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *((f'type "t" {{ a{each} float }}', "syntax-error") for each in "²₂½Ⅳ①"),
        ('type "t" { größe٣ float 名前 string }', None),
        (agent("b", "on input { respond ٣ }"), "syntax-error"),
        (agent("b", "on input { respond 1٣ }"), "syntax-error"),
        (agent("b", f"max_turns {2**63}"), "invalid-value"),
        (agent("b", f"max_turns {2**63 - 1}"), None),
        (agent("b", f"budget daily {10**310}"), "invalid-value"),
        (agent("b", f"budget daily {10**300}"), None),
        ('prompt "v" { content "{{\x1cv}}" variables { v string } }', "undeclared-variable"),
        ('prompt "v" { content "{{\u3000v}}" variables { v string } }', None),
    ],
)
def test_words_and_numbers_end_where_the_toolchains_do(text, code):
    found = {each for _, each in codes(*load({"main.ias": PROGRAM + text + "\n"}))}
    assert found - {"unused-declaration"} == ({code} if code else set())


def teams(*folders, spelling='"./team"'):
    texts = {"main.ias": HEADER + "".join(f'import "./{each}/index.ias"\n' for each in folders)}
    for each in folders:
        texts[f"{each}/index.ias"] = f"{PACKAGE}import {spelling}\n"
        texts[f"{each}/team.ias"] = PACKAGE + agent(each)
    return texts


def test_each_clashing_import_gets_a_spelling_of_its_own():
    sources, files = load(teams("a", "b/x", "c/x"))
    assert codes(sources, files) == [(f"{n}/x/index.ias", "import-spelling-clash") for n in "bc"]
    fix_until_settled(sources, list(files.values()), unsafe=False)
    spellings = [files[f"{name}/index.ias"].imports[0].name for name in ("a", "b/x", "c/x")]
    assert spellings == ["./team", "../x/team", "../../c/x/team"]
    assert codes(sources, files) == []


def test_a_respelling_never_names_the_folder_of_the_root():
    texts = teams("a") | {"team.ias": PACKAGE}
    texts["main.ias"] += 'import "./team"\n'
    sources, files = load(texts)
    fix_until_settled(sources, list(files.values()), unsafe=False)
    assert files["main.ias"].imports[-1].name == "././team"


def test_a_file_that_another_spelling_loads_is_not_lost():
    texts = teams("a", "b")
    texts["main.ias"] += 'import "./b/team.ias"\n'
    assert codes(*load(texts)) == []


def test_a_clash_goes_when_the_other_import_gets_a_version():
    sources, files = load(teams("a", "b"))
    assert codes(sources, files) == [("b/index.ias", "import-spelling-clash")]
    sources.set_text(files["a/index.ias"], f'{PACKAGE}import "./team" version "1"\n')
    assert codes(sources, files) == []


DEFAULTS = [
    'deploy "d" target "process" { default true }\n',
    'binding "d" adapter "a" { default }\n',
]


def conflicts(texts):
    return [name for name, code in codes(*load(texts)) if code == "conflicting-attributes"]


@pytest.mark.parametrize("default", DEFAULTS)
def test_a_shadowed_default_counts(default):
    main, lib = PACKAGE + 'import "./lib"\n', PACKAGE + default
    plain, other = default.partition("{")[0] + "{ }\n", default.replace('"d"', '"e"')
    assert conflicts({"main.ias": main + default, "lib.ias": lib}) == ["lib.ias"]
    assert conflicts({"main.ias": main + plain + other, "lib.ias": lib}) == ["lib.ias"]
    assert conflicts({"main.ias": main + plain, "lib.ias": lib}) == []
    assert conflicts({"main.ias": lib + default}) == []


@pytest.mark.parametrize("default", DEFAULTS)
@pytest.mark.parametrize("other", ["a", "z"])
def test_a_root_that_is_imported_back_has_its_default_twice(default, other):
    cycle = {
        "main.ias": f'{PACKAGE}import "./{other}"\n{default}',
        f"{other}.ias": PACKAGE + 'import "./main"\n',
    }
    assert conflicts(cycle) == ["main.ias"]
    assert conflicts(cycle | {"top.ias": PACKAGE + 'import "./main"\n'}) == []
    assert conflicts({"main.ias": f'{PACKAGE}import "./main"\n{default}'}) == ["main.ias"]


def test_closing_an_import_cycle_doubles_the_default():
    main = PACKAGE + 'import "./z"\n' + DEFAULTS[0]
    sources, files = load({"main.ias": main, "z.ias": PACKAGE})
    assert codes(sources, files) == []
    sources.set_text(files["z.ias"], PACKAGE + 'import "./main"\n')
    assert codes(sources, files) == [("main.ias", "conflicting-attributes")]


def test_a_cycle_is_deployed_from_its_main_file():
    target = PACKAGE + 'import "./main"\n' + DEFAULTS[0]
    assert conflicts({"main.ias": PACKAGE + 'import "./a"\n', "a.ias": target}) == []


@pytest.mark.parametrize(("whole", "lacking"), [("main.ias", set()), ("a.ias", {"main.ias"})])
def test_the_root_of_an_import_cycle_is_its_main_file(whole, lacking):
    texts = {"a.ias": 'import "./main.ias"\n', "main.ias": 'import "./a.ias"\n'}
    headers = dict.fromkeys(texts, 'package "p"\n') | {
        whole: 'package "p" version "1" lang "3.0"\n'
    }
    sources, files = load({name: headers[name] + text for name, text in texts.items()})
    assert {name for name, file in files.items() if sources.diagnostics(file)} == lacking
