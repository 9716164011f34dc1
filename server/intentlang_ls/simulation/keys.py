"""The plain keys of a scenario, which are also the flags of `simulate`: each one's type and use."""

SCENARIO_KEYS = {
    "agent": ("NAME", "the agent to send the request to"),
    "pipeline": ("NAME", "the pipeline to run"),
    "runtime": ("NAME", "documented (the default) or guarded"),
    "environment": ("NAME", "the environment whose overrides apply"),
    "input": ("TEXT", "the request, for the conditions of `on input`"),
    "seed": ("N", "the seed for rates and jitter (0)"),
    "runs": ("N", "repeat the scenario independently (1)"),
    "requests": ("N", "requests sent one after another (1)"),
    "abort_at": ("TIME", "when the user interrupts"),
    "model_latency": ("TIME", "how long a model call takes (1s)"),
    "tool_latency": ("TIME", "how long a skill call takes (200ms)"),
    "backoff": ("TIME", "the wait before the first retry (1s)"),
    "backoff_factor": ("X", "how much each wait grows (2)"),
    "backoff_max": ("TIME", "the longest wait (30s)"),
    "jitter": ("X", "how much waits vary, from 0 to 1 (0)"),
}
