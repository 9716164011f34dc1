"""Programs for the tests of the agentspec runtime."""

from tests.support.texts import HEADER, agent, falls_back, skill

CLAUDE = "claude-haiku-4-5"
SOUND = HEADER + falls_back("a", "b") + agent("b", model="gpt-4o-mini")
OUTAGE = """[[scenario]]
name = "outage"
agent = "a"
fault = [{ on = "agent:a", error = "unavailable" }]
expect = { outcome = "success" }
"""
LINE = "On AgentSpec this request fails after one call: it ignores `fallback`."


def web_skill(name):
    return skill(name).replace('command { binary "b"', 'http { method "GET" url "https://x.test"')
