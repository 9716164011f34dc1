"""Finds the mistakes of a scenario file that show without any other file."""

from dataclasses import replace

from intentlang_ls.common.config.origin import Mistakes, Origin
from intentlang_ls.ide.scenario_files.section import Section
from intentlang_ls.scenario.faults import FaultType
from intentlang_ls.scenario.files import CONTENTS, STORED_SCENARIO


def own_mistakes(section: Section) -> Mistakes:
    """Returns the mistakes in a section's keys and values. One may be listed more than once."""
    mistakes = Mistakes()
    with mistakes.collected():
        CONTENTS.read(section.top)
    for scenario in section.scenarios:
        mistakes += _scenario_mistakes(scenario)
    return mistakes


def _scenario_mistakes(scenario: Origin) -> Mistakes:
    """Keys are judged together only once each is valid, so a wrong fault is kept from the rest."""
    mistakes = Mistakes()
    with mistakes.collected():
        STORED_SCENARIO.read(scenario)
    if mistakes and isinstance(scenario.value, dict):
        with mistakes.collected():
            STORED_SCENARIO.read(replace(scenario, value=scenario.value | {"fault": []}))
    if isinstance(scenario.child("fault").value, dict):
        with mistakes.collected():
            FaultType().read(scenario.child("fault"))
    return mistakes
