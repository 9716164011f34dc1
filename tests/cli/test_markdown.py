import json
import subprocess
import sys

import pytest

from intentlang_ls.cli.formats.findings import FORMATS
from tests.support.markdown import BROKEN, LAYOUTS, PACKAGE, fenced, place_of
from tests.support.texts import agent


def found(cli, *arguments):
    out = cli("check", "--output-format", "concise", *arguments).out
    return [" ".join(line.split()[:2]) for line in out.splitlines()]


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_finding_is_at_its_place_in_the_markdown(cli, project, layout, saved_as):
    text = LAYOUTS[layout]
    project({"a.md": saved_as(text).encode()})
    line, column = place_of(text, "nobody")
    assert found(cli, "a.md") == [f"a.md:{line + 1}:{column + 1}: error[unknown-fallback]"]
    assert text.split("\n")[line].replace("\t", "    ") in cli("check", "a.md").out


@pytest.mark.parametrize(
    "text",
    [
        f"````markdown\n{fenced(BROKEN)}````\n",
        f"~~~\n{fenced(BROKEN)}~~~\n",
        f"<!--\n{fenced(BROKEN)}-->\n",
        f"Text.\n\n{fenced(BROKEN, '    ')}",
        fenced(BROKEN, info="iast"),
        fenced(BROKEN, info="ias-like"),
        fenced("\n"),
        "Write ```ias and more.",
        "",
    ],
)
def test_what_is_no_block_is_passed_over(cli, project, text):
    project({"a.md": text})
    assert cli("check", "--strict", "a.md") == (0, "", "Checked 1 file: nothing found.\n")


@pytest.mark.parametrize(
    ("above", "code", "codes"),
    [
        ("", 'prompt "a" { content "b" }\n', ["missing-attribute"]),
        ("<!-- fragment -->\n", agent("a", 'fallback "nobody"') + "\n", []),
        ("<!--fragment-->\n", 'agent "a" { model = "o3" }\n', ["syntax-error"]),
        ("<!-- novalidate -->\n", "agent ...\n", []),
        ("<!-- novalidate -->\n\n", BROKEN, ["unknown-fallback"]),
        ("Write `x` <!-- novalidate -->\n", BROKEN, ["unknown-fallback"]),
        ("<!-- invalid -->\n", BROKEN, []),
        ("<!-- invalid -->\n", PACKAGE, ["unused-suppression"]),
    ],
)
@pytest.mark.parametrize("margin", ["", "> "])
def test_a_marker_holds_for_the_block_on_the_next_line(cli, project, above, code, codes, margin):
    marker = "".join(margin + line for line in above.splitlines(keepends=True))
    project({"a.md": marker + fenced(code, margin) + fenced(BROKEN, margin)})
    listed = [each.split("[")[1][:-1] for each in found(cli, "a.md")]
    assert listed == [*codes, "unknown-fallback"]


def test_an_invalid_block_stays_invalid_when_its_rule_is_off(cli, project):
    project({"a.md": fenced(BROKEN, info="ias invalid")})
    assert found(cli, "--ignore", "unknown-fallback", "a.md") == []


def test_markdown_is_searched_for_only_where_the_settings_include_it(cli, project):
    names = [
        "README.md",
        "docs/a.MD",
        "docs/old/b.md",
        "docs/draft.md",
        "docs/x.txt",
        "docs/in/c.md",
    ]
    project(
        {"a.ias": PACKAGE, "docs/in/intentlang.toml": ""} | dict.fromkeys(names, fenced(BROKEN))
    )
    assert found(cli) == found(cli, "docs") == []
    project({"intentlang.toml": 'include = ["docs/", "!draft.md"]\nexclude = ["old"]'})
    assert [each.split(":")[0] for each in found(cli)] == ["docs/a.MD", "docs/in/c.md"]
    assert cli("format", "--check").status == 0


def test_a_block_imports_what_exists_and_is_no_importer(cli, project):
    importing = BROKEN.replace(PACKAGE, PACKAGE + 'import "./team.ias"\n')
    project({"a.md": fenced(importing)})
    assert found(cli, "a.md") == []
    project({"team.ias": PACKAGE + 'agent "b" { uses prompt "s" model "o3" }'})
    assert found(cli, "a.md", "team.ias") == [
        "team.ias:2:25: error[unknown-reference]",
        "a.md:8:33: error[unknown-fallback]",
    ]


def test_ignore_comments_and_baselines_hold(cli, project):
    ignoring = BROKEN.replace('"nobody"', '"nobody" # intentlang: ignore[unknown-fallback]')
    project({"a.md": fenced(ignoring) + fenced(BROKEN)})
    assert len(found(cli, "a.md")) == 1
    assert cli("check", "a.md", "--write-baseline", "b.json").status == 0
    project({"a.md": "# Moved\n" + fenced(BROKEN, "> ")})
    assert found(cli, "a.md", "--baseline", "b.json") == []
    project({"a.md": fenced(BROKEN) * 2})
    assert len(found(cli, "a.md", "--baseline", "b.json")) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_names_the_markdown(cli, project, name):
    project({"a.md": fenced(BROKEN)})
    status, out, _ = cli("check", "a.md", "--output-format", name)
    assert status == 1 and "a.md" in out and "unknown-fallback" in out


def test_a_related_place_is_in_the_markdown_too(cli, project):
    project({"a.md": "\n" * 20 + fenced(PACKAGE + 'prompt "a" { content "b" }\n' * 2, "> ")})
    out = cli("check", "a.md").out
    assert '23 | > prompt "a"' in out and '24 | > prompt "a"' in out


def test_markdown_is_never_rewritten(cli, project):
    program = PACKAGE + 'prompt "a" { content = "b" }\n'
    text = ("\ufeff" + fenced(program)).replace("\n", "\r\n")
    folder = project({"a.md": text.encode(), "a.ias": program})
    assert "--fix" not in cli("check", "a.md").err
    status, out, err = cli("check", "--unsafe-fixes", "--output-format", "json", "a.md", "a.ias")
    assert (status, len(json.loads(out))) == (1, 1) and "Applied 1 fix" in err
    assert cli("check", "--fix", "--stdin-filename", "a.md", stdin=text.encode()).out == text
    status, _, err = cli("format", "a.md")
    assert status == 2 and "a.md: Markdown is not formatted" in err
    assert (folder / "a.md").read_bytes() == text.encode()


@pytest.mark.parametrize("flags", [[], ["--fix"]])
def test_markdown_that_cannot_be_read_is_named_once(cli, project, flags):
    project({"a.md": b"caf\xe9"})
    status, _, err = cli("check", "a.md", "gone.md", *flags)
    assert (status, err.count("a.md: not UTF-8"), err.count("gone.md")) == (2, 1, 1)


@pytest.mark.slow
def test_only_a_block_loads_the_markdown_parser(project):
    project({"a.ias": PACKAGE, "plain.md": "# Title", "a.md": fenced(PACKAGE)})
    command = [sys.executable, "-X", "importtime", "-m", "intentlang_ls", "check"]
    for names, is_loaded in (["a.ias", "plain.md"], False), (["a.md"], True):
        run = subprocess.run([*command, *names], capture_output=True, check=True)
        assert (b"markdown_it" in run.stderr) == is_loaded
