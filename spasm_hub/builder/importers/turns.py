"""A cell that holds a whole dialogue, as a list of turns."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from spasm_hub.builder.importers.layout import Layout, Unusable
from spasm_hub.builder.importers.times import runs_backwards
from spasm_hub.builder.importers.tools import (
    TOOL_KEYS,
    TOOL_TYPES,
    ToolEvent,
    said_by_a_tool,
    tool_events,
)
from spasm_hub.builder.importers.transcripts import Turn, has_labels, read_pieces, read_transcript
from spasm_hub.builder.importers.trees import linked_path
from spasm_hub.common.column_names import USUAL_SPEAKERS, usual_column
from spasm_hub.common.json_documents import load_json
from spasm_hub.common.tables import cell_text, column_name, trim, written_text

Turns = list[Turn | ToolEvent]
MAX_CELL_CHARACTERS = 2_000_000

_SERIALISED = re.compile(r"\s*(?:\[\s*(?:[{\"'\[(]|\]$)|\{\s*[\"'])")
_TEXT_TYPES = (None, "text", "input_text", "output_text")
_REASONING_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_text")
_TOOLS = {name for name, kind in USUAL_SPEAKERS.items() if kind == "tool"}
_NAME = re.compile(r"\w+(?:[ -]\w+){0,2}")
_NUMBERED = re.compile(r"(?P<name>[a-z]+)_?(?P<number>[0-9]{1,4})")


class MessageKeys(NamedTuple):
    """What the keys of a message stand for, each as the message spells it."""

    speaker: str | None
    text: str | None
    time: str | None
    dialogue_id: str | None
    has_parent: bool
    exchange: list[str]  # As in {"user": "Hi", "assistant": "Hello"}.


def read_turns(
    cell: Any, layout: Layout, owners: Collection[str], removed: Counter[str], current: str = ""
) -> Sequence[Turn | ToolEvent]:
    """`owners` are speakers that have a persona column. `removed` counts what is left out.

    `current` is the id of the last message, if the messages form a tree and the log names it.
    """
    if isinstance(cell := parse_cell(cell), str) and cell:
        return read_transcript(cell_text(cell), layout, owners, removed)
    if isinstance(cell, dict) and all(isinstance(values, list) for values in cell.values()):
        if len(set(map(len, cell.values()))) > 1:
            raise Unusable("unreadable")
        cell = [dict(zip(cell, turn, strict=True)) for turn in zip(*cell.values(), strict=True)]
    if not cell or cell != cell:
        raise Unusable("empty")
    kinds = set(map(type, cell)) if isinstance(cell, list) else None
    if kinds == {dict}:
        return _messages(cell, layout, removed, current)
    if kinds == {str}:
        return read_pieces(cell, removed)
    if kinds == {list} and all(len(pair) == 2 for pair in cell):
        return _pairs(cell, removed)
    raise Unusable("unreadable")


def parse_cell(cell: Any) -> Any:
    """The list or object in a text cell, as JSON or as pandas writes one; else the cell."""
    if not isinstance(cell, str):
        return cell
    if len(cell) > MAX_CELL_CHARACTERS:
        raise Unusable("too_long")
    if not _SERIALISED.match(cell):
        return cell
    try:
        return load_json(cell)
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            # NumPy prints no commas between an array's items.
            value = ast.literal_eval(re.sub(r"\}\n\s*\{", "}, {", cell.strip()))
        return orjson.loads(orjson.dumps(value))
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        raise Unusable("unreadable") from None


def message_keys(message: Mapping[str, Any], layout: Layout) -> MessageKeys:
    return _message_keys(tuple(message), layout.speaker_column, layout.text_column)


def speaker_name(value: Any) -> str:
    if isinstance(value, str):
        return _spelled(value)
    if isinstance(value, dict):
        value = next((value[key] for key in ("role", "type", "name", "id") if value.get(key)), "")
    return _spelled(cell_text(value))


def turn_text(content: Any, removed: Counter[str]) -> str:
    """The text of a message, whose content may be a list of parts."""
    if not isinstance(content, list | dict):
        return written_text(content)
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            texts.append(written_text(part))
        elif (kind := part.get("type")) in _REASONING_TYPES or part.get("thought"):
            removed["reasoning_text"] += 1
        elif "parts" in part:
            texts.append(turn_text(part["parts"], removed))
        elif (text := _part_text(part)) is not None:
            texts.append(turn_text(text, removed))
        elif kind not in TOOL_TYPES:
            removed["part_that_is_no_text"] += 1
    return trim("\n".join(filter(None, texts)))


def message_turns(
    message: Mapping[str, Any], name: str, content: Any, layout: Layout, removed: Counter[str]
) -> Turns:
    """What one message or row of the speaker `name` says, and its tool calls or results."""
    if name in _TOOLS and name not in (*layout.client, *layout.responder):
        return [*said_by_a_tool(message, name, content)]
    if isinstance(content, str) and TOOL_KEYS.isdisjoint(message):
        return [(name, written_text(content))]
    said = turn_text(content, removed)
    if not (events := tool_events(message, name, content)):
        return [(name, said)]
    return [*events, (name, said)] if said else [*events]


def exchange_keys(names: Collection[str]) -> list[str]:
    """The two that hold a client's text and the responder's, in their order; or none."""
    prompt, answer = usual_column("prompt", names), usual_column("answer", names)
    pair = [prompt, answer] if prompt and answer else []
    # Beside a prompt, `user` and `agent` hold names. But `input` may be a count of tokens.
    if pair and prompt != "input":
        return pair
    sides = {USUAL_SPEAKERS.get(name): name for name in reversed([*names])}
    if sides.get("responder") in (None, "model") or "client" not in sides or numbered_keys(names):
        return pair
    return [name for name in names if name in (sides["client"], sides["responder"])]


def numbered_keys(names: Collection[str]) -> list[str]:
    """Those such as `user_1`, `bot_1`, `user_2` and `bot_2`, in the order of their numbers."""
    speakers = USUAL_SPEAKERS.keys() - {"model"}  # That column holds a model's name.
    found = [each for each in map(_NUMBERED.fullmatch, names) if each and each["name"] in speakers]
    if {USUAL_SPEAKERS[each["name"]] for each in found} != {"client", "responder"}:
        return []
    return [each[0] for each in sorted(found, key=lambda each: int(each["number"]))]


def numbered_turns(row: Mapping[str, Any], keys: Sequence[str], removed: Counter[str]) -> Turns:
    """A dialogue that is shorter than the table leaves its last cells empty."""
    turns = ((key.rstrip("_0123456789"), turn_text(row.get(key), removed)) for key in keys)
    return [turn for turn in turns if turn[1]]


def exchange_turns(row: Mapping[str, Any], keys: Sequence[str], removed: Counter[str]) -> Turns:
    names = [column_name(key) for key in keys]
    names = names if names[0] in USUAL_SPEAKERS else ["user", "assistant"]
    return [(name, turn_text(row.get(key), removed)) for name, key in zip(names, keys, strict=True)]


@lru_cache(maxsize=4096)
def _spelled(name: str) -> str:
    return column_name(cell_text(name))


def _part_text(part: Mapping[str, Any]) -> Any:
    if part.get("type") in _TEXT_TYPES:
        return next(
            (part[k] for k in ("text", "value", "content") if part.get(k) is not None), None
        )
    return None if part["type"] in TOOL_TYPES else part.get("text")


def _messages(messages: list[Any], layout: Layout, removed: Counter[str], current: str) -> Turns:
    first = message_keys(messages[0], layout)
    if first.speaker and message_keys(messages[-1], layout).has_parent:
        messages = linked_path(messages, first.speaker, current, removed)
    elif first.time and not layout.keep_order and runs_backwards(messages, first.time):
        messages = messages[::-1]
    elif first.text and not first.speaker and not _may_name_a_speaker(messages[0], first.text):
        return [*read_pieces([turn_text(m.get(first.text), removed) for m in messages], removed)]
    elif first.speaker and first.text and set(map(len, messages)) == {2}:
        # Nearly every log is this plain, and reading it in one go takes a third of the time.
        with suppress(KeyError):
            names, texts = ([m[key] for m in messages] for key in (first.speaker, first.text))
            if {*map(type, names), *map(type, texts)} == {str}:
                names = list(map(_spelled, names))
                if _TOOLS.isdisjoint(names):
                    return list(zip(names, map(written_text, texts), strict=True))
    has_speakers = first.speaker or any(message_keys(m, layout).speaker for m in messages)
    turns: Turns = []
    for message in messages:
        keys = _message_keys(tuple(message), layout.speaker_column, layout.text_column)
        if keys.speaker and keys.text:
            # Claude's export may leave `content` empty, and give `text`.
            content = message[keys.text]
            content = message.get("text") if content in (None, []) else content
            name = speaker_name(message[keys.speaker])
            turns += message_turns(message, name, content, layout, removed)
        elif keys.exchange:
            turns += exchange_turns(message, keys.exchange, removed)
        else:
            name = speaker_name(message[keys.speaker]) if keys.speaker else ""
            events = message_turns(message, name, message.get(keys.text), layout, removed)
            is_notice = keys.text and has_speakers  # Such as "Ann has joined".
            if not (is_notice or any(isinstance(event, ToolEvent) for event in events)):
                raise Unusable("unknown_keys", *message)
            turns += events
    return turns


def _may_name_a_speaker(message: Mapping[str, Any], text: str) -> bool:
    return any(isinstance(value, str | int) for key, value in message.items() if key != text)


@lru_cache(maxsize=256)
def _message_keys(
    keys: tuple[str, ...], speaker_column: str | None, text_column: str | None
) -> MessageKeys:
    layout = Layout(speaker_column=speaker_column, text_column=text_column)
    names = [column_name(key) for key in keys]
    spelled: dict[str | None, str] = dict(zip(names, keys, strict=True))
    return MessageKeys(
        speaker=spelled.get(layout.find("speaker", names)),
        text=spelled.get(layout.find("text", names)),
        time=spelled.get(layout.find("time", names)),
        dialogue_id=spelled.get(usual_column("id", {*names} - {"id"})),
        has_parent=all(usual_column(job, names) for job in ("parent", "message_id")),
        exchange=[spelled[name] for name in exchange_keys(names)],
    )


def _pairs(pairs: list[list[Any]], removed: Counter[str]) -> Turns:
    """`[number, "Ann: Hi"]`, `["Ann", "Hi"]`, or a question and its answer."""
    heads, texts = ([turn_text(pair[at], removed) for pair in pairs] for at in (0, 1))
    numbered = all(isinstance(pair[0], int) for pair in pairs)
    if numbered and (has_labels(texts) or len(set(heads)) > 2):
        return [*read_pieces(texts, removed)]
    if numbered or (len(pairs) > 1 and all(map(_NAME.fullmatch, heads))):
        return list(zip(map(speaker_name, heads), texts, strict=True))
    return history_turns(pairs, removed)


def history_turns(pairs: Sequence[Sequence[Any]], removed: Counter[str]) -> Turns:
    return [
        (name, turn_text(text, removed))
        for pair in pairs
        for name, text in zip(("user", "assistant"), pair, strict=False)
    ]
