"""Writes a gateway: an agent that delegates to one that retries, and falls back when that fails.

One agent cannot retry and then fall back, so it takes this second one to get both.
"""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import (
    is_relied_on,
    leads_to,
    new_agent,
    remove_attribute,
    set_attribute,
)
from intentlang_ls.rules.backups import backup_caveat
from intentlang_ls.rules.edits import (
    add_declaration,
    indent_of,
    insert_after,
    rewrite_name,
    unused_name,
)
from intentlang_ls.rules.repeats import Repeats, repeats_of
from intentlang_ls.rules.rule import Edit, Fix
from intentlang_ls.syntax.tree import string_literal


def gateway_name(program: Program, agent: str) -> str:
    return unused_name(program, "agent", f"{agent}-gateway")


def gateway_fixes(program: Program, agent: Agent, backup: str) -> Iterator[Fix]:
    """Yields the fix that adds a gateway, if the agent has retries and no cycle would result.

    A backup that the agent does not name itself is our pick, and so must be able to do its job.
    """
    if agent.environment or agent.damaged or agent.max_retries.value <= 0:
        return
    overlaid = _with_other_backups(program, agent)
    for target in backup, *(each.fallback.value for each in overlaid):
        if not program.declares("agent", target) or leads_to(program, target, agent.name):
            return
    name = gateway_name(program, agent.name)
    text = new_agent(
        program,
        name,
        agent.declaration,
        'on_error "fallback"',
        f"fallback {string_literal(backup)}",
        "on input {",
        f"  delegate to {string_literal(agent.name)}",
        "}",
    )
    if text is None:
        return
    edits = [add_declaration(agent.declaration, text), *_redirect_callers(program, agent, name)]
    if agent.on_error.value != "retry":
        edits.append(set_attribute(program, agent, "on_error", "retry"))
    if not is_relied_on(program, agent):
        edits += remove_attribute(program, agent, "fallback")
    for each in overlaid:
        edits += _move_override(program, each, name)
    fix = Fix(f"Retry, then fall back to {quoted(backup)}: add the gateway {quoted(name)}", edits)
    is_our_pick = backup != agent.fallback.value
    yield fix.with_caveat(backup_caveat(program, agent, backup) if is_our_pick else "")


def gateway_repeats(program: Program, agent: Agent, backup: str) -> Repeats:
    """Returns what a gateway risks, by the retries or the fallback that it brings into effect."""
    backups = [backup, *(each.fallback.value for each in _with_other_backups(program, agent))]
    if agent.falls_back_to == backup:
        backups.remove(backup)
    return repeats_of(program, agent, runs_again=not agent.retries, backups=backups)


def harmless_gateway_fixes(program: Program, agent: Agent, backup: str) -> Iterator[Fix]:
    """Yields the fix that adds a gateway, as far as the skills that it can repeat allow."""
    return gateway_repeats(program, agent, backup).allowed(gateway_fixes(program, agent, backup))


def _with_other_backups(program: Program, agent: Agent) -> list[Agent]:
    """Returns the agent as it is in each environment that changes its backup, not its strategy."""
    overlaid = (program.agent_of(agent.declaration, e) for e in program.environments_of(agent.name))
    return [
        each
        for each in overlaid
        if each.fallback.owner is each.environment
        and (each.on_error.owner is not each.environment or each.on_error.value == "retry")
    ]


def _move_override(program: Program, overlaid: Agent, gateway: str) -> list[Edit]:
    """Moves an environment's `fallback` override from the agent to its gateway."""
    environment, override = overlaid.fallback.owner, overlaid.fallback.node
    block = next(each for each in environment.node.all("overlay") if override in each.children)
    overrides = program.overlays(environment)[overlaid.name]
    if (
        len(block.children) == 1
        and sum(each.tokens[0].text == "fallback" for each in overrides) == 1
    ):
        return [rewrite_name(environment.span(block.values[1]), block, gateway)]
    span = environment.span(block)
    lines = f"agent {string_literal(gateway)} {{", f"  {overlaid.fallback.span.text}", "}"
    separator = f"\n{indent_of(span)}" if "\n" in span.text else " "
    moved = insert_after(span, separator.join(lines))
    return [moved, *remove_attribute(program, overlaid, "fallback")]


def _redirect_callers(program: Program, agent: Agent, gateway: str) -> Iterator[Edit]:
    """Sends the agent's callers through the gateway, and lets its users call the gateway too."""
    for kind in "agent", "pipeline", "user":
        for caller in program.referrers("agent", agent.name, by=kind):
            # A file that only borrows the name from its importer may mean another agent elsewhere.
            if caller is agent.declaration or not program.reaches(
                caller.file, agent.declaration.file
            ):
                continue
            for reference in caller.references:
                if (reference.kind, reference.name) != ("agent", agent.name):
                    continue
                span = caller.span(reference)
                if kind != "user":
                    yield rewrite_name(span, reference.node, gateway)
                else:
                    both = f"{span.text}, {string_literal(gateway)}"
                    yield Edit(span, both if reference.node.tokens[-1].kind == "]" else f"[{both}]")
