"""The checks of rows: each alone, a batch at a time, and then against those of other shards."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path

import polars as pl
import pyarrow as pa

from spasm_hub.corpus import identity
from spasm_hub.corpus.checks import duplicate_key, row_errors
from spasm_hub.corpus.manifest import Manifest, Shard, origin_of
from spasm_hub.corpus.records import Briefing, Speaker, to_lines
from spasm_hub.corpus.redaction import GENERATED, Policy, redact_value, sensitive_reasons
from spasm_hub.validation.columns import SPEAKER_OF, column_faults, id_column, is_whole
from spasm_hub.validation.copies import CopiedTargets
from spasm_hub.validation.findings import Findings
from spasm_hub.validation.near_duplicates import NearDuplicates
from spasm_hub.validation.reading import SUSPECT_LINES, SUSPECT_PROSE, searched_groups


def redaction_policy(manifest: Manifest, shard: Shard | None = None) -> Policy:
    """What the build must have replaced. All but a shard of dialogues may mix both origins."""
    kinds = {origin: frozenset(found) for origin, found in manifest.redacted.items()}
    if manifest.format == 1:  # Its patterns were others, so only what is surely private counts.
        return GENERATED
    if shard and shard.table == "dialogues":
        origin = origin_of(shard.history)
        return Policy(kinds.get(origin, GENERATED.kinds), strict=origin == "imported")
    return Policy(frozenset.intersection(*kinds.values() or [GENERATED.kinds]), strict=False)


class RowChecks:
    """Give it the shards of dialogues before the others."""

    def __init__(self, manifest: Manifest, findings: Findings) -> None:
        self.dialogues = 0
        self.near_duplicates = NearDuplicates()
        self._manifest, self._findings = manifest, findings
        self._keys: dict[str, list[pl.DataFrame]] = defaultdict(list)  # By table.
        self._id_is_wrong: dict[int, bool] = {}  # By a hash of the id and the persona.
        speakers = {SPEAKER_OF[s.table] for s in manifest.shards if s.table in SPEAKER_OF}
        # Format 1 kept copies among its targets, and `train` leaves them out.
        self._copied_targets = CopiedTargets(speakers) if manifest.format > 1 else None

    def check(self, shard: Shard, path: Path) -> Iterator[int]:
        """Checks a shard a row group at a time, and yields the number of rows in each."""
        groups = searched_groups(shard, path)
        with closing(groups), ThreadPoolExecutor(1) as reader:
            upcoming = reader.submit(next, groups, None)
            while True:
                try:
                    group = upcoming.result()
                except pa.ArrowException, OSError:
                    self._findings.add("unreadable", shard.path)
                    return
                if group is None:
                    return
                upcoming = reader.submit(next, groups, None)
                self._check_group(shard, group)
                yield len(group)

    def _check_group(self, shard: Shard, table: pa.Table) -> None:
        frame = pl.DataFrame(table)
        if (id_name := id_column(shard.table)) is None:
            self._check_prose(shard, frame)
            return
        if not (whole := frame.select(is_whole(shard.table)).to_series()).all():
            self._report("missing_value", shard, frame, ~whole)
            table, frame = table.filter(whole.to_arrow()), frame.filter(whole)
        if not len(table):
            return
        faults = frame.select(**column_faults(self._manifest, shard))
        for reason, faulty in faults.to_dict().items():
            self._report(reason, shard, frame, faulty)
        self._check_prose(shard, frame)
        keys = frame.select(id_name)
        if shard.table == "dialogues":
            keys = frame.select("id", "persona_id", content=self._check_lines(frame))
            self.near_duplicates.add(shard.history, table["messages"].combine_chunks())
            self.dialogues += len(table)
            if self._copied_targets and shard.history != "concat":
                self._copied_targets.add_dialogues(frame)
        if speaker := SPEAKER_OF.get(shard.table):
            keys = keys.unique(maintain_order=True)
            if self._copied_targets:
                self._add("copied_target", self._copied_targets.among(frame, speaker))
        else:
            self._check_persona_ids(shard, frame)
        self._keys[shard.table].append(
            keys.with_columns(
                split=pl.lit(shard.split, pl.Categorical), no_ecp=shard.history == "concat"
            )
        )

    def _report(self, reason: str, shard: Shard, frame: pl.DataFrame, faulty: pl.Series) -> None:
        self._findings.add_all(reason, _places(shard, frame.filter(faulty)) if faulty.any() else [])

    def _check_prose(self, shard: Shard, frame: pl.DataFrame) -> None:
        policy = redaction_policy(self._manifest, shard)

        def kinds_in(value: object) -> list[str]:
            redact_value(value, kinds := list[str](), policy)
            return kinds

        in_text = cache(kinds_in)  # A model's name may look like a key, and is in every row.
        found: dict[int, list[str]] = defaultdict(list)
        for name, suspect in frame[SUSPECT_PROSE].struct.unnest().to_dict().items():
            if rows := suspect.arg_true().to_list():
                for row, value in zip(rows, frame[name].gather(rows).to_list(), strict=True):
                    if kinds := (in_text if isinstance(value, str) else kinds_in)(value):
                        found[row] += kinds
        for row in sorted(found):
            for reason in sensitive_reasons(found[row]):
                self._findings.add_all(reason, _places(shard, frame.slice(row, 1)))

    def _check_lines(self, frame: pl.DataFrame) -> pl.Series:
        """Returns each dialogue's duplicate key. An agent may well say the same twice."""
        told = [name for name in Briefing.__annotations__ if name in frame.columns]
        rows = frame.select(SUSPECT_LINES, "id", "history", "messages", *told)
        keys = []
        for suspect, id_, history, messages, *values in rows.iter_rows():
            lines, briefing = to_lines(messages), Briefing(*values)
            verbatim: tuple[Speaker, ...] = () if briefing.responder_prompt else ("responder",)
            if self._manifest.format == 1:  # Its wording passed the checks of its own time.
                errors = row_errors(lines, briefing, "imported", suspect=False)
            else:
                errors = row_errors(lines, briefing, history, suspect=suspect, verbatim=verbatim)
            for reason in errors:
                self._findings.add(reason, id_)
            keys.append(None if verbatim else duplicate_key(lines, history))
        return pl.Series(keys, dtype=pl.Int128)

    def _check_persona_ids(self, shard: Shard, frame: pl.DataFrame) -> None:
        """Under a wrong id, a persona could be in two splits unseen."""
        pairs = frame.select("persona_id", "persona").rows()
        for id_, text in pairs:
            if (key := hash((id_, text))) not in self._id_is_wrong:
                self._id_is_wrong[key] = bool(text) and not identity.is_id_of(id_, text)
        wrong = pl.Series([self._id_is_wrong[hash(pair)] for pair in pairs])
        self._report("mislabelled", shard, frame, wrong)

    def check_across_shards(self, whole: bool) -> None:
        """Unless the dialogues were read `whole`, a training row's source may just be unread."""
        keys = {table: pl.concat(frames, rechunk=True) for table, frames in self._keys.items()}
        self._keys.clear()
        if (dialogues := keys.get("dialogues")) is None:
            return
        content = pl.col("content")
        copied = dialogues.filter(content.is_not_null() & ~content.is_first_distinct())
        self._add("duplicate", copied["id"])
        people = [keys[table] for table in ("dialogues", "personas") if table in keys]
        for ids in (frame.to_series(0) for frame in people):
            self._add("duplicate_id", ids.filter(~ids.is_first_distinct()))
        places = pl.concat(frame.select("persona_id", "split").unique() for frame in people)
        split_key = pl.col("persona_id").str.head(identity.SPLIT_KEY_LENGTH)
        leaks = places.filter(pl.col("split").n_unique().over(split_key) > 1)
        self._add("persona_leak", leaks["persona_id"].unique().sort())
        sources = dialogues.filter(~pl.col("no_ecp")).select("split", dialogue_id="id")
        for table in SPEAKER_OF:
            if whole and table in keys:
                strays = keys[table].join(sources, ["dialogue_id", "split"], "anti")
                self._add("training_row", strays["dialogue_id"].unique().sort())

    def _add(self, reason: str, ids: pl.Series) -> None:
        self._findings.add_all(reason, ids.to_list())


def _places(shard: Shard, frame: pl.DataFrame) -> list[str]:
    """Each row's id, or else its file."""
    name = id_column(shard.table)
    return frame[name].fill_null(shard.path).to_list() if name else [shard.path] * len(frame)
