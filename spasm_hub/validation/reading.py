"""A shard's row groups as the checks take them, marked where their text needs a closer look."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from spasm_hub.common.tables import Row
from spasm_hub.corpus.checks import WORDING_HINT
from spasm_hub.corpus.manifest import Shard
from spasm_hub.corpus.redaction import SENSITIVE_HINT
from spasm_hub.corpus.schema import MESSAGE, rows_matching
from spasm_hub.validation.columns import KEY_COLUMNS, SPEAKER_OF

# No metric can have these names. The first has a flag for each column that may hold a person's or
# a model's text, which is any but our keys: also one that this release does not know.
SUSPECT_PROSE, SUSPECT_LINES = "suspect prose", "suspect lines"
_DECODED = pa.struct([*MESSAGE, pa.field("other_texts", pa.list_(pa.string()))])


def searched_groups(shard: Shard, path: Path) -> Generator[pa.Table]:
    """Arrow does this without the GIL."""
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            table = file.read_row_group(group)
            table.validate(full=True)
            if shard.table in SPEAKER_OF:
                table = pa.table(list(map(_decoded, table.columns)), table.column_names)
            names = [name for name in table.column_names if name not in KEY_COLUMNS]
            suspects = [rows_matching(table.select([name]), SENSITIVE_HINT) for name in names]
            table = table.append_column(SUSPECT_PROSE, pa.StructArray.from_arrays(suspects, names))
            if shard.table == "dialogues":
                wording = rows_matching(table.select(["messages"]), WORDING_HINT)
                table = table.append_column(SUSPECT_LINES, [wording])
            yield table


def _decoded(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Messages with tool calls are stored as JSON. Each is decoded once, however many hold it."""
    if column.type != pa.list_(pa.json_()):
        return column
    chats = column.combine_chunks()
    coded = chats.values.storage.dictionary_encode()
    messages = pa.array(map(_message, coded.dictionary.to_pylist()), _DECODED).take(coded.indices)
    return pa.ListArray.from_arrays(chats.offsets, messages)


def _message(text: str) -> Row | None:
    try:
        message = orjson.loads(text)
        role, content = message.pop("role"), message.pop("content")
        others = list(_texts(message))
    except orjson.JSONDecodeError, AttributeError, KeyError, TypeError, RecursionError:
        return None
    is_text = isinstance(role, str) and isinstance(content, str)
    return {"role": role, "content": content, "other_texts": others} if is_text else None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
