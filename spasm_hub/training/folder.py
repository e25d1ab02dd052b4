"""The output folder of a training run: its record, logs and checkpoints."""

import os
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from spasm_hub.common.changes import changes
from spasm_hub.common.errors import SpasmError
from spasm_hub.engines.merged_adapters import RECORD_NAME

Location = str | os.PathLike[str]
LOG_NAME = "log.jsonl"
ROLLOUTS_NAME = "rollouts.jsonl"
CALLS_FOLDER = "calls"
_LOCK_NAME = ".lock"
_WHOLE = "whole"  # Written into a checkpoint last, so that one cut off by a kill is passed over.


class OutputFolder:
    def __init__(self, path: Location) -> None:
        self.path = Path(path).expanduser()
        self.checkpoints = self.path / "checkpoints"

    def record(self) -> dict[str, Any]:
        """What an earlier session wrote: its `plan`, and the `result` once there is a model."""
        if not (file := self.path / RECORD_NAME).is_file():
            return {}
        try:
            record = orjson.loads(file.read_bytes())
        except orjson.JSONDecodeError:
            record = None
        if not isinstance(record, dict) or "plan" not in record:
            raise SpasmError(f"{file} is not a spasm-hub training record. Choose another --out.")
        record["plan"].setdefault("speaker", "client")  # The first release trained no other.
        if record["plan"].get("method") in ("sft", "kto"):
            record["plan"]["settings"].setdefault("endings", False)  # Earlier runs taught none.
        return record

    def write_record(self, record: Mapping[str, Any]) -> None:
        draft = self.path / f".{RECORD_NAME}"
        draft.write_bytes(orjson.dumps(record, option=orjson.OPT_INDENT_2))
        draft.replace(self.path / RECORD_NAME)

    def has_progress(self) -> bool:
        return self.last_step() > 0 or "result" in self.record()

    def check(self, plan: Mapping[str, Any]) -> None:
        """Refuses a folder that holds anything but this very run."""
        if not (record := self.record()):
            check_free(self.path)
        elif self.has_progress() and (changed := changes(record["plan"], plan)):
            raise SpasmError(
                f"{self.path} holds a run with other settings: {'; '.join(changed)}. "
                "Use the earlier value to resume it, or another --out."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / _LOCK_NAME).acquire(blocking=False)
        except Timeout:
            raise SpasmError(
                f"Another process is training into {self.path}. Wait for it, or use another --out."
            ) from None
        with held:
            yield

    def checkpoint(self, step: int) -> Path:
        return self.checkpoints / f"checkpoint-{step}"

    def last_step(self) -> int:
        marks = self.checkpoints.glob(f"checkpoint-*/{_WHOLE}")
        return max((int(mark.parent.name.removeprefix("checkpoint-")) for mark in marks), default=0)

    def seal(self, step: int) -> None:
        """Marks a checkpoint as whole, and only then removes the others."""
        (self.checkpoint(step) / _WHOLE).touch()
        for other in self.checkpoints.glob("checkpoint-*"):
            if other != self.checkpoint(step):
                shutil.rmtree(other)

    def append(self, name: str, entries: Iterable[Mapping[str, Any]]) -> None:
        with (self.path / name).open("ab") as file:
            file.writelines(orjson.dumps(entry) + b"\n" for entry in entries)

    def entries(self, name: str, last: int | None = None) -> list[dict[str, Any]]:
        if not (file := self.path / name).is_file():
            return []
        with file.open("rb") as log:
            whole_lines = deque((line for line in log if line.endswith(b"\n")), last)
        return list(map(orjson.loads, whole_lines))

    def rewind_logs(self, step: int) -> None:
        """Drops what was logged after the checkpoint, since those steps are taken again."""
        for name in (LOG_NAME, ROLLOUTS_NAME):
            if (file := self.path / name).is_file():
                with file.open("rb+") as log:
                    kept = 0
                    for line in log:
                        if not line.endswith(b"\n") or orjson.loads(line)["step"] > step:
                            break
                        kept += len(line)
                    log.truncate(kept)


def check_free(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise SpasmError(f"{path} is a file. Give a folder as --out.")
    if path.exists() and any(not file.name.startswith(".") for file in path.iterdir()):
        raise SpasmError(f"{path} holds other files. Give a new or empty --out.")
