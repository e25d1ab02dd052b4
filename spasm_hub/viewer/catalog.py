"""A dataset's dialogues, indexed in memory for filtering. A whole row is read only to show it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import polars as pl

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.hashing import digest
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import BuiltDataset, explain_reading, open_dataset
from spasm_hub.corpus.manifest import MANIFEST_NAME, Shard
from spasm_hub.viewer.query import Query
from spasm_hub.viewer.scores import Score, count_failures, declared_scores
from spasm_hub.viewer.search import patterns

PREVIEW_CHARACTERS = 160
_TWIN_KEY = ("persona_id", "domain", "pairing", "dialogue_index")


class NoSuchDialogue(SpasmError):
    pass


class Catalog:
    def __init__(self, dataset: BuiltDataset) -> None:
        self.dataset, manifest = dataset, dataset.manifest
        self._stamp = self._manifest_stamp()
        self._shards = {shard.path: shard for shard in dataset.shards()}
        dataset.fetch(self._shards)
        index = pl.concat(self._index(shard) for shard in self._shards.values())
        self._text = index["text"]
        self._entries = index.drop("text").with_row_index("number").rechunk()
        self.configs = [
            name for name, paths in manifest.configs.items() if self._shards.keys() & paths
        ]
        self.pairings: list[str] = index["pairing"].drop_nulls().unique().sort().to_list()
        self.has_twins = {"ecp", "concat"} <= set(index["history"].unique())

        # A score that an older format lacks is worked out from the text, so it waits to be chosen.
        declared = {score.column: score for score in declared_scores(manifest.metrics)}
        self._values = self._read_columns(declared.keys() & manifest.columns["dialogues"].keys())
        unmeasured = {name for name, values in self._values.items() if values.is_null().all()}
        self.scores = {name: score for name, score in declared.items() if name not in unmeasured}
        self._draw: tuple[int, pl.Series] | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def refreshed(self) -> Catalog:
        """This catalog, or a new one if the dataset has been built again."""
        if self._manifest_stamp() == self._stamp:
            return self
        return Catalog(open_dataset(self.dataset.folder))

    def chosen_score(self, query: Query) -> Score | None:
        """Unless the query names one, it is the first that a judge or a function gave."""
        if query.score and query.score not in self.scores:
            raise SpasmError(
                f"The dataset has no score '{query.score}'. {suggest(query.score, self.scores)}"
            )
        if query.score or query.blind:
            return self.scores.get(query.score or "")
        return next((one for one in self.scores.values() if one.metric.method != "text"), None)

    def find(self, query: Query, labelled: Collection[str] = ()) -> pl.DataFrame:
        """The entries that match. One with no score is outside any bounds, and sorts last."""
        found = self._entries.with_columns(score=self._score_values(query))
        found = found.filter(True, *self._tests(query))
        if search := query.q.strip():
            found = self._search(found, search)
        if query.sample:  # Before the labels are looked at, so that labelling does not change it.
            draws = self._draws(query.seed).gather(found["number"])
            found = found[draws.arg_sort().head(min(query.sample, len(found)))]
        if query.labelled is not None:
            # The open dialogue stays, or its first label would lose the rater's place in the list.
            is_wanted = pl.col("id").is_in(list(labelled)) == query.labelled
            found = found.filter(is_wanted | pl.col("id").eq_missing(query.id))
        if query.order == "stored":
            return found
        descending = query.order == "highest"
        return found.sort("score", descending=descending, nulls_last=True, maintain_order=True)

    def dialogue(self, dialogue_id: str) -> Row:
        entry = self._entries.filter(id=dialogue_id)
        if entry.is_empty():
            raise NoSuchDialogue(
                f"This dataset has no dialogue {dialogue_id}. The address may be for another "
                "dataset, or for an earlier build of this one."
            )
        with self._reading(self._shards[entry["shard"][0]]) as rows:
            return rows.slice(entry["row"][0], 1).collect().row(0, named=True)

    def twin(self, row: Row) -> Row | None:
        """The dialogue that the same persona, models and seed gave in the other history mode."""
        if (other := {"ecp": "concat", "concat": "ecp"}.get(row["history"])) is None:
            return None
        same = [pl.col(name).eq_missing(row[name]) for name in _TWIN_KEY]
        twins = self._entries.filter(*same, history=other)
        return None if twins.is_empty() else self.dialogue(twins["id"][0])

    def _tests(self, query: Query) -> Iterator[pl.Expr]:
        if query.config:
            yield pl.col("shard").is_in([s.path for s in self.dataset.shards(query.config)])
        if query.pairing:
            yield pl.col("pairing") == query.pairing
        if query.flagged:
            yield (pl.col("failures") > 0) | pl.col("crashed")
        if query.at_least is not None:
            yield pl.col("score") >= query.at_least
        if query.at_most is not None:
            yield pl.col("score") <= query.at_most

    def _search(self, found: pl.DataFrame, search: str) -> pl.DataFrame:
        named = found.filter(pl.any_horizontal(pl.col("id", "persona_id") == search.lower()))
        if not named.is_empty():
            return named
        for pattern in patterns(search):
            found = found.filter(self._text.gather(found["number"]).str.contains(pattern))
        return found

    def _score_values(self, query: Query) -> pl.Series | pl.Expr:
        if score := self.chosen_score(query):
            if score.column not in self._values:
                self._values |= self._read_columns([score.column])
            return self._values[score.column]
        if (query.at_least, query.at_most, query.order) != (None, None, "stored"):
            raise SpasmError("Choose a score to filter or sort by.")
        return pl.lit(None, pl.Float64)

    def _draws(self, seed: int) -> pl.Series:
        """They follow from the ids alone, so every rater and every build draws alike."""
        if not self._draw or self._draw[0] != seed:
            self._draw = seed, pl.Series([digest(seed, one) for one in self._entries["id"]])
        return self._draw[1]

    def _read_columns(self, names: Collection[str]) -> dict[str, pl.Series]:
        with explain_reading():
            return self.dataset.scan().select(list(names)).collect().to_dict()

    def _index(self, shard: Shard) -> pl.DataFrame:
        def texts(column: str, *fields: str) -> pl.Expr:
            parts = map(pl.element().struct.field, fields)
            joined = pl.concat_str(parts, separator=" ", ignore_nulls=True)
            return pl.col(column).list.eval(joined).list.join("\n")

        searched = (
            *("persona", texts("scenario", "value"), texts("messages", "content")),
            *(texts("tool_calls", "name", "arguments", "result"), "agent_error"),
        )
        opening = pl.col("messages").list.first().struct.field("content")
        with self._reading(shard) as rows:
            index = rows.select(
                *("id", *_TWIN_KEY, "history", "num_turns"),
                shard=pl.lit(shard.path),
                crashed=pl.col("agent_error").is_not_null(),
                preview=opening.str.slice(0, PREVIEW_CHARACTERS),
                text=pl.concat_str(searched, separator="\n", ignore_nulls=True).str.to_lowercase(),
            ).collect(engine="streaming")
            # The file holds every verdict, and migrating `turn_scores` would measure every line.
            stored = pl.scan_parquet(self.dataset.folder / shard.path, glob=False)
            failures = stored.select(failures=count_failures(self.dataset.manifest.metrics))
            return index.hstack(failures.collect()).with_row_index("row")

    def _manifest_stamp(self) -> tuple[int, int]:
        try:
            found = (self.dataset.folder / MANIFEST_NAME).stat()
        except OSError as error:
            raise SpasmError(
                f"{self.dataset.label} is gone. If it is being built again, reload in a moment."
            ) from error
        return found.st_ino, found.st_mtime_ns

    @contextmanager
    def _reading(self, shard: Shard) -> Iterator[pl.LazyFrame]:
        with explain_reading(shard.path):
            yield self.dataset.scan_shards([shard])
