"""Chooses what the stand-in's model says: text, JSON of the requested shape, or a tool call."""

import json
import re
from collections.abc import Iterable, Sequence

from intentlang_ls.drill.apis.dialect import Answer, ChatRequest, Tool
from intentlang_ls.drill.schema_instances import instance_of
from intentlang_ls.simulation.plan import AgentPlan

USUAL_TEXT = "ok"
# Pydantic AI and LiteLLM take a structured answer through a tool of such a name.
_OUTPUT_TOOL = re.compile(r"final_result(_\w+)?|json_tool_call")


def answer_to(
    request: ChatRequest, route: str | None, callers: Sequence[AgentPlan], skills: Iterable[str]
) -> Answer:
    """Returns an answer that the runtime can use, and that runs none of the program's `skills`.

    `route` is the agent that a router should choose. Raises `NoInstance` for too hard a schema.
    """
    text = route or USUAL_TEXT
    if tool := _tool_to_call(request, route, callers, set(map(_letters, skills))):
        return Answer(json.dumps(instance_of(tool.schema, text)), tool.name)
    if request.schema is not None:
        return Answer(json.dumps(instance_of(request.schema, text)))
    return Answer(text)


def cut_short(answer: Answer) -> Answer:
    """Returns an answer as it is when the tokens run out, which leaves JSON unfinished."""
    is_json = answer.text.startswith(("{", "["))
    return Answer(answer.text[:-1] if is_json else answer.text, is_cut=True)


def _tool_to_call(
    request: ChatRequest, route: str | None, callers: Sequence[AgentPlan], skills: set[str]
) -> Tool | None:
    tools = [each for each in request.tools if _letters(each.name) not in skills]
    if route:
        hand_overs = {_letters(f"{verb} {route}") for verb in ("transfer to", "delegate to", "")}
        if tool := next((each for each in tools if _letters(each.name) in hand_overs), None):
            return tool
    if tool := next((each for each in tools if _OUTPUT_TOOL.fullmatch(each.name)), None):
        return tool
    if not request.must_call_tool or len(tools) != 1:
        return None
    # Instructor and LangChain name an output tool after the user's class. But while one of the
    # caller's skills is missing from the tools, this one may be that skill under another name.
    offered = {_letters(each.name) for each in request.tools}
    own = {_letters(skill.value) for each in callers for skill in each.skills}
    return tools[0] if own <= offered else None


def _letters(name: str) -> str:
    """Returns what `web-search`, `web_search` and `WebSearch` have in common."""
    return "".join(filter(str.isalnum, name.casefold()))
