import pytest

from tests.fuzz.targets import TARGETS, run


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.slow
def test_a_few_seeded_cases(name):
    run(name, 1, 20)
