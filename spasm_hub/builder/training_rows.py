"""Which lines of a speaker are training targets, and the SFT and KTO rows made of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from pydantic_core import from_json

from spasm_hub.common.tables import Row
from spasm_hub.corpus.manifest import TRAINING_TABLES
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.records import Briefing, Speaker, to_lines
from spasm_hub.corpus.repetition import copies
from spasm_hub.corpus.schema import KTO, SFT
from spasm_hub.corpus.scores import line_verdicts
from spasm_hub.generation.projection import project

# Each row repeats the dialogue so far, so a long dialogue's rows are made a few at a time.
CHARACTERS_AT_ONCE = 8_000_000
ROLES: dict[Speaker, str] = {"client": "user", "responder": "assistant"}

DialogueRow = Mapping[str, Any]
Metrics = Sequence[MetricDeclaration]


def line_labels(
    row: DialogueRow, metrics: Metrics, speaker: Speaker = "client"
) -> dict[int, bool | None]:
    """Position in `messages` -> whether that line is a good example, or None if it is unscored.

    A copy of an earlier line is a bad example, and is left out if it is unscored. So are redacted
    and empty lines, and those of a no-ECP dialogue. A build's rows bring their `copies` along.
    """
    if row["history"] == "concat":
        return {}
    verdicts = line_verdicts(row, metrics, speaker)
    copied = row.get("copies") or copies(to_lines(row["messages"]))
    redacted, role = row["redacted_lines"] or (), ROLES[speaker]
    return {
        index: False if copied[index] else verdicts.get(index)
        for index, message in enumerate(row["messages"])
        if message["role"] == role
        and index not in redacted
        and message["content"].strip()
        and (index in verdicts or not copied[index])
    }


def sft_targets(row: DialogueRow, metrics: Metrics, speaker: Speaker = "client") -> list[int]:
    labels = line_labels(row, metrics, speaker)
    return [index for index, label in labels.items() if label is not False]


def kto_labels(row: DialogueRow, metrics: Metrics, speaker: Speaker = "client") -> dict[int, bool]:
    labels = line_labels(row, metrics, speaker)
    return {index: label for index, label in labels.items() if label is not None}


def speaker_view(
    row: DialogueRow, speaker: Speaker
) -> tuple[list[Any], dict[int, tuple[int, int]]]:
    """The whole dialogue as this speaker saw it, and where each line starts and ends in it.

    A view only grows, so the prompt of a line is all that stands before its start. The responder's
    line starts with its tool calls and their results.
    """
    lines = row.get("lines") or to_lines(row["messages"])
    view = project(lines, speaker, Briefing.from_row(row))
    offset = len(view) - len(lines)
    if speaker == "client" or not row.get("tool_calls"):
        return view, {index: (offset + index, offset + index + 1) for index in range(len(lines))}
    before: dict[int, list[Row]] = defaultdict(list)
    for call in row["tool_calls"]:
        before[call["line"]] += tool_messages(call)
    messages: list[Any] = view[:offset]
    spans = {}
    for index, message in enumerate(view[offset:]):
        start = len(messages)
        messages += [*before[index], message]
        spans[index] = start, len(messages)
    return messages, spans


def tool_messages(call: Mapping[str, Any]) -> list[Row]:
    """A call and its result as TRL and chat templates take them: the arguments are an object."""
    try:
        orjson.dumps(arguments := from_json(call["arguments"]))
    except ValueError, TypeError:  # No JSON, or too deep or too large to be written again.
        arguments = call["arguments"]
    function = {"name": call["name"], "arguments": arguments}
    request = {"id": call["id"], "type": "function", "function": function}
    result = {"tool_call_id": call["id"], "name": call["name"], "content": call["result"] or ""}
    return [
        {"role": "assistant", "content": "", "tool_calls": [request]},
        {"role": "tool", **result},
    ]


def training_schemas(metrics: Metrics, has_tool_calls: bool) -> dict[str, pa.Schema]:
    """The tables of training rows that a dataset with these metrics can have."""
    schemas = {"sft": SFT, "kto": KTO}
    tables = {TRAINING_TABLES["client", kind]: schema for kind, schema in schemas.items()}
    if has_tool_calls or any(metric.speaker == "responder" for metric in metrics):
        for kind, schema in schemas.items():
            tables[TRAINING_TABLES["responder", kind]] = (
                _with_json_messages(schema) if has_tool_calls else schema
            )
    return tables


def _with_json_messages(schema: pa.Schema) -> pa.Schema:
    """A struct would give every message a null `tool_calls`, on which many templates fail."""
    chats = pa.list_(pa.json_())
    return pa.schema([f.with_type(chats) if pa.types.is_list(f.type) else f for f in schema])


# Where its prompt starts and ends among all the messages, its label, its domain and its dialogue.
_Target = tuple[int, int, bool | None, str, str]


def training_tables(
    rows: Sequence[DialogueRow], metrics: Metrics, schemas: Mapping[str, pa.Schema]
) -> Iterator[tuple[str, pa.Table]]:
    """Pieces of each of the training tables in `schemas`, for these dialogues.

    The rows are read at once. The pieces, which are Arrow's work, are made as they are asked for.
    """
    pieces = []
    speaker: Speaker
    for speaker in ("client", "responder"):
        if (kto := TRAINING_TABLES[speaker, "kto"]) not in schemas:
            continue
        messages, targets = _targets(rows, metrics, speaker)
        kind = schemas[kto].field("prompt").type.value_type
        pool = pa.array(list(map(orjson.dumps, messages)) if kind == pa.json_() else messages, kind)
        before = [0, *accumulate(map(len, map(itemgetter("content"), messages)))]
        sizes = np.cumsum([before[end + 1] - before[start] for start, end, *_ in targets])
        numbered = zip((sizes // CHARACTERS_AT_ONCE).tolist(), targets, strict=True)
        for _, piece in groupby(numbered, itemgetter(0)):
            pieces.append(_tables(pool, [target for _, target in piece], speaker, schemas))
    return chain.from_iterable(pieces)


def _tables(
    pool: pa.Array, targets: list[_Target], speaker: Speaker, schemas: Mapping[str, pa.Schema]
) -> Iterator[tuple[str, pa.Table]]:
    sft, kto = TRAINING_TABLES[speaker, "sft"], TRAINING_TABLES[speaker, "kto"]
    if learnable := [target for target in targets if target[2] is not False]:
        yield sft, _table(pool, learnable, schemas[kto]).select(schemas[sft].names)
    if scored := [target for target in targets if target[2] is not None]:
        yield kto, _table(pool, scored, schemas[kto])


def _targets(
    rows: Sequence[DialogueRow], metrics: Metrics, speaker: Speaker
) -> tuple[list[Any], list[_Target]]:
    """A tool call is a target of its own, so that no trainer puts loss on its result."""
    messages: list[Any] = []
    targets = []
    for row in rows:
        if labels := line_labels(row, metrics, speaker):
            view, spans = speaker_view(row, speaker)
            start, origin = len(messages), (row["domain"], row["id"])
            targets += [
                (start, start + at, label, *origin)
                for index, label in labels.items()
                for at in range(*spans[index])
                if at and view[at]["role"] == "assistant"
            ]
            messages += view
    return messages, targets


def _table(pool: pa.Array, targets: list[_Target], schema: pa.Schema) -> pa.Table:
    starts, ends, *columns = zip(*targets, strict=True)
    lengths = np.subtract(ends, starts)
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    positions = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
    prompts = pa.ListArray.from_arrays(offsets, pool.take(positions))
    completions = pa.ListArray.from_arrays(np.arange(len(ends) + 1), pool.take(np.array(ends)))
    return pa.table([prompts, completions, *map(list, columns)], schema=schema)
