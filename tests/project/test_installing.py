"""The ways in which the product reaches a user's machine or CI."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.external import fetched
from tests.support.git import commit, git
from tests.support.platforms import IS_WINDOWS, not_on_windows
from tests.support.rpc import Rpc
from tests.support.texts import EXAMPLE, HEADER, ROOT, agent, falls_back, retries, write_files

pytestmark = pytest.mark.timeout(900)

CYCLE = HEADER + falls_back("a", "a")


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, and its commit."""
    folder = tmp_path_factory.mktemp("repository")
    for name in "server", "grammar", "requirements":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".pre-commit-hooks.yaml":
        shutil.copy(ROOT / name, folder)
    return folder, commit(folder)


@pytest.mark.parametrize("way", ["wheel", "git"])
@pytest.mark.slow
def test_installed_outside_the_checkout(way, repository, tmp_path):
    source = f"git+{repository[0].as_uri()}"
    pip = [sys.executable, "-m", "pip"]
    programs = tmp_path / "venv" / ("Scripts" if IS_WINDOWS else "bin")
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path, repository[0])
        (source,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    run(*pip, "--python", programs.parent, "install", source)
    intentlang, path = programs / "intentlang", write_files(tmp_path, {"a.ias": CYCLE}) / "a.ias"

    assert "fallback-cycle" in run(intentlang, "check", path, status=1, cwd=tmp_path)
    assert "loop" in run(intentlang, "simulate", path, "--agent", "a", cwd=tmp_path)
    with Rpc([intentlang, "serve"], cwd=tmp_path) as rpc:
        rpc.initialize()
        rpc.open(path.as_uri(), CYCLE)
        assert [each["code"] for each in rpc.published(path.as_uri())] == ["fallback-cycle"]


@pytest.mark.slow
def test_pre_commit_hooks(repository, tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    hooks = [{"id": f"intentlang-{name}"} for name in ("check", "format", "test")]
    config = {"repos": [{"repo": str(repository[0]), "rev": repository[1], "hooks": hooks}]}
    write_files(project, {".pre-commit-config.yaml": yaml.dump(config), "loop.ias": CYCLE})
    commit(project)
    options = {"cwd": project, "env": os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")}}
    command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]

    assert "fallback-cycle" in run(*command, status=1, **options)
    assert 'prompt "system" {\n  content "Hi"\n}' in (project / "loop.ias").read_text()
    run("git", "rm", "-f", "loop.ias", cwd=project)
    assert run(*command, **options).count("Passed") == 3


@pytest.mark.slow
def test_hooks_judge_the_whole_project_on_every_commit(repository, tmp_path):
    hooks = [{"id": "intentlang-check"}, {"id": "intentlang-test"}]
    config = {"repos": [{"repo": str(repository[0]), "rev": repository[1], "hooks": hooks}]}
    backup = HEADER + agent("backup", model="claude")
    files = {
        ".pre-commit-config.yaml": yaml.dump(config),
        "main.ias": HEADER + 'import "./team"\n' + falls_back("a", "backup") + retries("b", 0),
        "team.ias": backup,
        "main.sim.toml": 'source = "main.ias"\n[[scenario]]\nname = "up"\nagent = "a"\n'
        'expect = { outcome = "success" }',
    }
    project = write_files(tmp_path / "project", files)
    commit(project)
    options = {"cwd": project, "env": os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")}}

    def staged(status):
        run("git", "add", "--all", cwd=project)
        said = run(sys.executable, "-m", "pre_commit", "run", status=status, **options)
        run("git", "reset", "--hard", cwd=project)
        return said

    write_files(project, {"README.md": ""})
    assert staged(0).count("Passed") == 2
    write_files(project, {"team.ias": backup.replace("backup", "spare")})
    assert "unknown-fallback" in staged(1)
    (project / "team.ias").unlink()
    said = staged(1)
    assert "unresolved-import" in said and said.count("Failed") == 2
    write_files(project, {"intentlang.toml": '[rules]\nretry-without-max-retries = "error"'})
    assert "retry-without-max-retries" in staged(1)


@pytest.mark.skipif(sys.platform != "linux", reason="its result is the same on every system")
def test_the_action_lints_clean(tmp_path):
    workflow = (ROOT / "examples" / "github-workflow.yml").read_text()
    shutil.copy(ROOT / "action.yml", tmp_path)
    (tmp_path / ".git").mkdir()
    write_files(tmp_path, {".github/workflows/a.yml": workflow})
    run(fetched("actionlint"), cwd=tmp_path)
    write_files(tmp_path, {".github/workflows/a.yml": workflow.replace("strict:", "strikt:")})
    assert "strikt" in run(fetched("actionlint"), cwd=tmp_path, status=1)


@pytest.mark.slow
@not_on_windows("its stand-in for Python is a shell script")
def test_the_actions_scripts(repository, tmp_path):
    _, install, check, compare = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    project = write_files(tmp_path / "project", {"my $(agents)/a.ias": HEADER + retries("a", 0)})
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(repository[0])}
    # Like setup-python's on a self-hosted runner, this Python starts only if told where `lib` is.
    script = f"""#!/bin/bash
        [ "${{LD_LIBRARY_PATH%%:*}}" -ef "{tmp_path}/tool/lib" ] || exit 127
        exec "{sys.executable}" "$@"
        """
    python = (
        write_files(tmp_path, {"tool/bin/python": script, "tool/lib/x": ""}) / "tool/bin/python"
    )
    python.chmod(0o755)
    given = {"PYTHON": str(python), "PATHS": "my $(agents)\n", "BASELINE": "", "SCENARIOS": ""}

    def step(which, status=0, **inputs):
        environment = os.environ | runner | given | inputs
        return run("bash", "-ec", which["run"], status=status, cwd=project, env=environment)

    step(install)
    assert step(check, STRICT="false").startswith("::warning ")
    step(check, 1, STRICT="true")
    step(check, 1, STRICT="true", PATHS="")
    step(check, 1, STRICT="True")
    assert "strict must be true or false" in step(check, 2, STRICT="ture")
    step(check, 2, SCENARIOS="yes")
    step(check, 2, SCENARIOS="true")  # there are none

    git(project, "update-ref", "refs/remotes/origin/trunk", commit(project))
    summary = tmp_path / "summary.md"
    given |= {"BASE": "trunk", "GITHUB_STEP_SUMMARY": str(summary)}
    assert step(compare) == ""
    write_files(project, {"my $(agents)/a.ias": CYCLE, "folder/b.ias": HEADER})
    assert step(compare, 1).startswith("::error file=my $(agents)/a.ias,")
    assert "No change" in summary.read_text() and "## Regressions" in summary.read_text()
    step(compare, 2, BASE="folder")
