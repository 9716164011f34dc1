"""Finds mistakes in programs, and their fixes. The entry point is `engine.diagnose`.

`strategy/`, `language/` and `agentspec/` hold one module for each rule or close family, with its
check, message, fixes and documentation. `registry` lists them.
"""
