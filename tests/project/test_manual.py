"""The manual's links, commands and examples work, and it tells the code's flags and defaults."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml

from intentlang_ls.scenario.files import scenario_file_schema
from intentlang_ls.workspace.settings_file import SettingsTable, read_settings_table
from tests.support.git import commit
from tests.support.profiles import log_of
from tests.support.texts import EXAMPLE, ROOT

PAGES = sorted([*ROOT.glob("*.md"), ROOT / "vscode-client" / "README.md", *ROOT.glob("docs/*.md")])
# These are the files that the pages leave to the reader.
SPANS = log_of(
    {kind: name, "latency_ms": 800, "input_tokens": 100, "output_tokens": 10}
    for kind, names in (
        ("model", ["claude-haiku-4-5", "claude-sonnet-4-5"]),
        ("skill", ["find-invoice", "search-docs"]),
    )
    for name in names * 20
)
CALLS = log_of([{"model_name": "gpt-4o", "llm_response": {"error": "429 Too Many Requests"}}])
AGENTS = """package "p" version "1.0.0" lang "3.0"

agent "primary" {
  uses prompt "system"
  model "gpt-4o"
  on_error "retry"
  max_retries 2
  fallback "backup"
}
agent "backup" { uses prompt "system" model "claude-haiku-4-5" }
prompt "system" { content "Help." }
"""


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text_of(page))


def commands_in(page):
    return re.findall(r"(?m)^intentlang .*", text_of(page))


def drop_the_second_provider():
    teams = Path("teams.ias")
    teams.write_text(teams.read_text().replace('"openai/gpt-4o"]', '"claude-haiku-4-5"]'))


def transcript(block):
    """Returns each command of a console block, with the output that is shown after it."""
    return re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block)


def assert_shown(block, printed):
    """A page may leave out the lines before and after those that it shows, and any at a `...`."""
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in re.sub(r"\A\$ .*\n", "", block).splitlines()
    )
    assert re.search(f"(?m)^{pattern}", printed), f"The page shows\n{block}\nand not\n{printed}"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs a script in a repository that has the support program, and also all of `examples`."""
    if not shutil.which("sh"):
        pytest.skip("the manual's commands are written for a POSIX shell")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in "forecast.sim.toml", "prod.profile.toml":
        (tmp_path / name).unlink()
    (tmp_path / "spans.jsonl").write_text(SPANS)
    (tmp_path / "calls.jsonl").write_text(CALLS)
    (tmp_path / "calls.csv").write_text("Model,Latency (ms),Status\ngpt-4o,800,200\n")
    (tmp_path / "gateway.jsonl.gz").write_bytes(gzip.compress(SPANS.encode()))
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "app.log").write_text(SPANS)
    commit(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)

    def run(script, status=0):
        done = subprocess.run(["sh", "-ec", script], capture_output=True, encoding="utf-8")
        assert done.returncode == status, (script, done.stdout, done.stderr)
        return done.stdout

    return run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/linter.md",
        "docs/simulation.md",
        "docs/tuning.md",
        "docs/profiles.md",
        "docs/measuring.md",
        "docs/logs.md",
        "docs/history.md",
    ],
)
@pytest.mark.slow
def test_the_commands_run(page, shell):
    assert commands_in(page)
    for command in commands_in(page):
        shell(command)


@pytest.mark.slow
def test_the_readme_shows_real_output(shell):
    Path("agents.ias").write_text(AGENTS)
    steps = transcript("".join(blocks("README.md", "console")))
    assert len(steps) == 3
    for command, shown in steps:
        assert_shown(shown, shell(command))


@pytest.mark.slow
def test_the_guide_can_be_followed(shell, tmp_path_factory, monkeypatch):
    # The reader has installed no `prices` extra, and git knows their name.
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text("import sys\nsys.modules['genai_prices'] = None\n")
    (site / "gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(site / "gitconfig"))
    # Results and remarks then come in the order in which a terminal shows them.
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    clone = tmp_path_factory.mktemp("reader") / "clone"
    shutil.copytree(ROOT / "examples", clone / "examples")
    monkeypatch.chdir(clone)

    found = re.findall(r"(?ms)^```(console|diff)\n(.*?)^```$", text_of("docs/guide.md"))
    for language, block in found:
        if language == "diff":
            old, new = (line[1:] for line in block.splitlines())
            program = Path("main.ias")
            program.write_text(program.read_text().replace(old, new))
        for command, shown in transcript(block):
            if command.startswith("cd "):
                monkeypatch.chdir(command.removeprefix("cd "))
            else:
                fails = "1 failed." in shown or "Regressions" in shown
                assert_shown(shown, shell(f"{command} 2>&1", status=1 if fails else 0))
    first_log = gzip.decompress(min(Path("logs").iterdir()).read_bytes()).decode()
    assert first_log.startswith(blocks("docs/guide.md", "json")[0])


@pytest.mark.parametrize("page", ["docs/simulation.md", "docs/forecasts.md"])
def test_a_dry_run_prints_what_the_page_shows(page, shell):
    block = blocks(page, "console")[-1]
    assert_shown(block, shell(block.split("\n")[0].removeprefix("$ ")))


def test_the_undecided_objective_is_as_shown(shell):
    [block] = blocks("docs/verdicts.md", "console")
    assert_shown(block, shell(block.split("\n")[0].removeprefix("$ "), status=2))


def test_the_retry_storm_is_as_shown(shell):
    [command], [block] = commands_in("docs/forecasts.md"), blocks("docs/forecasts.md", "text")
    header, rows = block.split("\n", 1)
    printed = shell(command)
    assert header in printed and rows in printed


def test_the_regression_is_as_shown(shell):
    drop_the_second_provider()
    [block] = blocks("docs/diff.md", "console")
    assert_shown(block, shell("intentlang diff", status=1))


def test_the_scenario_and_the_profile_fit_the_example(shell, cli):
    [scenario] = blocks("docs/scenarios.md", "toml")
    profile = "".join(blocks("docs/profiles.md", "toml"))
    Path("main.sim.toml").write_text(scenario)
    Path("page.profile.toml").write_text(profile)
    assert cli("test", "main.sim.toml").status == 0
    assert cli("analyze", "main.ias", "--profile", "page.profile.toml").status == 0


@pytest.fixture
def gitlab_job(shell):
    """Runs the job's script after its installation, with some of GitLab's variables."""
    job = yaml.safe_load(blocks("docs/linter.md", "yaml")[0])["intentlang"]
    shutil.rmtree("examples")
    Path("main.sim.toml").write_text(blocks("docs/scenarios.md", "toml")[0])

    def run(status, **variables):
        settings = [f"CI_MERGE_REQUEST_{name}={value}" for name, value in variables.items()]
        shell("\n".join([*settings, *job["script"][1:]]), status)
        artifacts = job["artifacts"]
        for name in *artifacts["paths"], *artifacts["reports"].values():
            Path(name).unlink()

    return run


@pytest.mark.slow
def test_the_gitlab_job_fails_only_on_a_merge_requests_own_regression(gitlab_job):
    before = commit(Path.cwd())
    drop_the_second_provider()
    after = commit(Path.cwd())
    gitlab_job(1, DIFF_BASE_SHA=before, TARGET_BRANCH_SHA="")
    # In a merged results pipeline the regression came with the target branch.
    gitlab_job(0, DIFF_BASE_SHA=before, TARGET_BRANCH_SHA=after)
    # The default branch has neither variable.
    gitlab_job(0, DIFF_BASE_SHA="", TARGET_BRANCH_SHA="")


def test_every_command_and_flag_is_told(cli):
    manual = "".join(map(text_of, PAGES))
    commands = re.findall(r"(?m)^    (\w+) ", cli("--help").out)
    assert "check" in commands
    for command in commands:
        assert f"intentlang {command}" in manual
        for flag in re.findall(r"(?m)^  --([\w-]+)", cli(command, "--help").out):
            # A scenario's key stands for its flag.
            assert f"--{flag}" in manual or f"`{flag.replace('-', '_')}`" in manual, flag


def defaults_in(page, heading):
    """Returns the first two columns of the table that starts so, with a row for each name."""
    table = text_of(page).split(f"| {heading} | Default |")[1].split("\n\n")[0]
    rows = re.findall(r"(?m)^\| (`.*?) \| ?(.*?) ?\|", table.replace("| |", "|  |"))
    return {
        name.strip("`"): default.strip("`")
        for names, defaults in rows
        for name, default in zip(names.split(", "), defaults.split(", "), strict=False)
    }


def test_a_scenarios_defaults_are_as_told():
    keys = scenario_file_schema()["properties"]["scenario"]["items"]["properties"]
    defaults = {name: str(key["default"]) for name, key in keys.items() if "default" in key}
    assert defaults and defaults.items() <= defaults_in("docs/simulation.md", "Key").items()


def test_the_editors_defaults_are_as_told():
    manifest = json.loads(text_of("vscode-client/package.json"))
    settings = manifest["contributes"]["configuration"]["properties"]
    assert defaults_in("docs/editors.md", "Editor setting") == {
        name: json.dumps(each["default"]).strip('"') for name, each in settings.items()
    }


def test_the_breakers_defaults_are_as_told():
    [block] = blocks("docs/linter.md", "toml")
    assert read_settings_table(Path("intentlang.toml"), block).breakers == SettingsTable().breakers
