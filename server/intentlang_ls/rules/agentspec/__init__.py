"""Rules about what AgentSpec's own server makes of a program."""
