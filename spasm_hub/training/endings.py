"""Teaching a simulator to leave where its dialogue ended naturally."""

from collections.abc import Collection

from spasm_hub.common.tables import Row
from spasm_hub.corpus.records import Dialogue
from spasm_hub.generation.leaving import SIGNAL, signal_position


def with_ending(row: Row, good_lines: Collection[int]) -> tuple[Row, int | None]:
    """The row with the signal for leaving, and the position of the target that holds it."""
    messages = row["messages"]
    at = signal_position(Dialogue.from_row(row))
    if at is None or not good_lines or (at < len(messages) and at not in good_lines):
        return row, None
    text = f"{messages[at]['content']} {SIGNAL}" if at < len(messages) else SIGNAL
    return row | {"messages": [*messages[:at], {"role": "user", "content": text}]}, at
