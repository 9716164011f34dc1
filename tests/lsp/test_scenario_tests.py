"""What the server tells an editor's test view."""

from tests.support.texts import HEADER, agent, write_files

SCENARIO = '[[scenario]]\nname = "s"\nagent = "a"\nexpect = { served_by = "a" }\n'


def found(rpc, top, *shown):
    uris = rpc.request("intentlang/scenarioFiles", {"shown": [each.as_uri() for each in shown]})
    return [each.removeprefix(f"{top.as_uri()}/") for each in uris]


def test_files_are_found_as_the_command_line_finds_them(rpc, tmp_path):
    names = ["a", ".hidden/b", "old/c", "build/d", "node_modules/e"]
    write_files(tmp_path, {f"{name}.sim.toml": SCENARIO for name in names})
    write_files(tmp_path, {"intentlang.toml": 'exclude = ["old"]', ".gitignore": "build"})
    (tmp_path / ".git").mkdir()
    rpc.initialize(tmp_path)
    shown = [tmp_path / name for name in ("a.sim.toml", "old/c.sim.toml", "gone.sim.toml")]
    assert found(rpc, tmp_path, *shown) == [".hidden/b.sim.toml", "a.sim.toml"]


def test_without_a_folder_the_shown_files_count(rpc, tmp_path):
    write_files(tmp_path, {f"{name}.sim.toml": SCENARIO for name in "abc"} | {"b.ias": HEADER})
    rpc.initialize()
    shown = [tmp_path / name for name in ("a.sim.toml", "b.ias")]
    assert found(rpc, tmp_path, *shown) == ["a.sim.toml", "b.sim.toml"]
    assert "`shown`" in rpc.call("intentlang/scenarioFiles", {"shown": [1]})["error"]["message"]


def test_a_result_names_the_files_that_it_rests_on(rpc, tmp_path):
    files = {
        "main.ias": HEADER.splitlines()[0] + '\nimport "./a.ias"\n',
        "a.ias": HEADER + agent("a"),
        "p.toml": '[provider.openai]\nlatency = "1s"',
    }
    write_files(tmp_path, files | {"other.ias": HEADER})
    rpc.initialize(tmp_path)
    text = 'source = "../main.ias"\nprofile = "../p.toml"\n' + SCENARIO
    uri = (tmp_path / "tests/all.sim.toml").as_uri()
    (report,) = rpc.command("runScenarios", uri=uri, text=text)["result"]
    assert report["status"] == "passed", report
    assert report["source"] == (tmp_path / "main.ias").as_uri()
    assert set(report["inputs"]) == {(tmp_path / name).as_uri() for name in files}


def test_a_scenario_that_cannot_run_leads_with_its_cause_and_links_to_it(rpc, tmp_path):
    files = {"app/a.ias": HEADER + agent("a"), "app/p.profile.toml": "\n[agent.a]\ndown = $x"}
    write_files(tmp_path, files)
    rpc.initialize(tmp_path)
    uri = (tmp_path / "app/a.sim.toml").as_uri()

    def cause_for(text):
        reply = rpc.command("runScenarios", uri=uri, text=text)
        [cause] = (reply["result"][0] if "result" in reply else reply["error"]["data"])["causes"]
        return cause["text"].replace("\\", "").replace(tmp_path.as_uri(), ""), cause["line"]

    text, line = cause_for(f'\n{SCENARIO}profile = "p.profile.toml"')
    assert text.endswith("See [app/p.profile.toml:3](/app/p.profile.toml#L3,1).") and line == 2
    text, line = cause_for(f'{SCENARIO}profile = "gone.toml"')
    assert text.startswith("`profile` cannot be read: app/gone.toml:") and line == 5
    text, line = cause_for(f"{SCENARIO}runs = 1,000")
    assert "Write `1_000`" in text and line == 5
    rpc.open((tmp_path / "app/a.ias").as_uri(), HEADER + agent("a", 'on_error "fallback"'))
    text, line = cause_for(SCENARIO)
    assert "set to fall back" in text[:40] and "](/app/a.ias#L" in text and line == 1


def test_the_list_refuses_what_a_run_would_and_names_the_true_line(rpc, tmp_path):
    rpc.initialize(tmp_path)
    uri, second = (tmp_path / "a.sim.toml").as_uri(), SCENARIO.replace('"s"', '"t"')

    def listed(text):
        reply = rpc.command("listScenarios", uri=uri, text=text)
        return reply.get("result") or reply["error"]["message"]

    both = [{"name": "s", "line": 1}, {"name": "t", "line": 5}]
    assert listed(SCENARIO + second) == listed(SCENARIO + second + "runs = 0") == both
    assert listed(SCENARIO * 2).startswith("a.sim.toml:6: ")
    assert listed(SCENARIO + second + second.replace('"t"', "u")).startswith("a.sim.toml:10: ")
