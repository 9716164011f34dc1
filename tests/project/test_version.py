"""The package, the extension and the changelog name one version."""

import json
import re

import pytest

from intentlang_ls import __version__
from tests.support.texts import ROOT


@pytest.mark.parametrize("name", ["package.json", "package-lock.json"])
def test_the_extension_has_the_packages_version(name):
    manifest = json.loads((ROOT / "vscode-client" / name).read_text(encoding="utf-8"))
    assert manifest["version"] == __version__


def test_the_changelog_begins_with_the_version_that_is_printed(cli):
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    newest = re.findall(r"(?m)^## (.*)", changelog)[0]
    assert cli("--version").out.split()[-1] == newest
