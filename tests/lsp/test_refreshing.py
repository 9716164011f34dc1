"""The requests that follow each edit: remembered answers, token deltas and cancellation."""

from random import Random

import pytest

from tests.support.damage import random_edit
from tests.support.refreshing import (
    DELTA,
    FULL,
    VS_CODE,
    Burst,
    refresh_requests,
    responses,
    start_all,
)
from tests.support.rpc import Rpc, at
from tests.support.texts import HEADER, HELPDESK, agent, position_of

URI = "untitled:desk"
CANCELLED, CONTENT_MODIFIED = -32800, -32801
# A cold answer for this takes many slices.
LONG = HEADER + "".join(agent(f"a{number}") for number in range(600))
# These names look like the line numbers and placeholders of a remembered answer.
AWKWARD = agent('\\"line\\":7 100%d é😀') + agent("%s")


def ask(rpc, requests):
    asked = start_all(rpc, requests)
    found = responses(rpc, asked.values())
    return {method: found[number]["result"] for method, number in asked.items()}


def patched(data, answer):
    data = list(answer.get("data", data))
    for edit in reversed(answer.get("edits", ())):
        data[edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]
    return data


def utf16_position(text, offset):
    line, column = position_of(text, offset)
    return line, len(text[offset - column : offset].encode("utf-16-le")) // 2


def symbols(rpc):
    return rpc.start("textDocument/documentSymbol", {"textDocument": {"uri": URI}})


@pytest.mark.parametrize(("seed", "capabilities"), [(1, VS_CODE), (2, {})])
@pytest.mark.slow
def test_remembered_answers_equal_those_of_a_fresh_server(rpc, seed, capabilities):
    random, text = Random(seed), HELPDESK.read_text() + AWKWARD
    rpc.initialize(capabilities=capabilities)
    rpc.open(URI, text)
    tokens, tokens_id = [], None
    with Rpc() as fresh:
        fresh.initialize(capabilities=capabilities)
        for _ in range(30):
            for _ in range(random.choice([0, 1, 1, 1, 3])):
                start, end, new = random_edit(random, text)
                rpc.edit(URI, utf16_position(text, start), utf16_position(text, end), new)
                text = text[:start] + new + text[end:]
                if random.random() < 0.3:  # The editor abandons these requests.
                    start_all(rpc, refresh_requests(URI, 0, tokens_id))
            line = random.randrange(text.count("\n"))
            found = ask(rpc, refresh_requests(URI, line, tokens_id))
            answer = found.pop(DELTA if tokens_id else FULL)
            tokens, tokens_id = patched(tokens, answer), answer["resultId"]

            fresh.open(URI, text)
            expected = ask(fresh, refresh_requests(URI, line))
            fresh.close(URI)
            assert tokens and tokens == expected.pop(FULL)["data"]
            assert found == expected


def test_a_delta_holds_only_what_has_changed(rpc):
    offered = rpc.initialize(capabilities=VS_CODE)
    assert offered["semanticTokensProvider"]["full"] == {"delta": True}
    rpc.open(URI, HEADER + agent("a") + agent("b") + agent("c"))
    first = ask(rpc, refresh_requests(URI))[FULL]

    def delta():
        return ask(rpc, refresh_requests(URI, tokens_id=first["resultId"]))[DELTA]

    assert delta()["edits"] == []
    rpc.edit(URI, (6, 7), (6, 7), "long-")
    (edit,) = delta()["edits"]
    assert edit["start"] > 0 and 0 < edit["deleteCount"] == len(edit["data"]) < edit["start"]
    rpc.close(URI)
    rpc.open(URI, HEADER)
    assert delta().keys() == {"resultId", "data"}


@pytest.mark.slow
def test_a_hover_overtakes_and_a_cancellation_ends_a_long_request(rpc):
    rpc.initialize(capabilities=VS_CODE)
    rpc.open(URI, LONG)
    with Burst(rpc):
        cancelled, kept = symbols(rpc), symbols(rpc)
        rpc.notify("$/cancelRequest", {"id": cancelled})
        place = {"textDocument": {"uri": URI}, "position": at(2, 8)}
        hover = rpc.start("textDocument/hover", place)
    found = responses(rpc, [cancelled, kept, hover])
    assert list(found) == [cancelled, hover, kept]
    assert found[cancelled]["error"]["code"] == CANCELLED
    assert found[hover]["result"] and len(found[kept]["result"]) == 602


CHANGES = {
    "edit": lambda rpc: rpc.edit(URI, (2, 0), (6, 0), ""),
    "close": lambda rpc: rpc.close(URI),
    "open again": lambda rpc: rpc.open(URI, HEADER),
}


@pytest.mark.parametrize("capabilities", [VS_CODE, {}], ids=["drops stale requests", "waits"])
@pytest.mark.slow
def test_no_answer_comes_from_a_later_text(rpc, capabilities):
    rpc.initialize(capabilities=capabilities)
    for change in CHANGES.values():
        rpc.open(URI, LONG)
        with Burst(rpc):
            number = symbols(rpc)
            change(rpc)
        response = rpc.response(number)
        if capabilities:
            assert response["error"]["code"] == CONTENT_MODIFIED
        else:
            assert len(response["result"]) == 602


@pytest.mark.slow
def test_a_request_outlasts_other_documents_and_is_answered_before_shutdown(rpc):
    rpc.initialize(capabilities=VS_CODE)
    rpc.open(URI, LONG)
    with Burst(rpc):
        number = symbols(rpc)
        rpc.open("untitled:other", HEADER)
        shutdown = rpc.start("shutdown")
    found = responses(rpc, [number, shutdown])
    assert list(found) == [number, shutdown] and len(found[number]["result"]) == 602
