import pytest

from intentlang_ls.ide.token_types import TOKEN_TYPES
from tests.support.markdown import BROKEN, LAYOUTS, PACKAGE, fenced, place_of
from tests.support.rpc import at
from tests.support.texts import agent, write_files


@pytest.fixture
def opened(rpc, tmp_path):
    rpc.initialize(tmp_path)

    def open(text, name="README.md"):
        write_files(tmp_path, {name: text.encode()})
        rpc.open(uri := (tmp_path / name).as_uri(), text, "markdown")
        return uri

    return open


def ask(rpc, method, uri, **params):
    return rpc.request(f"textDocument/{method}", {"textDocument": {"uri": uri}, **params})


def fixed_texts(rpc, uri, text, line):
    """Returns the text after each fix on a line, by its title. Edits are of whole lines."""
    place = {"start": at(line, 0), "end": at(line, 0)}
    lines, texts = text.split("\n"), {}
    for action in ask(rpc, "codeAction", uri, range=place, context={"diagnostics": []}):
        [edit] = action["edit"]["changes"][uri]
        start, end = edit["range"]["start"], edit["range"]["end"]
        before = "\n".join([*lines[: start["line"]], lines[start["line"]][: start["character"]]])
        rest = lines[end["line"]].encode("utf-16-le")[2 * end["character"] :].decode("utf-16-le")
        texts[action["title"]] = (
            before + edit["newText"] + "\n".join([rest, *lines[end["line"] + 1 :]])
        )
    return texts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_finding_is_at_its_place_and_can_be_ignored(rpc, opened, newline):
    for name, layout in LAYOUTS.items():
        uri = opened(text := layout.replace("\n", newline), f"{name}.md")
        [finding] = rpc.published(uri)
        line, column = place_of(text, "nobody")
        # The emoji before the name takes two code units.
        assert finding["range"] == {"start": at(line, column + 1), "end": at(line, column + 9)}

        fixed = fixed_texts(rpc, uri, text, line)["Ignore unknown-fallback here"].split(newline)
        assert fixed.pop(line).endswith("# intentlang: ignore[unknown-fallback]")
        assert newline.join(fixed) == text


def test_a_part_can_be_marked_as_a_fragment(rpc, opened):
    block = fenced('prompt "a" { content "b" }', "> ")
    uri = opened(text := f"Text\n{block}")
    texts = fixed_texts(rpc, uri, text, 2)
    assert texts["Mark the block as a fragment"] == f"Text\n> <!-- fragment -->\n{block}"
    assert "> ```ias\n> package " in texts["Add a `package` line"]
    assert rpc.codes(uri) == ["missing-attribute"]
    rpc.edit(uri, (1, 0), (1, 0), "> <!-- fragment -->\n")
    assert rpc.published(uri) == []


def test_findings_follow_the_settings_and_the_imports(rpc, opened, tmp_path):
    def change(name, text):
        write_files(tmp_path, {name: text})
        changes = [{"uri": (tmp_path / name).as_uri(), "type": 1}]
        rpc.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    uri = opened(fenced(BROKEN) + fenced(BROKEN.replace(PACKAGE, PACKAGE + 'import "./b"\n')))
    assert len(rpc.published(uri)) == 1
    change("intentlang.toml", 'rules.unknown-fallback = "warning"')
    assert [each["severity"] for each in rpc.published(uri)] == [2]
    change("b.ias", PACKAGE + agent("other"))
    rpc.until(lambda: rpc.codes(uri) == ["unknown-fallback"] * 2)


def test_only_the_blocks_are_coloured(rpc, opened):
    code = '# Why\nprompt "é" {\n  content "one\ntwo" }'
    uri = opened(text := "agent\n<!-- novalidate -->\n" + fenced(code, "> ") + '"after"\n')
    data, lines = ask(rpc, "semanticTokens/full", uri)["data"], text.split("\n")
    tokens, line, column = [], 0, 0
    for down, step, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, step + (0 if down else column)
        tokens.append((lines[line][column : column + length], TOKEN_TYPES[kind]))
    assert tokens == [
        ("# Why", "comment"),
        ("prompt", "keyword"),
        ('"é"', "struct"),
        ("content", "property"),
        ('"one', "string"),
        ('two"', "string"),
    ]


def test_other_markdown_gets_nothing_however_long(rpc, opened):
    uri = opened('agent "a" { is prose }\n' * 100_000)
    assert ask(rpc, "diagnostic", uri)["items"] == []
    assert ask(rpc, "formatting", uri, options={"tabSize": 2, "insertSpaces": True}) is None
