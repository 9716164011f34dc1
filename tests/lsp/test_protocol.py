"""The server against clients that are odd, wrong or gone."""

import subprocess
import sys
from random import Random

import pytest

from tests.support.damage import damaged
from tests.support.rpc import SERVE, Rpc, at
from tests.support.texts import HEADER, agent, falls_back, position_of, retries, sample_texts

URI = "untitled:1"
DOCUMENT = {"textDocument": {"uri": URI}}
ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_positions_in_each_encoding(rpc, encoding):
    codec, size = ENCODINGS[encoding]
    offered = {"general": {"positionEncodings": ["utf-7", encoding]}}
    assert rpc.initialize(capabilities=offered)["positionEncoding"] == encoding
    start = 'agent "é😀\ud800\u2028" { prompt system model "o3" on_error "fallback" fallback '
    column = len(start.encode(codec, "surrogatepass")) // size
    rpc.open(URI, HEADER + start + '"x" }\r\n' + agent("y", model="gpt-4"))
    assert rpc.published(URI)[0]["range"] == {"start": at(2, column), "end": at(2, column + 3)}
    rpc.edit(URI, (2, column + 1), (2, column + 2), "y")
    rpc.edit(URI, (2, 9999), (2, 9999), " # past the end")
    assert rpc.published(URI) == []


def test_features_are_offered_to_a_client_that_does_not_declare_them(rpc):
    offered = rpc.initialize()
    operations = offered["workspace"]["fileOperations"]
    assert set(operations) == {"willRename", "didRename", "didCreate", "didDelete"}
    assert offered["executeCommandProvider"]["workDoneProgress"]
    assert "intentlang.simulate" in offered["executeCommandProvider"]["commands"]
    assert offered["semanticTokensProvider"]["full"] and offered["semanticTokensProvider"]["range"]
    assert "diagnosticProvider" not in offered


def test_every_request_gets_a_response(rpc):
    def code(*call):
        return rpc.call(*call)["error"]["code"]

    assert code("textDocument/hover", {}) == -32002
    rpc.initialize(
        capabilities={"textDocument": {"hover": {"contentFormat": ["holo", 7]}}}, trace="loud"
    )
    assert code("initialize", {}) == -32600
    assert code("textDocument/hover", {"position": "here"}) == -32602
    assert code("textDocument/hover", None) == -32602
    assert code("textDocument/dance") == -32601
    assert code("workspace/executeCommand", {"command": "x"}) == -32602
    assert (
        code("workspace/executeCommand", {"command": "intentlang.simulate", "arguments": [1, 2]})
        == -32602
    )
    assert "neither open nor a file" in rpc.command("simulate", uri="git:/a")["error"]["message"]
    for body, expected in (b"{oops", -32700), (b"[1]", -32600), (b'{"id": 5, "method": 1}', -32600):
        rpc.write(body)
        assert rpc.wait(lambda message: "error" in message)["error"]["code"] == expected
    rpc.notify("textDocument/didChange", {"nonsense": {"jsonrpc": "2.0"}})
    assert rpc.request("textDocument/hover", DOCUMENT | {"position": at(0, 0)}) is None
    assert rpc.request("shutdown") is None
    assert code("textDocument/hover", {}) == -32600
    assert rpc.sent("window/showMessage") == []
    rpc.notify("exit")
    assert rpc.process.wait(30) == 0


def test_exit_without_shutdown_is_a_failure(rpc):
    rpc.initialize()
    rpc.notify("exit")
    assert rpc.process.wait(30) == 1


def test_the_server_ends_with_its_input(rpc):
    rpc.initialize()
    rpc.process.stdin.close()
    assert rpc.process.wait(30) == 1


@pytest.mark.slow
def test_the_server_ends_with_its_client():
    client = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with Rpc([*SERVE, f"--clientProcessId={client.pid}"]) as rpc:
        rpc.initialize()
        client.communicate(b"\n")
        assert rpc.process.wait(30) == 1


def test_an_internal_error_is_logged_shown_once_and_survived(tmp_path):
    script = (
        "from intentlang_ls.lsp.kinds.programs import assist\n"
        "assist.hover = lambda *_: print('stray') or 1 / 0\n"
        "from intentlang_ls.cli.main import main; main(['serve'])"
    )
    with (
        (tmp_path / "log").open("wb") as log,
        Rpc([sys.executable, "-uc", script], stderr=log) as rpc,
    ):
        rpc.initialize()
        rpc.open(URI, HEADER)
        for _ in range(2):
            assert (
                rpc.call("textDocument/hover", DOCUMENT | {"position": at(0, 0)})["error"]["code"]
                == -32603
            )
        assert rpc.request("textDocument/documentSymbol", DOCUMENT)
        assert len(rpc.sent("window/showMessage")) == 1
    assert (tmp_path / "log").read_text().count("ZeroDivisionError") == 2


def test_a_child_process_does_not_share_the_protocols_input():
    """A child that shared it would take the editor's messages, and on Windows never start."""
    script = (
        "import subprocess, sys\n"
        "from intentlang_ls.lsp.kinds.programs import assist\n"
        "child = [sys.executable, '-c', 'import sys; sys.stdin.read()']\n"
        "assist.hover = lambda *_: subprocess.run(child).check_returncode()\n"
        "from intentlang_ls.cli.main import main; main(['serve'])"
    )
    with Rpc([sys.executable, "-c", script]) as rpc:
        rpc.initialize()
        rpc.open(URI, HEADER)
        assert rpc.request("textDocument/hover", DOCUMENT | {"position": at(0, 0)}) is None


def every_request(rpc, random, uri, text):
    first, second = sorted(position_of(text, random.randint(0, len(text))) for _ in range(2))
    document, position = {"textDocument": {"uri": uri}}, at(*first)
    params = document | {
        "position": position,
        "positions": [position, at(10**6, 10**6)],
        "range": {"start": position, "end": at(*second)},
        "newName": "new name",
        "options": {"tabSize": 2, "insertSpaces": True},
    }
    contexts = {"references": {"includeDeclaration": True}, "codeAction": {"diagnostics": []}}
    methods = (
        "completion hover definition references documentHighlight documentLink documentSymbol "
        "foldingRange selectionRange formatting inlayHint semanticTokens/full semanticTokens/range "
        "codeAction codeLens prepareRename rename diagnostic prepareCallHierarchy"
    )
    for method in methods.split():
        response = rpc.call(f"textDocument/{method}", params | {"context": contexts.get(method)})
        assert "result" in response or response["error"]["message"].startswith("Cannot rename"), (
            response,
            method,
            text,
        )
    for item in response["result"] or ():
        rpc.request("callHierarchy/incomingCalls", {"item": item})
        rpc.request("callHierarchy/outgoingCalls", {"item": item})
    rpc.request("workspace/symbol", {"query": text[:2]})
    subject = rpc.command("subjectAt", uri=uri, **position)["result"]
    for name in ("simulate", "describe") if subject else ():
        assert rpc.command(name, **subject).get("error", {}).get("code", -32803) == -32803


@pytest.mark.slow
def test_every_request_at_random_places_of_damaged_files(rpc):
    rpc.initialize(
        capabilities={"textDocument": {"completion": {"completionItem": {"snippetSupport": True}}}}
    )
    random, samples = Random(7), sample_texts()
    for _ in range(120):
        text = damaged(random, random.choice(samples), random.randint(0, 4))
        rpc.open(URI, text)
        for _ in range(3):
            every_request(rpc, random, URI, text)
    assert not any("internal" in each["message"] for each in rpc.sent("window/showMessage"))


def test_plain_clients_get_no_snippets_and_no_markdown(rpc):
    rpc.initialize()
    rpc.open(URI, HEADER + retries("a_b", 1) + "\n")
    items = rpc.request("textDocument/completion", DOCUMENT | {"position": at(8, 0)})["items"]
    assert items and not any("$" in each["textEdit"]["newText"] for each in items)
    contents = rpc.request("textDocument/hover", DOCUMENT | {"position": at(2, 8)})["contents"]
    assert contents["kind"] == "plaintext" and contents["value"].startswith('agent "a_b"\n')
    assert "location" in rpc.request("textDocument/documentSymbol", DOCUMENT)[0]


@pytest.mark.parametrize("how", ["request", "progress"])
@pytest.mark.slow
def test_a_long_run_reports_progress_lets_typing_through_and_can_be_cancelled(rpc, how):
    rpc.initialize(capabilities={"window": {"workDoneProgress": True}})
    rpc.open(URI, HEADER + retries("a", 50))
    argument = {"uri": URI, "agent": "a", "runs": 1_000_000, "faults": ["agent:a=network"]}
    number = rpc.start(
        "workspace/executeCommand", {"command": "intentlang.simulate", "arguments": [argument]}
    )
    rpc.until(lambda: len(rpc.sent("$/progress")) > 1)
    rpc.edit(URI, (2, 0), (2, 0), falls_back("b", "x"))
    assert rpc.published(URI)[0]["code"] == "unknown-fallback"
    if how == "request":
        rpc.notify("$/cancelRequest", {"id": number})
    else:
        rpc.notify("window/workDoneProgress/cancel", {"token": rpc.sent("$/progress")[0]["token"]})
    assert rpc.response(number)["error"]["code"] == -32800
    rpc.until(lambda: rpc.sent("$/progress")[-1]["value"]["kind"] == "end")
