"""From stored dialogues to dataset rows: measure, redact, keep some out, and count it all."""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from spasm_hub.builder.filtering import RowFilter
from spasm_hub.builder.kept_out import KeptOutLog
from spasm_hub.builder.redacting import (
    KEY_COLUMNS,
    changed_lines,
    hide_error_details,
    redact_column,
)
from spasm_hub.builder.runs import MergedRuns, StoredDialogue
from spasm_hub.common.tables import Row
from spasm_hub.corpus.checks import WORDING_HINT, duplicate_key, row_errors
from spasm_hub.corpus.dataset_settings import DatasetSettings
from spasm_hub.corpus.identity import is_written_id, rewritten_id
from spasm_hub.corpus.manifest import Copies
from spasm_hub.corpus.records import Briefing, Dialogue, Speaker, to_lines
from spasm_hub.corpus.redaction import SENSITIVE_HINT, policy_for
from spasm_hub.corpus.repetition import copies
from spasm_hub.corpus.schema import cells_matching, dialogue_schema, rows_matching, to_table
from spasm_hub.corpus.scores import score_columns
from spasm_hub.judging.registry import text_metrics

# An id is a hash of these, among others.
_HASHED = ("messages", "persona", "scenario", "pairing", "client_model", "responder_model")


class _Batch(NamedTuple):
    stored: list[StoredDialogue]
    copies: int
    rows: list[Row]
    table: pa.Table
    # The rows whose wording needs a closer look, and the cells that may hold a detail to redact.
    suspects: Future[tuple[np.ndarray, np.ndarray]]


class Cleaner:
    def __init__(self, runs: MergedRuns, settings: DatasetSettings) -> None:
        self.schema = dialogue_schema(runs.metrics)
        self.filter = RowFilter(settings.where, self.schema) if settings.where else None
        # (stage, reason, history) -> count. A dialogue that is kept out counts for one reason.
        self.counts: Counter[tuple[str, str, str | None]] = Counter()
        self.copies: dict[Speaker, Copies] = {"client": Copies(), "responder": Copies()}
        self._judge_model = runs.judge.model if runs.judge else None
        self._metrics, self._text_metrics = runs.metrics, text_metrics()
        self._kinds = settings.redact
        reasons = (m.detail("reason") for m in runs.metrics if m.method == "function")
        self._error_columns = list(filter(None, reasons))
        self._prose = [name for name in self.schema.names if name not in KEY_COLUMNS]
        self._seen: set[int] = set()

    def clean(
        self, batches: Iterable[tuple[list[StoredDialogue], int]], log: KeptOutLog
    ) -> Generator[tuple[list[Row], pa.Table, int]]:
        """For each batch, the rows that stay, both ways, and the count that came with it.

        The rows also get `stored_persona_id`, `lines` and `copies`.
        """
        begun = deque[_Batch]()
        with ThreadPoolExecutor(1) as thread:  # It searches a batch while the one before is used.
            for stored, count in batches:
                rows = [self._measured(one.row, one) for one in stored]
                table = to_table(rows, self.schema)
                begun.append(_Batch(stored, count, rows, table, thread.submit(self._search, table)))
                if len(begun) > 1:
                    yield self._cleaned(begun.popleft(), log)
            if begun:
                yield self._cleaned(begun.popleft(), log)

    def _search(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        wording = rows_matching(table.select(["messages"]), WORDING_HINT)
        return wording, cells_matching(table.select(self._prose), SENSITIVE_HINT)

    def _cleaned(self, begun: _Batch, log: KeptOutLog) -> tuple[list[Row], pa.Table, int]:
        batch, count, rows, table, search = begun
        suspect_wording, suspect = search.result()
        findings: dict[int, list[str]] = {}
        for at in np.flatnonzero(suspect.any(axis=1)).tolist():
            columns = list(compress(self._prose, suspect[at].tolist()))
            if redacted := self._redacted(rows[at], batch[at], columns, found := list[str]()):
                rows[at], findings[at] = redacted, found
        if findings:
            table = _replaced(table, list(findings), [rows[at] for at in findings])
        reasons = list(map(self._reason_to_keep_out, rows, suspect_wording, strict=True))
        kept = [at for at, reason in enumerate(reasons) if not reason]
        self.counts.update(
            ("build", reason, row["history"])
            for row, reason in zip(rows, reasons, strict=True)
            if reason
        )
        if self.filter and kept:
            for at, passes in zip(kept, self.filter.keeps(table.take(kept)), strict=True):
                reasons[at] = None if passes else "filter"
            kept = [at for at in kept if not reasons[at]]
        for stored, row, reason in zip(batch, rows, reasons, strict=True):
            if reason:
                log.add(stored.input.folder, stored.row["id"], row, reason)
        log.flush()
        for at in kept:
            self.counts.update(("redaction", k, rows[at]["history"]) for k in findings.get(at, ()))
        if len(kept) < len(rows):
            rows, table = [rows[at] for at in kept], table.take(np.array(kept, int))
        self._count_copies(rows)
        return rows, table, count

    def _measured(self, row: Row, stored: StoredDialogue) -> Row:
        """A copy of the row with its scores, those that need no model included."""
        lines = to_lines(row["messages"])
        measured = [metric.measure(lines, row.get("language")) for metric in self._text_metrics]
        new = {
            "redacted_lines": [],
            "scenario": [],  # A row of format 1 has neither of these.
            "tool_calls": [],
            **row,
            **score_columns([*stored.results, *measured], self._metrics),
            "judge_model": self._judge_model if stored.results else None,
            "stored_persona_id": stored.row["persona_id"],
            "lines": lines,
            "copies": copies(lines),
        }
        hide_error_details(new, self._error_columns)
        return new

    def _redacted(
        self, row: Row, stored: StoredDialogue, columns: list[str], found: list[str]
    ) -> Row | None:
        """None if there is nothing to redact in these columns."""
        policy, new = policy_for(row["history"], self._kinds), dict(row)
        if "messages" in columns:
            new["messages"] = redact_column("messages", row["messages"], found, policy)
            new = self._measured(new, stored) if found else new
        for name in columns:
            if name != "messages":
                new[name] = redact_column(name, new[name], found, policy)
        if not found:
            return None
        new["redacted_lines"] = sorted({*row["redacted_lines"], *changed_lines(row, new)})
        if any(row.get(name) != new.get(name) for name in _HASHED):
            # A hash of the original text would let a short secret be guessed, and two personas
            # that now read the same must share a split.
            if row["persona"] and is_written_id(row["persona_id"], row["persona"]):
                new["persona_id"] = rewritten_id(row["persona_id"], new["persona"])
            dialogue = Dialogue.from_row(new)
            new["id"], new["persona_id"] = dialogue.id, dialogue.persona_id
        return new

    def _reason_to_keep_out(self, row: Row, suspect_wording: bool) -> str | None:
        lines, briefing = row["lines"], Briefing.from_row(row)
        verbatim: Sequence[Speaker] = () if briefing.responder_prompt else ("responder",)
        history = row["history"]
        if errors := row_errors(
            lines, briefing, history, suspect=suspect_wording, verbatim=verbatim
        ):
            return errors[0]
        if verbatim:
            return None  # Two agents, or two tries of one, may well give the same transcript.
        if (key := duplicate_key(lines, history)) in self._seen:
            return "duplicate"
        self._seen.add(key)
        return None

    def _count_copies(self, rows: list[Row]) -> None:
        for speaker, counts in self.copies.items():
            own = [
                copied
                for row in rows
                for line, copied in zip(row["lines"], row["copies"], strict=True)
                if line.speaker == speaker
            ]
            counts.lines += len(own)
            counts.copied += sum(own)


def _replaced(table: pa.Table, positions: list[int], rows: list[Row]) -> pa.Table:
    order = np.arange(len(table))
    order[positions] = len(table) + np.arange(len(rows))
    return pa.concat_tables([table, to_table(rows, table.schema)]).take(order)
