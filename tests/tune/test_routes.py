"""A gateway takes over the routes of the delegate that it replaces."""

from tests.support.rpc import Rpc
from tests.support.texts import HEADER, agent, retries
from tests.tune.texts import JSON, outage, scenario

ROUTER = agent("a", 'delegate to agent "c" when "x"', 'delegate to agent "d" when "y"')
PROGRAM = HEADER + ROUTER + retries("c", 1) + agent("d") + agent("b")
PROFILE = (
    '[model.gpt-4o]\r\nlatency = "1s"\r\nerrors = {}\r\n'
    "[agent.a]\r\nroutes = { c = 0.7, d = 0.3 }  # Measured.\r\n"
)
PINNED = 'route = { a = "c" }'
SCENARIOS = (
    scenario('served_by = "c"', PINNED, outage("agent:c", ", times = 1"), name="retries")
    + scenario("min_full_rate = 0.9", 'profile = "p.profile.toml"', "runs = 100", outage("agent:c"))
    + scenario('outcome = "failure"', outage("agent:a"), name="the router stays")
)
OTHER = 'source = "a.ias"\n' + scenario('served_by = "c"', PINNED)
FILES = {"a.ias": PROGRAM, "p.profile.toml": PROFILE, "a.sim.toml": SCENARIOS, "b.sim.toml": OTHER}


def test_apply_writes_the_routes_of_the_profile_and_of_every_scenario(cli, project):
    folder = project(FILES)
    assert list(cli("tune", "a.sim.toml", "--apply", *JSON).json["best"]["changes"]) == [
        "c.gateway"
    ]
    assert (folder / "p.profile.toml").read_bytes().decode() == PROFILE.replace(
        "c =", "c-gateway ="
    )
    assert (folder / "b.sim.toml").read_text() == OTHER.replace('a = "c"', 'a = "c-gateway"')
    assert (cli("check", "--strict").status, cli("test").status) == (0, 0)


def test_a_profile_that_another_program_needs_is_left_alone(cli, project):
    shared = scenario('outcome = "success"', 'profile = "p.profile.toml"')
    project(FILES | {"twin.ias": PROGRAM, "twin.sim.toml": shared})
    found = cli("tune", "a.sim.toml", *JSON, "--max-candidates", 16).json
    assert not found["best"] and any("twin.ias needs them" in each for each in found["left_out"])


def test_a_frozen_router_gets_no_gateway(cli, project):
    project(FILES)
    assert not cli("tune", "a.sim.toml", "--freeze", "a", "--freeze", "*.timeout", *JSON).json[
        "best"
    ]


def test_the_server_edits_the_unsaved_text_of_a_profile(project):
    folder = project(FILES)
    uris = {name: (folder / name).as_uri() for name in FILES}
    with Rpc() as rpc:
        rpc.initialize(folder)
        rpc.open(uris["p.profile.toml"], "# Unsaved.\r\n" + PROFILE)
        changes = rpc.command("tune", uri=uris["a.sim.toml"])["result"]["edit"]["changes"]
    (edit,) = changes[uris["p.profile.toml"]]
    assert set(changes) == set(uris.values())
    assert edit["range"]["start"]["line"] == 5 and "c-gateway = 0.7" in edit["newText"]
