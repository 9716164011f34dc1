"""Files and folders that are reached through symbolic links."""

from pathlib import Path

import pytest

from tests.support.texts import HEADER, agent

PACKAGE = HEADER.partition("\n")[0] + "\n"
UNTIDY = HEADER + agent("a", 'on_error "retry"')


def link(folder, links):
    for name, target in links.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # Windows follows a relative link only if it has the system's own separator.
        (folder / name).symlink_to(Path(target))


@pytest.mark.parametrize("command", [["check", "--unsafe-fixes"], ["format"]])
@pytest.mark.parametrize("name", ["app/lib", "app/a.ias"])
def test_an_excluded_file_is_checked_through_a_link_and_not_rewritten(cli, project, command, name):
    folder = project({"vendor/a.ias": UNTIDY, "intentlang.toml": 'exclude = ["vendor"]'})
    link(folder, {name: "../vendor/a.ias" if name.endswith(".ias") else "../vendor"})
    assert cli(*command).status == cli(*command, name, "--force-exclude").status == 0
    assert (folder / "vendor/a.ias").read_text() == UNTIDY
    assert cli("check", "--strict").status == 1
    cli(*command, name)
    assert (folder / "vendor/a.ias").read_text() != UNTIDY


@pytest.mark.parametrize("command", [["check", "--unsafe-fixes"], ["format"]])
def test_standard_input_named_as_such_a_link_comes_back_unchanged(cli, project, command):
    folder = project({"vendor/a.ias": UNTIDY, "intentlang.toml": 'exclude = ["vendor"]'})
    link(folder, {"a.ias": "vendor/a.ias"})
    flags = "--stdin-filename", "a.ias"
    assert cli(*command, *flags, "--force-exclude", stdin=UNTIDY.encode()).out == UNTIDY
    assert cli(*command, *flags, stdin=UNTIDY.encode()).out not in (UNTIDY, "")


def found(cli, *arguments):
    findings = cli("check", "--output-format", "json", *arguments).json
    return [(each["path"], each["code"]) for each in findings]


@pytest.mark.parametrize("flags", [[], ["--fix"], ["dev", "prod"]])
def test_a_root_is_checked_beside_each_link_to_it(cli, project, flags):
    main = PACKAGE + 'import "./spare"\n' + agent("a", 'delegate to agent "b" when "x"')
    spares = {f"{name}/spare.ias": HEADER + agent("b") for name in ("base", "dev", "prod")}
    folder = project({"base/main.ias": main} | spares)
    link(folder, dict.fromkeys(["dev/main.ias", "prod/main.ias"], "../base/main.ias"))
    assert found(cli, *flags) == []
    project({"dev/spare.ias": HEADER + agent("renamed")})
    assert found(cli, *flags) == [("dev/main.ias", "unknown-reference")]


@pytest.mark.parametrize(
    "links", [{"app/a.ias": "../lib/deep/a.ias"}, {"app": "lib/deep"}], ids=["file", "folder"]
)
def test_the_imports_of_an_imported_link_are_looked_for_beside_it(cli, project, links):
    folder = project(
        {
            "main.ias": HEADER + 'import "./app/a"\n' + agent("a"),
            "lib/deep/a.ias": 'package "p"\nimport "../b"\n',
            "lib/b.ias": PACKAGE,
        }
    )
    link(folder, links)
    assert found(cli) == [("app/a.ias", "unresolved-import")]
    project({"b.ias": PACKAGE})
    assert found(cli) == []


@pytest.mark.parametrize("other_roots", [0, 2])
@pytest.mark.parametrize(
    ("second", "codes"),
    [
        ("./alias", ["conflicting-attributes"]),
        ("./linked/targets", ["conflicting-attributes"]),
        ("./lib/../lib/targets.ias", []),
    ],
)
def test_a_default_counts_twice_under_two_names(cli, project, second, codes, other_roots):
    head = HEADER + 'import "./lib/targets"\n'
    # These make the file large enough to be a library where several programs import it.
    unused = "".join(f'secret "s{number}" {{ env(S) }}\n' for number in range(9))
    default = 'deploy "d" target "process" { default true }\n'
    folder = project(
        {
            "main.ias": head + f'import "{second}"\n' + agent("a"),
            "lib/targets.ias": PACKAGE + unused + default,
        }
        | {f"other{number}.ias": head + agent("a") for number in range(other_roots)}
    )
    link(folder, {"alias.ias": "lib/targets.ias", "linked": "lib"})
    assert [code for _, code in found(cli, "--select", "conflicting-attributes")] == codes
