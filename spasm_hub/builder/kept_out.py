"""The dialogues that a build kept out, written into their run folders for the owner to read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import orjson

from spasm_hub.common.progress import notice
from spasm_hub.common.tables import Row
from spasm_hub.common.text import shortened
from spasm_hub.corpus.checks import line_errors
from spasm_hub.corpus.reasons import explain
from spasm_hub.corpus.records import Briefing, to_lines

KEPT_OUT_NAME = "kept_out.jsonl"
_EXAMPLE_CHARACTERS = 100


class KeptOutLog:
    """Replaces what the last build wrote. A folder that cannot be written to still builds."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._entries: dict[Path, list[bytes]] = defaultdict(list)
        self._writable = set(folders)
        for folder in list(self._writable):
            try:
                (folder / KEPT_OUT_NAME).unlink(missing_ok=True)
            except OSError as error:
                self._give_up(folder, error)

    def add(self, folder: Path, id_: str, row: Row, reason: str) -> None:
        if folder in self._writable:
            text = _line_at_fault(row, reason)
            entry = {"reason": reason, "id": id_, "text": text, "messages": row["messages"]}
            self._entries[folder].append(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))

    def flush(self) -> None:
        while self._entries:
            folder, entries = self._entries.popitem()
            try:
                with (folder / KEPT_OUT_NAME).open("ab") as file:
                    file.writelines(entries)
            except OSError as error:
                self._give_up(folder, error)

    def _give_up(self, folder: Path, error: OSError) -> None:
        self._writable.remove(folder)
        notice(f"Cannot write {folder / KEPT_OUT_NAME} ({error.strerror}), so it is left out.")


def _line_at_fault(row: Row, reason: str) -> str:
    """Where the fault is no single line's, the first line stands for the dialogue."""
    lines, briefing = to_lines(row["messages"]), Briefing.from_row(row)
    searched = [] if reason in ("filter", "duplicate") else lines
    at_fault = [line for line in searched if reason in line_errors(line, briefing)] or lines
    return at_fault[0].text if at_fault else ""


def describe_kept_out(folders: Iterable[Path]) -> list[str]:
    """Lines for a summary: each reason with its count and an example, and where the rest are."""
    files = [path for folder in folders if (path := folder / KEPT_OUT_NAME).is_file()]
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for path in files:
        with path.open("rb") as file:
            for entry in (orjson.loads(line) for line in file if line.endswith(b"\n")):
                counts[entry["reason"]] += 1
                examples.setdefault(entry["reason"], entry["text"])
    if not counts:
        return []
    place = files[0] if len(files) == 1 else f"{KEPT_OUT_NAME} in each run folder"
    return [
        f"Kept out of the dataset (read them all in {place}):",
        *(
            f"  {n:,} × {explain(reason)} ({reason}), such as {_quoted(examples[reason])}"
            for reason, n in counts.items()
        ),
    ]


def _quoted(text: str) -> str:
    return repr(shortened(text, _EXAMPLE_CHARACTERS))
