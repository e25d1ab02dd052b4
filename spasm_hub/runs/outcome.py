"""What `run`, `generate` and `judge` return, and its summary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spasm_hub.common.display import Displayed
from spasm_hub.common.text import clean_text, counted
from spasm_hub.corpus.reasons import explain
from spasm_hub.corpus.records import AGENT_ERROR
from spasm_hub.corpus.repetition import copies
from spasm_hub.corpus.usage import Coverage, Stage, Tally, Usage
from spasm_hub.runs.budget import amount
from spasm_hub.runs.records import Rejection
from spasm_hub.runs.store import RunStore

_FAILURES_SHOWN = 3
_QUOTED = 160  # Characters of an example.
_LINES_SAMPLED = 5000  # Enough for a share within a point or two, at a cost that does not grow.
_REDONE: dict[Stage, tuple[str, str, str]] = {
    "persona": ("persona", "personas", "rejected and drawn again"),
    "reply": ("reply", "replies", "rejected and asked for again"),
    "dialogue": ("dialogue", "dialogues", "discarded and started again"),
}


class CopiedLines(NamedTuple):
    """Lines that copy, or nearly copy, an earlier line of their dialogue."""

    copies: int = 0
    lines: int = 0
    is_sample: bool = False


def count_copied_lines(store: RunStore) -> CopiedLines:
    copied = lines = 0
    for dialogue in store.dialogues_at_random():
        if lines >= _LINES_SAMPLED:
            return CopiedLines(copied, lines, is_sample=True)
        copied, lines = copied + sum(copies(dialogue.lines)), lines + len(dialogue.lines)
    return CopiedLines(copied, lines)


@dataclass(kw_only=True)
class Outcome(Displayed):
    """Counts are for the whole run folder; `failures` and `stopped` are for this call."""

    folder: Path
    dialogues: int
    coverage: Coverage | None = None
    judge: str | None = None  # Its id, as `build --judge` takes it.
    judge_model: str | None = None  # None if only functions scored.
    judged: int = 0  # Dialogues that have the judge's scores.
    sample: float = 1  # The least share of dialogues that a metric is to score.
    unscored: int = 0  # Null verdicts among those.
    stop_reasons: dict[str, int] = field(default_factory=dict)
    agent_error: str | None = None  # One of them.
    copied: CopiedLines = field(default_factory=CopiedLines)
    usage: list[Usage]
    cost: float
    unpriced: list[str] = field(default_factory=list)  # Models that `cost` leaves out.
    tallies: list[Tally]
    examples: list[Rejection] = field(default_factory=list)  # One for each stage and reason.
    rejected_file: Path | None = None
    remarks: list[str] = field(default_factory=list)  # From the judge and the build.
    failures: dict[str, int]  # Dialogues that could not be made or judged, by reason.
    stopped: str | None = None  # Why the budget ended the work.
    dataset: Path | None = None
    config: str = "default"  # A dataset of only no-ECP dialogues has no default.
    load_line: str | None = None

    @property
    def complete(self) -> bool:
        return not (self.failures or self.stopped)

    @property
    def at_context_limit(self) -> int:
        return self.stop_reasons.get("context_limit", 0)

    def __str__(self) -> str:
        rows = [*self._held(), *self._endings(), *self.redone(), *self.remarks, *self.bill()]
        return "\n".join(rows + [f"Open it with: {self.load_line}"] * bool(self.load_line))

    def shortfall(self) -> str:
        """What is missing, and how to get it."""
        rows = [self.stopped] if self.stopped else []
        if self.failures:
            failed = counted(sum(self.failures.values()), "dialogue")
            rows.append(f"{failed} failed, and the same command tries again:")
            worst = sorted(self.failures.items(), key=lambda item: -item[1])[:_FAILURES_SHOWN]
            rows += [f"  {count:,} × {reason}" for reason, count in worst]
        return "\n".join(rows)

    def _held(self) -> Iterator[str]:
        yield f"{self.folder} holds {counted(self.dialogues, 'dialogue')}."
        if (coverage := self.coverage) and coverage.made < coverage.planned:
            failed = sum(coverage.failed.values())
            left = coverage.planned - coverage.made - failed
            yield (
                f"Of the {coverage.planned:,} planned, {coverage.made:,} are made, {failed:,} "
                f"failed and {left:,} are still to do."
            )
            for cluster in coverage.clusters:
                yield (
                    f"Failures gather where the persona's {cluster.field} is "
                    f"{_quoted(cluster.value)}: {cluster.failed:,} of {cluster.tried:,} failed."
                )
        if not (self.judge and self.dialogues):
            return
        by = f"The judge {self.judge_model}" if self.judge_model else "Your functions"
        if self.judged == self.dialogues:
            yield f"{by} scored all of them."
        elif self.sample < 1 and self.complete:
            yield f"{by} scored {self.judged:,} of them."
        else:
            yield f"{by} scored {self.judged:,} of them; `spasm-hub judge` scores the rest."
        if self.sample < 1:
            yield f"By judge.sample, some scores are for a sample, of {self.sample:.0%} or more."
        if self.unscored:
            yield (
                f"No verdict could be read for {counted(self.unscored, 'score')}, left null; "
                "`spasm-hub judge` asks again (for a function's scores, add --recipe)."
            )

    def _endings(self) -> Iterator[str]:
        copied, lines, is_sample = self.copied
        if lines:
            among = f"{copied:,} of {'a sample of ' * is_sample}{lines:,}"
            yield f"{copied / lines:.1%} of the lines ({among}) copy or nearly copy an earlier one."
        if loops := self.stop_reasons.get("loop"):
            yield (
                f"{loops / self.dialogues:.1%} of the dialogues ({loops:,}) were ended because "
                "they only repeated themselves; their stop_reason is loop."
            )
        if self.at_context_limit:
            yield (
                f"{self.at_context_limit:,} ended early because a model's context was full; "
                "their stop_reason is context_limit."
            )
        if errors := self.stop_reasons.get(AGENT_ERROR):
            yield (
                f"{errors:,} ended because your agent failed; their stop_reason is {AGENT_ERROR}. "
                f"One error is {_quoted(self.agent_error or '')}."
            )

    def redone(self) -> Iterator[str]:
        examples = {(example.stage, example.reason): example for example in self.examples}
        for stage, (one, many, what) in _REDONE.items():
            tallies = [tally for tally in self.tallies if tally.stage == stage]
            by_reason = Counter[str]()
            for tally in tallies:
                by_reason[tally.reason] += tally.count
            if total := by_reason.total():
                yield f"{counted(total, one, many)} {'was' if total == 1 else 'were'} {what}:"
            # An ablation must see whether one history mode lost more than the other.
            show_modes = any(tally.history == "concat" for tally in tallies)
            for reason, count in by_reason.most_common():
                modes = [f"{t.count:,} {t.history}" for t in tallies if t.reason == reason]
                split = f"; {', '.join(modes)}" if show_modes else ""
                example = examples.get((stage, reason))
                text = example.text.strip() if example else ""
                shown = f", such as {_quoted(text)}" if text else ""
                yield f"  {count:,} × {explain(reason)} ({reason}{split}){shown}"
        if self.rejected_file:
            yield f"The rejected text is in {self.rejected_file}, and is never published."
        if trimmed := sum(tally.count for tally in self.tallies if tally.stage == "trim"):
            replies = counted(trimmed, "reply", "replies")
            yield f"{replies} reached the limit of tokens, and lost an unfinished last sentence."

    def bill(self) -> Iterator[str]:
        for model in dict.fromkeys(usage.model for usage in self.usage):
            served = Counter[str]()
            for usage in self.usage:
                served.update(usage.served if usage.model == model else {})
            if len(served) > 1:
                names = ", ".join(f"{_quoted(name)} ({n:,} requests)" for name, n in served.items())
                yield f"The server answered for {model} under more than one name: {names}."
        requests = counted(sum(usage.requests for usage in self.usage), "request")
        tokens = sum(usage.input_tokens + usage.output_tokens for usage in self.usage)
        cached = sum(usage.cached_tokens for usage in self.usage)
        yield (
            f"In all, the run took {requests} and {tokens:,} tokens"
            + (f" ({cached:,} from the provider's cache)" if cached else "")
            + (f", and cost {amount(self.cost)}." if self.cost else ".")
        )
        if self.cost and self.unpriced:
            yield f"That cost leaves out {', '.join(self.unpriced)}, for want of a `price`."


def _quoted(text: str) -> str:
    """On one row. A long text keeps both ends, since a fault is as often at its end."""
    flat, half = " ".join(clean_text(text).split()), _QUOTED // 2
    return f'"{flat}"' if len(flat) <= _QUOTED else f'"{flat[:half]} … {flat[-half:]}"'
