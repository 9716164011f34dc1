"""The server against an editor that answers its requests with errors."""

import pytest

from tests.support.rpc import Rpc, at
from tests.support.texts import HEADER, falls_back, retries

URI = "untitled:1"
ERROR = {"code": -32601, "message": "not today"}


def round_trip(rpc):
    """Returns once the server has handled all that the client has sent."""
    rpc.request("textDocument/hover", {"textDocument": {"uri": URI}, "position": at(0, 0)})


def refuse(rpc, method, capabilities, *folders, error=ERROR):
    rpc.errors[method] = error
    rpc.initialize(*folders, capabilities=capabilities)
    rpc.open(URI, HEADER + retries("a", 50))


@pytest.mark.slow
def test_without_a_watcher_saving_finds_new_files(rpc, tmp_path):
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    refuse(rpc, "client/registerCapability", watching, tmp_path)
    rpc.until(lambda: rpc.sent("client/registerCapability"))
    assert rpc.request("workspace/symbol", {"query": "late"}) == []
    (tmp_path / "new.ias").write_text(HEADER + retries("late", 1))
    rpc.notify("textDocument/didSave", {"textDocument": {"uri": URI}})
    assert [each["name"] for each in rpc.request("workspace/symbol", {"query": "late"})] == ["late"]


@pytest.mark.parametrize(
    ("method", "capability"),
    [
        ("workspace/configuration", {"configuration": True}),
        ("workspace/inlayHint/refresh", {"inlayHint": {"refreshSupport": True}}),
        ("workspace/codeLens/refresh", {"codeLens": {"refreshSupport": True}}),
        ("workspace/diagnostic/refresh", {"diagnostics": {"refreshSupport": True}}),
    ],
)
@pytest.mark.slow
def test_a_refusal_with_no_remedy_is_logged(tmp_path, method, capability):
    (tmp_path / "a.ias").write_text(HEADER + falls_back("b", "x"))
    capabilities = {"workspace": capability, "textDocument": {"diagnostic": {}}}
    with (tmp_path / "log").open("wb") as log, Rpc(stderr=log) as rpc:
        refuse(rpc, method, capabilities, tmp_path)
        settings = {"intentlang": {"inlayHints": {"worstCase": False}}}
        rpc.notify("workspace/didChangeConfiguration", {"settings": settings})
        rpc.until(lambda: rpc.sent(method))
        assert rpc.request("textDocument/codeLens", {"textDocument": {"uri": URI}})
    logged = (tmp_path / "log").read_text()
    assert f"The editor refused {method}: not today" in logged and "Traceback" not in logged


@pytest.mark.slow
def test_a_refused_progress_bar_gets_no_reports(rpc):
    refuse(rpc, "window/workDoneProgress/create", {"window": {"workDoneProgress": True}})
    argument = {"uri": URI, "agent": "a", "runs": 1_000_000, "faults": ["agent:a=network"]}
    number = rpc.start(
        "workspace/executeCommand", {"command": "intentlang.simulate", "arguments": [argument]}
    )
    rpc.until(lambda: rpc.sent("window/workDoneProgress/create"))
    for _ in range(5):
        round_trip(rpc)
    rpc.notify("$/cancelRequest", {"id": number})
    assert rpc.response(number)["error"]["code"] == -32800
    assert rpc.sent("$/progress") == rpc.sent("window/showMessage") == []


@pytest.mark.parametrize("how", ["error", "no success"])
@pytest.mark.slow
def test_a_report_that_the_editor_does_not_open_is_named(rpc, how):
    if how == "error":
        rpc.errors["window/showDocument"] = ERROR
    rpc.answers["window/showDocument"] = {"success": False}
    rpc.initialize(capabilities={"window": {"showDocument": {"support": True}}})
    rpc.open(URI, HEADER + retries("a", 1))
    rpc.command("dryRun", uri=URI, agent="a")
    round_trip(rpc)
    (message,) = rpc.sent("window/showMessage")
    assert message["message"].startswith("The dry run's report is in ")
    rpc.notify("exit")  # The server removes its reports as it exits.
    rpc.process.wait(30)


@pytest.mark.parametrize("error", [ERROR, "not today", {"code": "x", "message": "not today"}])
@pytest.mark.slow
def test_a_refused_question_fails_its_command(rpc, error):
    refuse(rpc, "window/showMessageRequest", {}, error=error)
    assert rpc.command("dryRunWith", uri=URI, agent="a")["error"] == {
        "code": -32803,
        "message": "the editor refused window/showMessageRequest: not today",
    }
