"""Which files a search finds, with git itself as the judge."""

import os
import subprocess
from random import Random

import pytest

from intentlang_ls.workspace.discovery import Discovery
from intentlang_ls.workspace.settings import SettingsFinder
from tests.support.platforms import IS_WINDOWS, not_on_windows
from tests.support.texts import HEADER, agent, falls_back, write_files

FOLDERS = ["", "gen/", "gen/a/", "gen/a/gen/", "a/", "a/b/", "A b/", "x.ias/", "é/"]
NAMES = ["a", "keep", "B1", "é", "#c", "!d", "[e]", "-", *([] if IS_WINDOWS else ["*"])]
TREE = {f"{folder}{name}.ias": "" for folder in FOLDERS for name in NAMES}
PIECES = r"""* * ** ** *** gen gen a a b ? ?? *.ias *.ias keep.ias a.ias x.ias é é.ias ?.ias ??.ias
    g*n *e*p* [ab] [!a]* [^a-k]* [a-]* []e[]* [z-a]* [[:upper:]]* [[:nope:]]* [a \#c.ias #c.ias
    \!d.ias \[e\].ias \*.ias A\ b k**s [\]-a]* GEN . a\ [a/]""".split()  # noqa: SIM905
UNTIDY = HEADER + 'agent "a" {model "m"}\n'


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *identity, "-c", "protocol.file.allow=always", *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def repository(folder, files, *options):
    git(write_files(folder, files), "init", *options)
    # On macOS and Windows git would turn this on, while `exclude` always minds case.
    git(folder, "config", "core.ignoreCase", "false")
    return folder


def listed(folder):
    names = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {name for name in names.split("\0") if name.endswith(".ias")}


def found(top):
    return {path.relative_to(top).as_posix() for path in Discovery(SettingsFinder()).files(top)}


def patterns(random):
    def line():
        names = "/".join(random.choices(PIECES, k=random.choice([1, 1, 1, 2, 2, 3])))
        start = random.choice(["", "", "", "/", "!", "!", "!/"])
        return start + names + random.choice(["", "", "", "", "/", "/", " "])

    return [line() for _ in range(random.randint(1, 6))]


@pytest.mark.slow
def test_seeded_gitignores_mean_what_git_says(tmp_path, home):
    repository(tmp_path, TREE)
    git(tmp_path, "add", "gen/a/keep.ias", "a/a.ias", "é/é.ias")
    places = [".gitignore", "gen/.gitignore", "gen/a/.gitignore", ".git/info/exclude"]
    for seed in range(250):
        random = Random(seed)
        texts = {name: random.choice(["\n", "\r\n"]).join(patterns(random)) for name in places}
        write_files(tmp_path, texts)
        write_files(home, {".config/git/ignore": "\n".join(patterns(random))})
        assert found(tmp_path) == listed(tmp_path), (seed, texts)


@pytest.mark.slow
def test_seeded_excludes_mean_what_git_says(tmp_path):
    judged, searched = repository(tmp_path / "git", TREE), write_files(tmp_path / "plain", TREE)
    for seed in range(150):
        lines = [line for line in patterns(Random(seed)) if not line.endswith("\\")]
        write_files(judged, {".gitignore": "\n".join(lines)})
        quoted = ", ".join(f"'{line}'" for line in lines)
        write_files(searched, {"intentlang.toml": f"exclude = [{quoted}]"})
        settings = SettingsFinder()
        kept = {name for name in TREE if not settings.is_excluded(searched / name)}
        assert found(searched) == kept == listed(judged), lines


@pytest.mark.parametrize(
    "text", ["*\n!*/\n!*.ias", "gen/**\n!gen/keep.ias", "gen/*\n!gen/a", "\ufeffa.ias\r\n"]
)
@pytest.mark.parametrize("top", ["", "gen"])
def test_files_that_are_taken_back(tmp_path, text, top):
    repository(tmp_path, TREE | {".gitignore": text})
    assert found(tmp_path / top) == listed(tmp_path / top) != set()


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
@pytest.mark.parametrize("layout", ["--index-version=3", "--index-version=4", "--split-index"])
def test_tracked_files_are_found_without_git(tmp_path, monkeypatch, hashes, layout):
    long = {f"gen/{'long' * 50}/a.ias": "", ".gitignore": "*"}
    repository(tmp_path, TREE | long, f"--object-format={hashes}")
    git(tmp_path, "add", "-f", "gen")
    git(tmp_path, "update-index", layout)
    git(tmp_path, "add", "-f", "--intent-to-add", "keep.ias")
    expected = listed(tmp_path)
    monkeypatch.setenv("PATH", "")
    assert found(tmp_path) == expected > {"keep.ias"}


def test_a_damaged_index_is_named(cli, project):
    project({".git/index": "DIRC", ".gitignore": "a.ias", "a.ias": HEADER, "b.ias": HEADER})
    status, _, err = cli("check")
    assert status == 2 and ".git/index: not a git index" in err


def test_the_configuration_counts_and_runs_nothing(tmp_path, home):
    repository(tmp_path, TREE | {".gitignore": "GEN/"})
    write_files(home, {".gitconfig": '[Core]\n\texcludesFile = "~/mine" # own', "mine": "keep.*"})
    git(tmp_path, "config", "core.ignoreCase", "true")
    expected = listed(tmp_path)
    git(tmp_path, "config", "core.fsmonitor", f"touch {home}/ran")
    assert found(tmp_path) == expected
    assert not expected & {"gen/a.ias", "keep.ias"} and not (home / "ran").exists()


def test_each_repository_has_its_own_rules(tmp_path):
    files = {"a.ias": "", "b.ias": "", ".gitignore": "b.ias"}
    library = repository(tmp_path / "library", files)
    outer = repository(tmp_path / "outer", {".gitignore": "a.ias\nvendor/", "b.ias": ""})
    git(library, "add", "-f", ".")
    git(library, "commit", "-m", "All")
    git(outer, "submodule", "add", "-f", library, "vendor/module")
    git(library, "worktree", "add", outer / "tree")
    write_files(library, {".git/info/exclude": "c.ias"})
    write_files(outer, {"tree/c.ias": "", "vendor/d.ias": ""})
    repository(outer / "nested", files)
    inner = {
        f"{sub}/{n}" for sub in ("vendor/module", "tree", "nested") for n in listed(outer / sub)
    }
    assert found(outer) == listed(outer) | inner and len(inner) == 5


def test_a_gitignore_holds_without_a_repository(tmp_path):
    assert found(write_files(tmp_path, {".gitignore": "b*", "a.ias": "", "b.ias": ""})) == {"a.ias"}


def test_many_stars_do_not_hang(tmp_path):
    name = "a/" * 40 + "a" * 200 + ".ias"
    write_files(tmp_path, {".gitignore": "*a" * 40 + "b\n" + "**/a/" * 20 + "b", name: ""})
    assert found(tmp_path) == {name}


@pytest.mark.parametrize("pattern", ["gen", "gen/", "gen/**"])
@pytest.mark.parametrize("file", [".gitignore", "intentlang.toml"])
def test_a_named_folder_is_searched(project, pattern, file):
    text = pattern if file == ".gitignore" else f'exclude = ["{pattern}"]'
    assert found(project({file: text, "gen/a/a.ias": ""}) / "gen") == {"a/a.ias"}


@pytest.mark.parametrize("named", [".", "vendor", "vendor/lib", "vendor/lib/a.ias"])
@pytest.mark.parametrize("pattern", ["vendor", "vendor/**"])
def test_an_outer_exclude_holds_under_nested_settings(cli, project, named, pattern):
    settings = {"intentlang.toml": f'exclude = ["{pattern}"]'}
    nested = {"vendor/lib/intentlang.toml": 'exclude = ["!a.ias"]', "vendor/lib/a.ias": UNTIDY}
    folder = project(settings | nested | {"own.ias": HEADER})
    assert cli("format", "--force-exclude", named).status == 0
    assert (folder / "vendor/lib/a.ias").read_text() == UNTIDY


@pytest.mark.parametrize("marker", [".git/HEAD", "intentlang.toml"])
@pytest.mark.slow
def test_nested_settings_hide_no_importer(cli, tmp_path, marker):
    main = HEADER + 'import "../shared/team"\n' + agent("b", model="claude")
    shared = {"shared/intentlang.toml": "", "shared/team.ias": HEADER + falls_back("a", "b")}
    write_files(tmp_path, shared | {marker: "", "app/main.ias": main})
    assert cli("check", tmp_path / "shared/team.ias").status == 0
    assert SettingsFinder().project_root(tmp_path / "shared") == tmp_path / "shared"


@pytest.mark.parametrize("command", [["check"], ["format", "--check"]])
def test_finding_no_file_is_no_clean_check(cli, project, command):
    project({".gitignore": "*", "a.ias": HEADER})
    status, _, err = cli(*command)
    assert status == 0 and err.startswith("warning: found no .ias file") and "Checked" not in err


def test_patterns_that_no_shell_expanded(cli, project):
    project(dict.fromkeys(["a.ias", "b/b.ias", "b/c/c.ias"], HEADER))
    assert "Checked 1 file" in cli("check", "*.ias").err
    assert "Checked 2 files" in cli("check", "b/**/*.ias").err
    status, _, err = cli("check", "a.ias", "c/*.ias")
    assert status == 2 and "c/*.ias: the pattern matches no file" in err


@not_on_windows("a name holds no `?` there")
def test_a_file_whose_name_looks_like_a_pattern_is_meant_alone(cli, project):
    project(dict.fromkeys(["b.ias", "?.ias"], HEADER))
    assert "Checked 1 file" in cli("check", "?.ias").err
