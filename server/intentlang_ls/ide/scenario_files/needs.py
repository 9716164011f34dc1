"""What a scenario needs of other files. Many scenarios need the same, which is looked up once."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from intentlang_ls.common.config.origin import Origin
from intentlang_ls.ide.scenario_files.section import text_of
from intentlang_ls.scenario.files import STORED_SCENARIO
from intentlang_ls.scenario.scenario import Subject


class NeedKind(Enum):
    """What is needed."""

    # The program has something of this kind and name.
    NAME = auto()
    # This router hands over to this delegate.
    ROUTE = auto()
    # The profile can be read, and fits the program.
    PROFILE = auto()
    # The profile has a price for all that is called under this runtime.
    PRICES = auto()


class Need(NamedTuple):
    """One thing that must hold, with all of the scenario that bears on it."""

    kind: NeedKind
    subject: Subject | None
    environment: str
    # The words that the kind speaks of.
    words: tuple[str, ...] = ()
    # The scenario's own `profile`, or None where it takes that of the file.
    profile: str | None = None


def subject_of(scenario: Origin) -> Subject | None:
    names = ((kind, text_of(scenario.child(kind))) for kind in ("pipeline", "agent"))
    return next((Subject(kind, name) for kind, name in names if name), None)


def routes_of(scenario: Origin) -> dict[str, str]:
    written = ((router, text_of(each)) for router, each in scenario.child("route").entries())
    return {router: delegate for router, delegate in written if delegate}


def profile_need(scenario: Origin) -> Need:
    environment = text_of(scenario.child("environment")) or ""
    profile = text_of(scenario.child("profile"))
    return Need(NeedKind.PROFILE, subject_of(scenario), environment, profile=profile)


def price_need(scenario: Origin) -> Need | None:
    if not scenario.child("expect").has("max_mean_cost"):
        return None
    runtime = text_of(scenario.child("runtime")) or ""
    return profile_need(scenario)._replace(kind=NeedKind.PRICES, words=(runtime,))


def needs_of(scenario: Origin) -> Iterator[Need]:
    yield (of_profile := profile_need(scenario))
    subject, environment = of_profile.subject, of_profile.environment
    for mention in STORED_SCENARIO.mentions(scenario):
        yield Need(NeedKind.NAME, subject, environment, (mention.kind, mention.name))
    for route in routes_of(scenario).items():
        yield Need(NeedKind.ROUTE, subject, environment, route)
    if of_prices := price_need(scenario):
        yield of_prices
