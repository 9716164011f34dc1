"""What the changes of `tune` come to on AgentSpec's server."""

from collections.abc import Sequence

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import no_progress
from intentlang_ls.common.text import code, listed
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.judgement import judge
from intentlang_ls.tune.changes import ChangeSet, Knob

_IGNORED = {
    Knob.MAX_RETRIES: "max_retries",
    Knob.FALLBACK: "fallback",
    Knob.GATEWAY: "fallback",
    Knob.TIMEOUT: "timeout",
}
_NOT_HONOURED = (
    "AgentSpec ignores `on_error`, `max_retries`, `fallback` and `timeout`, and cannot run "
    "`models [...]`. Only another `model` changes a result there, which --vary can try"
)


def require_honoured(changes: ChangeSet, dry_runs: Sequence[DryRun]) -> None:
    """Raises `UserError` for changes that the runtime of all these scenarios passes over."""
    runtimes = {each.scenario.runtime for each in dry_runs}
    if runtimes == {RuntimeName.AGENTSPEC} and any(each.knob is not Knob.MODEL for each in changes):
        raise UserError(_NOT_HONOURED)


def on_agentspec(changes: ChangeSet, dry_runs: Sequence[DryRun]) -> AgentSpecReport | None:
    """Says what a passing program, planned with these changes, would do otherwise there."""
    if all(each.is_runtime_named for each in dry_runs):
        return None
    knobs = {each.knob for each in changes if each.value is not None}
    if Knob.MODELS in knobs:
        effect = "fails every call of the agent: it sends an empty model name for `models [...]`"
    elif knobs - {Knob.MODEL}:
        names = dict.fromkeys(name for knob, name in _IGNORED.items() if knob in knobs)
        effect = f"does not help: it ignores {listed(map(code, names or ['on_error']), 'and')}"
    else:
        return next(filter(None, map(_of_scenario, dry_runs)), None)
    return AgentSpecReport(message=f"On AgentSpec this change {effect}.", departures=[])


def _of_scenario(dry_run: DryRun) -> AgentSpecReport | None:
    scenario = dry_run.scenario
    if dry_run.contrast is None or not isinstance(scenario, StoredScenario):
        return None
    return dry_run.contrast.of_judgement(judge(dry_run.simulator, scenario.expect, no_progress))
