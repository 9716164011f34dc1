import subprocess
from random import Random

import pytest

from intentlang_ls.common.line_diff import unified_diff


def random_lines(random, count):
    return [f"{random.choice(['}', '', random.randrange(10**4)])}\n" for _ in range(count)]


@pytest.mark.parametrize("seed", range(30))
def test_git_applies_the_diff(seed, tmp_path):
    random = Random(seed)
    before = random_lines(random, random.choice([0, 3, 40, 1500]))
    after = [*before, "last\n"] if seed % 2 else ["first\n", *before]
    for _ in range(random.randrange(8)):
        start = random.randrange(len(before) + 1)
        end = start + random.choice([0, 1, 5, 500])
        after[start:end] = [*random_lines(random, random.choice([0, 2, 500])), "new\n"]
    (path := tmp_path / "a.ias").write_bytes("".join(before).encode())
    patch = "".join(unified_diff(before, after, path.name))
    subprocess.run(["git", "apply", "-p0"], input=patch.encode(), cwd=tmp_path, check=True)
    assert path.read_text() == "".join(after)


def test_only_the_changed_line_is_shown_among_many_alike():
    before = [line for n in range(500) for line in (f"agent {n}\n", "same\n", "}\n")]
    after = [*before[:700], "other\n", *before[701:]]
    changes = [line for line in unified_diff(before, after, "a") if line[0] in "+-"]
    assert changes == ["--- a\n", "+++ a\n", "-same\n", "+other\n"]
