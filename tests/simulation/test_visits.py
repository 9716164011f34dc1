"""The graph of a program, and what a run's report says of its nodes and edges."""

from dataclasses import replace
from random import Random

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.reports.graph import graph_of
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.mermaid import EdgeChange, flowchart
from tests.simulation.test_engine import STEPS, run
from tests.support.programs import dry_run, random_program, random_scenario
from tests.support.texts import HEADER, agent, falls_back, retries


def graph(text, **values):
    return graph_of(dry_run(HEADER + text, **values).plan, Linker(None))


def fates(trace):
    return {each.node: (each.error or each.fate, each.attempts) for each in trace.visits}


def arrows(edges):
    return {f"{each.start} {each.via} {each.end}" for each in edges}


def test_steps_follow_those_that_they_depend_on():
    drawn = graph(falls_back("a", "b") + agent("b") + STEPS, pipeline="p")
    assert arrows(drawn.edges) == {
        "pipeline:p step step:p/x",
        "pipeline:p step step:p/y",
        "step:p/x then step:p/z",
        "step:p/x fallback agent:b",
    }
    assert [each.agent for each in drawn.nodes] == [None, "a", "b", "b", None]


def test_only_the_culprit_of_a_pipeline_fails():
    trace = run(agent("a") + agent("b") + STEPS, "agent:a=auth", "agent:b,delay=5s", pipeline="p")
    assert fates(trace) == {
        "step:p/x": ("auth", 1),
        "step:p/y": ("cancelled", 1),
        "step:p/z": ("skipped", 0),
    }
    assert {each.via for each in trace.edges_taken} == {"step"}
    assert {each.step for each in trace.events if each.tone == "bad"} == {"x"}


def test_a_step_that_waits_to_retry_is_cancelled():
    faults = "agent:a=auth,delay=50ms", "agent:b=network"
    trace = run(agent("a") + retries("b", 3) + STEPS, *faults, pipeline="p")
    assert fates(trace)["step:p/y"] == ("cancelled", 1)


def test_an_agent_that_falls_back_has_failed_and_its_stop_gap_is_degraded():
    text = falls_back("a", "b") + agent("b", 'on input { respond "Sorry" }')
    trace = run(text, "agent:a=auth")
    assert fates(trace) == {"agent:a": ("auth", 1), "agent:b": ("degraded", 1)}
    assert arrows(trace.edges_taken) == {"agent:a fallback agent:b"}


def test_the_answer_after_thousands_of_events_counts():
    trace = run(falls_back("a", "b") + retries("b", 600), "agent:a=auth", "agent:b=auth,times=600")
    assert len(trace.events) > 2000 and fates(trace)["agent:b"] == ("answered", 601)


@pytest.mark.parametrize(("times", "futile"), [(1, 0), (3, 0), (4, 3)])
def test_only_a_retry_that_never_helps_is_futile(times, futile):
    trace = run(retries("a", 3), f"agent:a=auth,times={times}")
    reasons = [each.reason for each in trace.events if each.kind == "retry"]
    assert sum("futile" in each for each in reasons) == futile
    assert all("futile" in each or "seldom passes" in each for each in reasons)


@pytest.mark.parametrize("seed", range(40))
def test_a_run_stays_on_its_graph(seed):
    random = Random(seed)
    text, names, models = random_program(random, cycles=seed % 2)
    prepared = dry_run(text, **random_scenario(random, names, models))
    drawn, trace = graph_of(prepared.plan, Linker(None)), prepared.trace(no_progress)
    assert set(fates(trace)) <= {each.id for each in drawn.nodes}
    assert set(trace.edges_taken) <= set(drawn.edges)
    assert sum(each.attempts for each in trace.visits) == trace.attempts


def test_one_flowchart_shows_added_and_removed_edges():
    drawn = graph(falls_back("a", "b") + falls_back("b", "c") + agent("c"), agent="a")
    removed, kept = drawn.edges
    added = replace(removed, end=kept.end)
    changes = {removed: EdgeChange.REMOVED, added: EdgeChange.ADDED}
    assert flowchart(replace(drawn, edges=[removed, kept, added]), changes).split("\n  ")[4:] == [
        "n0 -. removed fallback .-x n1",
        "n1 -. fallback .-> n2",
        "n0 == added fallback ==> n2",
        "linkStyle 2 stroke:#2da44e,stroke-width:2px",
        "linkStyle 0 stroke:#cf222e,stroke-width:2px",
    ]
