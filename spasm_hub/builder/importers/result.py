"""What an import did with every row."""

from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from spasm_hub.common.display import Displayed
from spasm_hub.common.text import clean_text, shortened
from spasm_hub.corpus.reasons import explain
from spasm_hub.corpus.records import Dialogue, Line
from spasm_hub.runs.budget import amount

_MOST_LINES, _MOST_CHARACTERS = 12, 300  # Of a sample that are shown, and of each.


@dataclass
class Count:
    count: int
    first: str  # Where it first happened, such as "line 7".


@dataclass
class Sample:
    """A dialogue as it was understood."""

    place: str
    client: str  # As the file calls the speaker.
    responder: str
    persona: str | None
    scenario: dict[str, str]
    stop_reason: str | None
    lines: list[Line]

    @classmethod
    def of(cls, place: str, dialogue: Dialogue, sides: dict[str, str]) -> Sample:
        client, responder = (
            ", ".join(name for name in sides if sides[name] == side)
            for side in ("client", "responder")
        )
        persona = dialogue.persona.description if dialogue.persona else None
        details = dialogue.scenario, dialogue.stop_reason, dialogue.lines
        return cls(place, client, responder, persona, *details)

    def __str__(self) -> str:
        details = {"persona": self.persona or "none", **self.scenario}
        shown = [*details.items(), *self.lines[:_MOST_LINES]]
        if len(self.lines) > _MOST_LINES:
            shown.append(("…", f"{len(self.lines) - _MOST_LINES:,} more lines"))
        if self.stop_reason:
            shown.append(("stop_reason", self.stop_reason))
        title = f"{self.place}: the client is '{self.client}', the responder '{self.responder}'"
        return "\n".join([title, *(f"  {name}: {_short(text)}" for name, text in shown)])


def _short(text: str) -> str:
    return clean_text(shortened(text, _MOST_CHARACTERS)).replace("\n", "\n    ")


@dataclass
class FileImport:
    """`read` is `added`, `already_there`, `waiting` and the counts of `dropped` together."""

    file: str
    source: str
    license: str | None = None
    judge: str | None = None  # Whose scores came with a built dataset.
    read: int = 0
    added: int = 0
    already_there: int = 0
    waiting: int = 0  # For a persona, which is not written yet.
    with_persona: int = 0  # Of the added ones.
    joined_lines: int = 0
    dropped: dict[str, Count] = field(default_factory=dict)  # Whole dialogues, by reason.
    removed: dict[str, Count] = field(default_factory=dict)  # Parts of the others.
    other_columns: list[str] = field(default_factory=list)  # Those that were not imported.
    samples: list[Sample] = field(default_factory=list)  # The first dialogues of a dry run.

    @property
    def new(self) -> int:
        return self.added + self.waiting

    def __str__(self) -> str:
        lines = [
            f"{self.file}: {self.read:,} dialogues read, {self.added:,} added "
            f"({self.with_persona:,} with a persona), {self.already_there:,} already there"
            + (f", {self.waiting:,} waiting for a persona" if self.waiting else ""),
            f"  source {self.source}, licence {self.license or 'not given (see --license)'}",
        ]
        if self.judge:
            lines.append(f"  with the scores of {self.judge}")
        for verb, counts in (("dropped", self.dropped), ("removed", self.removed)):
            lines += [
                f"  {verb} {found.count:,}: {reason} (first at {found.first}): {explain(reason)}"
                for reason, found in sorted(counts.items())
            ]
        if self.joined_lines:
            lines.append(f"  joined {self.joined_lines:,} lines to their speaker's line before")
        lines += [indent(f"\n{sample}", "  ") for sample in self.samples]
        return "\n".join(lines)


@dataclass
class PersonaWork:
    """The personas that this import wrote, or that a dry run expects."""

    model: str
    personas: int = 0
    tokens: int = 0
    cost: float | None = None  # None for a model with no price.
    is_estimate: bool = False
    failures: dict[str, int] = field(default_factory=dict)  # By reason.
    stopped: str | None = None  # Why the budget ended the work.
    rejected_file: Path | None = None

    def __str__(self) -> str:
        bill = f"{self.tokens:,} tokens" + (
            f", at a cost of {amount(self.cost)}" if self.cost else ""
        )
        if self.is_estimate:
            return f"{self.model} would write {self.personas:,} personas with about {bill}."
        lines = [f"{self.model} wrote {self.personas:,} personas with {bill}."]
        lines += [f"  {count:,} × {reason}" for reason, count in self.failures.items()]
        if self.rejected_file:
            lines.append(f"The rejected text is in {self.rejected_file}, and is never published.")
        return "\n".join([*lines, *filter(None, [self.stopped])])


@dataclass
class Imported(Displayed):
    folder: Path | None
    files: list[FileImport]
    dry_run: bool = False
    personas: PersonaWork | None = None

    @property
    def waiting(self) -> int:
        return sum(file.waiting for file in self.files)

    @property
    def complete(self) -> bool:
        return self.dry_run or not self.waiting

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    def __str__(self) -> str:
        ending = f"Added {self.added:,} dialogues to {self.folder}. Next: `judge` or `build` it."
        if self.dry_run:
            added = self.added + self.waiting
            ending = f"\nThis was a dry run. Without --dry-run it adds {added:,} dialogues."
        elif self.waiting:
            ending = (
                f"Added {self.added:,} dialogues to {self.folder}. The same command again goes on "
                f"with the {self.waiting:,} that have no persona yet."
            )
        return "\n".join([*map(str, filter(None, [*self.files, self.personas])), ending])


def tally(counts: dict[str, Count], reason: str, place: str, count: int = 1) -> None:
    if count:
        counts.setdefault(reason, Count(0, place)).count += count
