"""Embeddings, kept on disk by model and text, so that no text is embedded twice."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from spasm_hub.common.blocking import run_blocking
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import Progress, notice
from spasm_hub.engines import open_engine
from spasm_hub.engines.revisions import pin_revision
from spasm_hub.recipes.models import ModelSpec

TEXTS_AT_ONCE = 64
_LOCK_SECONDS = 120
_TABLES = """
CREATE TABLE IF NOT EXISTS revisions (model TEXT PRIMARY KEY, revision TEXT);
CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL);
"""


def cache_path() -> Path:
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "spasm-hub" / "embeddings.sqlite"


@contextmanager
def open_embeddings(spec: ModelSpec) -> Iterator[CachedEmbeddings]:
    path = cache_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS, check_same_thread=False)) as db:
            db.executescript(_TABLES)
            yield CachedEmbeddings(db, spec)
    except sqlite3.DatabaseError as error:
        raise SpasmError(
            f"The embedding cache {path} cannot be used ({error}). Delete it, or point "
            "XDG_CACHE_HOME at another folder."
        ) from error


class CachedEmbeddings:
    """A Hub model stays at the revision of its first use, so a full cache needs no network."""

    def __init__(self, db: sqlite3.Connection, spec: ModelSpec) -> None:
        self._db = db
        name = digest(spec.model, spec.revision)
        stored = db.execute("SELECT revision FROM revisions WHERE model=?", [name]).fetchone()
        self.spec = pin_revision(spec, {spec.model: stored[0]} if stored and stored[0] else None)
        with db:
            db.execute("REPLACE INTO revisions VALUES (?, ?)", [name, self.spec.revision])
        # Two servers may give one name to different models.
        self._model = digest(self.spec.identity(), spec.base_url)

    def add(self, texts: Sequence[str]) -> None:
        """Embeds those that are new. Each batch is stored as it ends, so a stop loses little."""
        distinct = dict.fromkeys(texts)
        missing = sorted((text for text in distinct if not self._stored(text)), key=len)
        if not missing:
            return
        notice(f"Embedding {len(missing):,} dialogues with {self.spec.public_name}, once.")
        with Progress("Embedding", len(distinct), len(distinct) - len(missing)) as progress:
            run_blocking(self._embed(missing, progress))

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each text that `add` was given."""
        stored = b"".join(map(self._stored, texts))
        return np.frombuffer(stored, np.float32).reshape(len(texts), -1)

    async def _embed(self, texts: list[str], progress: Progress) -> None:
        async with open_engine(self.spec) as engine:
            # Long and short batches take turns, so that the time left is a fair estimate.
            for start in sorted(range(0, len(texts), TEXTS_AT_ONCE), key=digest):
                batch = texts[start : start + TEXTS_AT_ONCE]
                vectors = np.asarray((await engine.embed(batch)).vectors, np.float32)
                rows = zip(map(self._key, batch), map(bytes, vectors), strict=True)
                with self._db:
                    self._db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
                progress.done += len(batch)

    def _key(self, text: str) -> str:
        return digest(self._model, text)

    def _stored(self, text: str) -> bytes:
        query = "SELECT vector FROM vectors WHERE key=?"
        row = self._db.execute(query, [self._key(text)]).fetchone()
        return row[0] if row else b""
