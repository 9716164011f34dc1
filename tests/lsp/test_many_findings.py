"""The editor is sent a part of very many findings: those near the user, and then the errors."""

import pytest

from intentlang_ls.ide.shown_findings import MOST_SENT
from tests.support.rpc import at
from tests.support.texts import HEADER, agent

WARNING, ERROR = "retry-without-max-retries", "missing-fallback"
WARNED = "".join(agent(f"w{n}", 'on_error "retry"') for n in range(300))


def failing(count):
    return "".join(agent(f"e{n}", 'on_error "fallback"') for n in range(count))


def line_of(name, text):
    """The line of an agent's `on_error`."""
    return text[: text.index(f'agent "{name}"')].count("\n") + 3


def lines(found):
    return {each["range"]["start"]["line"] for each in found}


@pytest.fixture
def show(rpc, tmp_path):
    def show(text):
        uri = (tmp_path / "a.ias").as_uri()
        rpc.initialize(tmp_path)
        rpc.open(uri, text)
        return uri, rpc.published(uri)

    return show


def actions(rpc, uri, line, **context):
    params = {"textDocument": {"uri": uri}, "range": {"start": at(line, 0), "end": at(line, 0)}}
    params["context"] = {"diagnostics": [], **context}
    return rpc.request("textDocument/codeAction", params)


def test_errors_go_first_and_a_notice_counts_the_rest(show):
    _, (notice, *found) = show(HEADER + WARNED + failing(50))
    assert len(found) == MOST_SENT
    assert [each["code"] for each in found].count(ERROR) == 50
    assert (notice["code"], notice["severity"]) == ("more-findings", 2)
    assert "150 more warnings than" in notice["message"]


def test_warnings_near_an_edit_or_the_cursor_are_sent_among_many_errors(rpc, show):
    text = HEADER + WARNED + failing(300)
    uri, found = show(text)
    typed, visited = line_of("w100", text), line_of("w200", text)
    assert not {typed, visited} & lines(found)
    rpc.edit(uri, (typed, 0), (typed, 0), " ")
    assert typed in lines(rpc.published(uri))
    offered = actions(rpc, uri, visited)
    assert offered[0]["diagnostics"][0]["code"] == WARNING
    rpc.until(lambda: visited in lines(rpc.diagnostics[uri]))


def test_fix_all_mends_the_findings_that_were_not_sent(rpc, show):
    uri, _ = show(HEADER + "".join(agent(f"a{n}", 'on_error "Fail"') for n in range(300)))
    (action,) = actions(rpc, uri, 0, only=["source.fixAll"], triggerKind=2)
    assert action["title"] == "Fix all: apply 300 safe fixes"


def test_a_shared_model_has_one_note_which_moves_on_when_its_place_is_mended(rpc, show):
    uri, (note,) = show(HEADER + "".join(agent(f"a{n}", model="phi") for n in range(300)))
    assert note["message"].endswith("The same goes for 299 more places in this file.")
    line = note["range"]["start"]["line"]
    assert "Ignore unknown-provider in this file" in [a["title"] for a in actions(rpc, uri, line)]
    rpc.edit(uri, (line, 9), (line, 9), "ollama/")
    (note,) = rpc.published(uri)
    assert "298 more" in note["message"]
    assert lines([note]) == {line + 4}
