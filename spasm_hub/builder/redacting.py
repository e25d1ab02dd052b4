"""Redacting all that a build publishes: rows with their tool calls, and the build's records."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import orjson

from spasm_hub.common.tables import Row
from spasm_hub.corpus.manifest import Manifest
from spasm_hub.corpus.redaction import Policy, redact, redact_value

# Ours, and no text of a person or a model. Every other column is redacted.
KEY_COLUMNS = ("id", "persona_id", "domain", "history")
_MANIFEST_KEYS = {"build_id", "columns", "shards", "configs", "domain_files", "libraries"}
_FIELD_COLUMNS = ("persona_fields", "scenario")
# A prompt or a model's name stands in many rows.
_redact_repeated = lru_cache(maxsize=256)(redact)
_ERROR_TYPE = re.compile(r"Unscored: \w+")
_OUR_WORDS = re.compile(
    r"Timeout: no reply within [\d.e+]+ seconds\.|Its reply has no text \(\w+\)\."
    r"|Its reply is past the limit of [\d,]+ characters\."
)
# An exception's type, or an endpoint's model and status.
_ERROR_KIND = re.compile(r"[\w./+-]+(?:: HTTP \d{3}\b|(?=:| \(|$))")
_ERROR_PLACE = re.compile(r" \([\w.-]+, line \d+\)$")


def hide_error_details(row: Row, reason_columns: Sequence[str]) -> None:
    """An exception of a user's code may quote any file, server or secret of their machine.

    No pattern finds them all, so only its type is published, and for an agent its place.
    """
    if (error := row.get("agent_error")) and not _OUR_WORDS.fullmatch(error):
        kind, place = _ERROR_KIND.match(error), _ERROR_PLACE.search(error)
        row["agent_error"] = (kind[0] if kind else "Error") + (place[0] if place else "")
    for name in reason_columns:
        for cells in (row, *row.get("turn_scores", ())):
            if found := _ERROR_TYPE.match(cells.get(name) or ""):
                cells[name] = found[0]


def redact_column(name: str, value: Any, found: list[str], policy: Policy) -> Any:
    """A copy of one cell of a dialogue's row. The kinds of the findings are added to `found`."""
    if isinstance(value, str):
        text, kinds = _redact_repeated(value, policy)
        found += kinds
        return text
    if name == "tool_calls":
        value = [
            call | {key: _redact_json(call[key], found, policy) for key in ("arguments", "result")}
            for call in value or ()
        ]
    elif name in _FIELD_COLUMNS:
        value = [
            entry | {"value": _redact_named(entry["name"], entry["value"], found, policy)}
            for entry in value or ()
        ]
    return redact_value(value, found, policy)


def redact_record(data: Any, found: list[str], policy: Policy, numbers: bool = False) -> Any:
    """A copy of JSON data, keys included, in which each value is read together with its key.

    With `numbers`, a whole number such as a card's may be replaced by a marker too.
    """

    def walk(value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {walk(key, ""): walk(item, str(key)) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item, name) for item in value]
        if isinstance(value, str) or (numbers and type(value) is int):
            text = redact_value(_redact_named(name, str(value), found, policy), found, policy)
            return value if text == str(value) else text
        return value

    return walk(data, "")


def redact_manifest(manifest: Manifest, policy: Policy) -> Manifest:
    """Recipes, questions and filters are a user's own text, and a failure may quote a persona."""
    ours = manifest.model_dump(mode="json", include=_MANIFEST_KEYS)
    theirs = manifest.model_dump(mode="json", exclude=_MANIFEST_KEYS)
    return Manifest.model_validate(ours | redact_record(theirs, [], policy))


def changed_lines(before: Row, after: Row) -> set[int]:
    """The lines whose text or tool arguments differ. Nobody is trained on a tool's result."""
    messages = zip(before["messages"], after["messages"], strict=True)
    calls = zip(before.get("tool_calls") or (), after.get("tool_calls") or (), strict=True)
    lines = {index for index, (old, new) in enumerate(messages) if old != new}
    lines |= {old["line"] for old, new in calls if old["arguments"] != new["arguments"]}
    return {index for index in lines if index < len(after["messages"])}


def _redact_named(name: str, text: str, found: list[str], policy: Policy) -> str:
    """Only its name shows that `hunter22` is a password."""
    label = f"{name.replace('_', ' ')}: "
    redacted, kinds = redact(label + text, policy)
    if not (kinds and redacted.startswith(label)):
        return text
    found += kinds
    return redacted.removeprefix(label)


def _redact_json(text: str | None, found: list[str], policy: Policy) -> str | None:
    """JSON stays JSON, and a detail is found behind an escape or in a bare number too."""
    kinds: list[str] = []
    try:
        data = redact_record(orjson.loads(text or ""), kinds, policy, numbers=True)
        redacted = orjson.dumps(data).decode()
    except orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError:
        return text
    found += kinds
    return redacted if kinds else text
