"""The SQLite file under a run store: locking, format version and grouped commits."""

import asyncio
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from threading import RLock
from typing import Any

import orjson

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.text import clean_text
from spasm_hub.corpus.manifest import STORE_NAME
from spasm_hub.runs.migration import migrate
from spasm_hub.runs.tables import INDEXES, RUN_FORMAT, TABLES

# The queries are fixed, so a plain error means a missing table or a record that is not JSON.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def read_record(body: bytes, folder: Path) -> Any:
    """The value of JSON that came from the store in `folder`."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        raise _damaged(folder, "a record cannot be read") from None


def _damaged(folder: Path, cause: str) -> SpasmError:
    return SpasmError(
        f"{folder / STORE_NAME} is damaged ({clean_text(cause)}). Put back a copy of it, or start "
        "again in another folder. A dataset that was built from it is not affected."
    )


class Database:
    def __init__(self, folder: str | os.PathLike[str], mode: str) -> None:
        self.path = Path(folder).expanduser() / STORE_NAME
        self._queue: list[tuple[str, tuple[Any, ...]]] = []
        self._writable = mode != "read"
        self._lock = RLock()
        self._waiting: list[asyncio.Future[None]] = []
        self._committer: asyncio.Task[None] | None = None
        if mode == "create":
            self.path.parent.mkdir(parents=True, exist_ok=True)
        elif not self.path.is_file():
            raise SpasmError(
                f"{folder} is not a run folder: it has no {STORE_NAME}. "
                "Give the --out folder of `run`, `generate` or `import`."
            )
        with self._explained():
            self._connection = sqlite3.connect(
                self.path, timeout=0.2, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(mode)
            except BaseException:
                self._connection.close()
                raise

    def _prepare(self, mode: str) -> None:
        run = self._connection.execute
        # The default rollback journal is safe on a network disk, where WAL is not. Exclusive mode
        # keeps each lock until the file is closed, which is what refuses a second writer.
        run("PRAGMA locking_mode=EXCLUSIVE")
        run("PRAGMA cache_size=-32000")
        if mode != "read":
            self._connection.executescript("BEGIN EXCLUSIVE; COMMIT")
        (found,) = run("PRAGMA user_version").fetchone()
        if found == 0 and mode != "create":
            raise SpasmError(f"{self.path} holds no run. Start one with `spasm-hub run`.")
        if found > RUN_FORMAT:
            raise SpasmError(
                f"{self.path} has format {found}, and this spasm-hub reads format {RUN_FORMAT}. "
                "Upgrade spasm-hub."
            )
        if found == RUN_FORMAT:
            return
        with self._connection:
            run("BEGIN")
            if found:
                migrate(self._connection, in_place=mode != "read")
            else:
                for table, columns in TABLES.items():
                    run(f"CREATE TABLE {table} ({columns})")
                for index in INDEXES:
                    run(index)
            if mode != "read":
                run(f"PRAGMA user_version={RUN_FORMAT}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.IntegrityError, sqlite3.ProgrammingError:
            raise
        except (orjson.JSONDecodeError, UnicodeDecodeError) as error:
            raise _damaged(self.path.parent, "a record cannot be read") from error
        except sqlite3.DatabaseError as error:
            # Python's own errors, such as for text that is not UTF-8, have no code.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise SpasmError(
                    f"Another process is using {self.path.parent}. "
                    "Wait for it to end, or use another folder."
                ) from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise SpasmError(
                    f"Cannot write {self.path}: {error}. What was stored is safe. "
                    "Free some disk space, then run the same command again."
                ) from error
            if code in _DAMAGE:
                raise _damaged(self.path.parent, str(error)[:80]) from error
            raise SpasmError(f"Cannot use {self.path}: {error}.") from error

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def stream(self, query: str, *values: object) -> Iterator[Any]:
        """Rows a batch at a time. Finish reading before you commit."""
        with self._explained():
            cursor = self._connection.execute(query, values)
        while True:
            with self._explained():
                batch = cursor.fetchmany(256)
            if not batch:
                return
            yield from batch

    def put(self, statement: str, *values: object) -> None:
        """In "read" mode nothing is written, so that `plan` can use a session's own code."""
        if self._writable:
            self._queue.append((statement, values))

    def flush(self) -> None:
        self._commit(self._take())

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """All that is written inside is kept, or after an error or a kill none of it."""
        self.flush()
        self.rows("BEGIN")
        try:
            yield
            self.flush()
            self.rows("COMMIT")
        except BaseException:
            self._take()
            with self._explained():
                self._connection.rollback()
            raise

    async def durable(self) -> None:
        """Returns once all queued writes are on disk. Concurrent callers share one commit."""
        committed = asyncio.get_running_loop().create_future()
        self._waiting.append(committed)
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_while_awaited())
        await committed

    async def _commit_while_awaited(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            failure = None
            try:
                await asyncio.to_thread(self._commit, self._take())
            except Exception as error:
                failure = error
            for committed in waiting:
                if committed.cancelled():
                    continue
                if failure:
                    committed.set_exception(failure)
                else:
                    committed.set_result(None)

    def _take(self) -> list[tuple[str, tuple[Any, ...]]]:
        writes, self._queue = self._queue, []
        return writes

    def _commit(self, writes: list[tuple[str, tuple[Any, ...]]]) -> None:
        if not writes:
            return
        with self._explained(), ExitStack() as transaction:
            if not self._connection.in_transaction:
                transaction.enter_context(self._connection).execute("BEGIN")
            for statement, group in groupby(writes, itemgetter(0)):
                self._connection.executemany(statement, [values for _, values in group])

    def close(self) -> None:
        with self._lock:
            try:
                self.flush()
            finally:
                self._connection.close()
