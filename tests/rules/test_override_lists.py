import pytest

from intentlang_ls.commands.fix import fix_until_settled
from tests.support.texts import HEADER, agent, findings, load


def in_environment(override):
    return HEADER + agent("a") + f'environment "e" {{\n  agent "a" {{\n    {override}\n  }}\n}}\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "override",
    [
        'models ["claude-x", "gpt-4o"]',
        'model ["claude-x"]',
        'models [\n      "claude-x",\n      "gpt-4o"\n    ]',
    ],
)
def test_a_list_of_models_is_one_explained_error_with_a_fix(override, line_end):
    sources, files = load({"main.ias": in_environment(override).replace("\n", line_end)})
    (found,) = findings(sources, files)
    assert "An environment cannot set `model" in found[3] and 'Write `model "NAME"`' in found[3]
    fix_until_settled(sources, list(files.values()), unsafe=True)
    fixed = in_environment('model "claude-x"').replace("\n", line_end)
    assert files["main.ias"].document.text == fixed


@pytest.mark.parametrize("override", ['skills ["x"]', "skills []", 'skills ["x"'])
def test_any_other_list_is_explained_too(override):
    assert "cannot set `skills` to a list" in findings(*load(in_environment(override)))[0][3]


def test_a_list_elsewhere_is_not_blamed_on_an_environment():
    (found,) = findings(*load(HEADER + agent("a", 'timeout ["1s"]')))
    assert "environment" not in found[3]
