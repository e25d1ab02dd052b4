"""Prompt files, and filling their `{placeholders}`."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from spasm_hub.common.settings import read_yaml
from spasm_hub.corpus.records import Line, ToolCall
from spasm_hub.runs.pins import session_prompts

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LONGEST_TOOL_TEXT = 2000


def fill(template: str, values: Mapping[str, object]) -> str:
    """One pass, so that braces inside a value stay text."""
    return PLACEHOLDER.sub(lambda match: str(values[match[1]]), template).strip()


def prompts(name: str) -> dict[str, Any]:
    """A prompt file's texts: the run's own inside a `RunSession`, else the shipped ones."""
    room, shipped = _shipped(name)
    if not (pinned := session_prompts.get()):
        return shipped
    # A key that a judge's file has gained would change how the run's scores are measured.
    return pinned.texts(name, shipped, add_new_keys=room != "judging")


@cache
def _shipped(name: str) -> tuple[str, dict[str, Any]]:
    """Each room keeps its own in `prompt_files/`."""
    (path,) = Path(__file__).parents[1].glob(f"*/prompt_files/{name}.yaml")
    return path.parents[1].name, read_yaml(path)


def transcript(lines: Sequence[Line], start: int = 0, tool_calls: Sequence[ToolCall] = ()) -> str:
    """One row for each line and each tool call, so that none can pose as another.

    `start` is the position of the first line in its dialogue. Lines are numbered from 1.
    """
    rows = []
    for at in range(start, start + len(lines) + 1):
        for call in tool_calls:
            if call.line == at:
                used = f"{call.name}({call.arguments}), which gave: {call.result}"
                rows.append(f"(The RESPONDER used the tool {used[:_LONGEST_TOOL_TEXT]})")
        for speaker, text in lines[at - start : at - start + 1]:
            rows.append(f"{at + 1}. {speaker.upper()}: {text}")
    return "\n".join(" ".join(row.split()) for row in rows)
