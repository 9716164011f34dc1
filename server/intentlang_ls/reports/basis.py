"""The line that goes with every report of a dry run."""

BASIS = (
    "This models IntentLang's manual, which AgentSpec's runtime does not follow yet. "
    "`intentlang drill` tests yours."
)

AGENTSPEC_TODAY = (
    "AgentSpec's runtime is neither: at commit 2af96ec it makes one call, and acts on no "
    "`on_error`, `fallback` or `timeout`."
)
