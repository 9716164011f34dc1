"""The names of the runtimes. `simulation/engine/runtimes.py` says what each one does.

Flags, the schema, completion and the editors' forms offer these names. They stand apart so that
reading a scenario or starting the server loads no simulator.
"""

from enum import StrEnum, auto


class RuntimeName(StrEnum):
    """A value of the `runtime` key."""

    DOCUMENTED = auto()
    GUARDED = auto()
    AGENTSPEC = auto()


DEFAULT_RUNTIME = RuntimeName.DOCUMENTED
