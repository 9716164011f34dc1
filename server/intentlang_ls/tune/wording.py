"""The sentences that sum a search up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.text import code, counted, listed, quoted, shorten
from intentlang_ls.model.idempotence import SAFE_MARK
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.numbers import percent
from intentlang_ls.tune.candidates import Candidate, Criterion, SearchResult
from intentlang_ls.tune.changes import AttributeChange, Knob
from intentlang_ls.tune.conflicts import conflicts
from intentlang_ls.tune.scores import Score

_MOST_NAMED = 3
_MOST_REASONS = 5


def spelt_value(change: AttributeChange) -> str | int | list[str] | None:
    if isinstance(change.value, int) and change.knob is Knob.TIMEOUT:
        return spell_duration(change.value)
    return list(change.value) if isinstance(change.value, tuple) else change.value


def summary(candidate: Candidate) -> str:
    def spelt(change: AttributeChange) -> str:
        name, value = f"{shorten(change.agent)}.{change.knob}", spelt_value(change)
        if change.knob is Knob.GATEWAY:
            return f"a gateway from {shorten(change.agent)} to {shorten(str(value))}"
        if isinstance(value, list):
            return f"{name}=[{', '.join(map(shorten, value))}]"
        return f"no {name}" if value is None else f"{name}={shorten(str(value))}"

    return ", ".join(map(spelt, sorted(candidate.changes, key=lambda each: each.agent))) or "today"


@dataclass
class Wording:
    """Words a result. `names` are those of the scenarios, and one that is not saved is alone."""

    result: SearchResult
    names: Sequence[str]
    # The keys that an unsaved scenario expects. There are none where a file is tuned.
    objective: Sequence[str]

    def verdict(self) -> str:
        result = self.result
        tried = counted(len(result.candidates), "candidate")
        if best := result.best:
            opening = f"The best of {tried} tried: {summary(best)}."
            return " ".join([opening, *self._evidence(best), *self._caveats(best)])
        if result.current.passes:
            what = "every scenario passes"
            if self.objective:
                what = f"this scenario meets its objective ({', '.join(map(code, self.objective))})"
            if result.criterion is not Criterion.CHANGES:
                what += f", and none of {tried} tried passes with a lower {result.criterion}"
            return " ".join([f"Nothing needs to change: {what}.", *self._evidence(result.current)])
        if not result.candidates:
            opening = "No change may be tried." if result.left_out else "Nothing was tried."
            return f"{opening} Today's program {self._shortfall(result.current)}."
        nearest = min([result.current, result.ranked[0]], key=lambda each: each.distance)
        return (
            f"None of {tried} tried passes. "
            f"The nearest, {summary(nearest)}, {self._shortfall(nearest)}."
        )

    def conflicts(self) -> list[str]:
        found = () if self.result.is_solved else islice(conflicts(self.result), _MOST_NAMED)
        return [
            f"{demand.words(self.names)} conflicts with "
            f"{listed([each.words(self.names) for each in given_up[:_MOST_NAMED]], 'and')}: "
            f"{summary(candidate)} {self._shortfall(candidate)}."
            for demand, candidate, given_up in found
        ]

    def notes(self) -> Iterator[str]:
        result = self.result
        # A mark that would allow more changes is the reason that the user can most easily lift.
        reasons = sorted(result.left_out.most_common(), key=lambda each: SAFE_MARK not in each[0])
        for reason, count in reasons[:_MOST_REASONS]:
            yield f"Left out {counted(count, 'candidate')}: {reason.removesuffix('.')}."
        if rest := sum(count for _, count in reasons[_MOST_REASONS:]):
            where = "" if self.objective else ", which the JSON lists"
            yield f"Left out {rest:,} more for other reasons{where}."
        if passed_over := sum(each.is_passed_over for each in result.candidates):
            yield (
                f"Passed over {counted(passed_over, 'candidate')} that seemed to fail, or did no "
                "better than one that failed."
            )
        if result.untried:
            limit = "its limit" if self.objective else "--max-candidates"
            yield (
                f"The search stopped at {limit} with {result.untried:,} more waiting, "
                "and one of those may be better."
            )
        for change in result.best.changes if result.best else ():
            value = change.value
            if change.knob in (Knob.FALLBACK, Knob.GATEWAY, Knob.MODEL, Knob.MODELS) and value:
                stand_in = value[-1] if isinstance(value, tuple) else str(value)
                yield (
                    f"Check that {quoted(stand_in)} can do the work of {quoted(change.agent)}: "
                    "no dry run judges what an answer says."
                )

    def _evidence(self, candidate: Candidate) -> Iterator[str]:
        """Gives the figures of an unsaved scenario, whose run on screen may be one that fails."""
        score = candidate.scores[0]
        if self.objective and score and score.requests > 1:
            yield (
                f"Of {score.requests:,} requests, {percent(score.success_rate)} are answered, "
                f"and {percent(score.full_rate)} in full."
            )

    def _caveats(self, best: Candidate) -> Iterator[str]:
        if not best.is_confirmed:
            yield "It has not been tried on other seeds."
        if leaning := best.leans_on_stop_gaps(self.result.current):
            shares = [self._degraded(*each) for each in islice(leaning.items(), _MOST_NAMED)]
            yield (
                f"It relies on degraded answers: {listed(shares, 'and')}. "
                "Expect `min_full_rate` to limit those."
            )
        if best.outdated:
            yield (
                f"It would fail {listed(best.outdated[:_MOST_NAMED], 'and')}, saved from this "
                "situation as it goes today. Update what is expected there."
            )

    def _degraded(self, number: int, score: Score) -> str:
        agents = listed(map(quoted, score.stop_gaps[:_MOST_NAMED]), "or")
        source = f" from {agents}" if agents else ""
        return f"{percent(score.degraded_rate)}{source} in {self._name(number)}"

    def _shortfall(self, candidate: Candidate) -> str:
        """Says why a candidate does not pass, as the predicate of a sentence."""
        if candidate.is_confirmed is False:
            return "passes on these seeds, but not on others, so it is on the edge of the objective"
        missed = [
            f"is unsettled in {self._name(number)}"
            if score.is_open
            else f"{_verb(score)} {self._name(number)} ({self._reason(score)})"
            for number, score in enumerate(candidate.scores)
            if score and not score.qualifies
        ]
        return listed(missed[:_MOST_NAMED], "and")

    def _name(self, number: int) -> str:
        return "this scenario" if self.objective else quoted(self.names[number])

    def _reason(self, score: Score) -> str:
        mismatches = score.mismatch_reports
        if self.objective:  # An editor shows a key between backticks as its field's label.
            mismatches = tuple(replace(each, key=code(each.key)) for each in mismatches)
        reasons = [
            *(
                f"{x.noun} fall from {percent(x.before)} to {percent(x.after)}"
                for x in score.losses
            ),
            *map(describe_mismatch, mismatches),
        ]
        return score.problem or " ".join(score.undecided).removesuffix(".") or "; ".join(reasons)


def _verb(score: Score) -> str:
    return (
        "loses answers in" if score.losses else "leaves undecided" if score.undecided else "fails"
    )
