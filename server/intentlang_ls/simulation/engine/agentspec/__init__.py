"""The agentspec runtime: what AgentSpec's own server does, at commit 2af96ec."""
