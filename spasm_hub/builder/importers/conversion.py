"""A draft as a dialogue record."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from spasm_hub.builder.importers.drafts import Draft
from spasm_hub.builder.importers.layout import Layout, Unusable
from spasm_hub.builder.importers.rows import RowReader, row_reader
from spasm_hub.builder.importers.speakers import cast
from spasm_hub.builder.importers.stop_tokens import without_stop_tokens
from spasm_hub.builder.importers.tools import ToolEvent, ToolLog
from spasm_hub.builder.importers.transcripts import Turn
from spasm_hub.common.column_names import USUAL_SPEAKERS, clients_persona_column, persona_owners
from spasm_hub.common.tables import Row, cell_text, column_name
from spasm_hub.common.text import clean_text, words
from spasm_hub.corpus.records import Briefing, Dialogue, Line, Persona, ToolCall
from spasm_hub.engines.text import without_reasoning
from spasm_hub.generation.domain import SHIPPED, Domain
from spasm_hub.generation.persona_file import MAX_PERSONA_CHARACTERS, persona_fields, written_id_in
from spasm_hub.recipes.models import without_folders

MAX_UTTERANCES = 1000
MAX_DIALOGUE_CHARACTERS = 200_000
_Fields = tuple[tuple[str, str], ...]
_JOBS = ("persona", "stop_reason", "responder_model", "system")
# The personas of the speaker who starts and of the other, who is the simulated one.
_BY_POSITION = ("p1", "p2")
_ALWAYS_READ = {"persona_fields", "client_model", "history", "rejected", *_BY_POSITION}
# In UTF-8, a control character has a byte below 32, 127 or 194.
_NO_CONTROL = bytes({9, 10, *range(32, 256)} - {127, 194})
_MARKUP = ("<", "[", "◁", "analysis", "assistantfinal")  # Each reasoning tag has one of these.
_MODEL_SETTING = re.compile(r"\bmodel(?:_name|_id)?=['\"]([^'\"]+)")


class _Columns(NamedTuple):
    jobs: dict[str, str]
    owners: dict[str, str]
    reader: RowReader | None


class Converted(NamedTuple):
    dialogue: Dialogue
    sides: dict[str, str]  # The file's name for each speaker -> client, responder, system or tool.


class Converter:
    def __init__(self, domain: Domain, layout: Layout, source: str) -> None:
        if domain.name in SHIPPED and not layout.language:  # Nobody said what the logs are in.
            domain = domain.model_copy(update={"language": None})
        self._domain, self._layout, self._source = domain, layout, source
        # A usual name keeps its side, whatever the domain calls its roles.
        roles = {column_name(name): side for side, name in domain.roles}
        self._roles = {name: side for name, side in roles.items() if name not in USUAL_SPEAKERS}
        self._columns = lru_cache(maxsize=256)(self._find_columns)
        self._sides = lru_cache(maxsize=256)(self._find_sides)
        self._briefed = lru_cache(maxsize=4096)(self._brief)
        self.joined = 0
        self.columns: dict[str, bool] = {}  # Each that was seen, and whether it is left out.
        self._used = {*_ALWAYS_READ, *layout.scenario_columns}

    def other_columns(self) -> list[str]:
        """Those that were left out, but for ids."""
        names = (name for name, is_other in self.columns.items() if is_other)
        return [n for n in names if n not in self._used and not re.search(r"(^|_)(uu)?id$", n)]

    def _find_columns(self, columns: tuple[str, ...], named: str | None, is_read: bool) -> _Columns:
        jobs = {job: self._layout.find(job, columns) or "" for job in _JOBS}
        reader = None if is_read else row_reader(columns, self._layout, named)
        self._used.update(jobs.values(), reader.columns if reader else ())
        if not is_read:
            self.columns.update(dict.fromkeys(columns, True))
        return _Columns(jobs, persona_owners(columns), reader)

    def convert(self, draft: Draft) -> Converted:
        """Raises `Unusable`. What is left out of a usable dialogue is counted in the draft."""
        row, turns = draft.row, draft.turns
        if draft.problem:
            raise Unusable(draft.problem)
        if row.get("history") == "concat":
            raise Unusable("no_ecp_baseline")  # As `imported` it would pass for a sound dialogue.
        jobs, owners, reader = self._columns(tuple(row), draft.column, turns is not None)
        if turns is None:
            if not reader:
                raise Unusable("empty")
            turns = reader.read(draft, self._layout, owners, reader.columns)
        names = tuple([turn[0] for turn in turns if type(turn) is tuple])  # No tool event is.
        sides = self._cast(draft, names, jobs["persona"], owners)
        turns, stop_reason = without_stop_tokens(turns, draft.removed)
        scenario = draft.scenario | self._scenario(row)
        whole = "".join([turn[-1] for turn in turns])
        size = len(whole) + sum(map(len, scenario.values()))
        if len(turns) > MAX_UTTERANCES or size > MAX_DIALOGUE_CHARACTERS:
            raise Unusable("too_long")
        lines, tool_calls, prompts, joined = _lines(turns, sides, draft.removed, whole)
        described = self._persona(draft, sides, jobs["persona"], owners)
        fields = persona_fields(row["persona_fields"]) if "persona_fields" in row else {}
        persona, briefing = self._briefed(
            cell_text(described), tuple(fields.items()), tuple(scenario.items())
        )
        if persona and (written_id := written_id_in(row, persona.description)):
            persona = replace(persona, stored_id=written_id)
        if prompt := "\n\n".join(prompts) or cell_text(row.get(jobs["system"])):
            briefing = replace(briefing, responder_prompt=prompt)
        self.joined += joined
        dialogue = Dialogue(
            domain=self._domain.name,
            history="imported",
            lines=lines,
            briefing=briefing,
            persona=persona,
            stop_reason=cell_text(row.get(jobs["stop_reason"])) or stop_reason,
            client_model=_model(row.get("client_model")),
            responder_model=_model(row.get(jobs["responder_model"] or "model")),
            source=self._source,
            scenario=scenario,
            tool_calls=tool_calls,
        )
        return Converted(dialogue, sides)

    def _cast(
        self, draft: Draft, names: tuple[str, ...], column: str, owners: Mapping[str, str]
    ) -> dict[str, str]:
        """Also finds the personas that the row gives by speaker, as they may say who is who."""
        row, roles, first_choice = draft.row, self._roles, tuple(owners)
        if isinstance(cell := row.get(column), dict):
            by_name = {column_name(name): persona for name, persona in cell.items()}
            if any(name in by_name for name in names):
                draft.personas = {name: _without_metadata(by_name.get(name)) for name in names}
                roles = _stated_roles(draft.personas) | roles
        elif not column and "p2" in row:
            speakers = tuple(dict.fromkeys(names))
            draft.personas = dict(zip(speakers, map(row.get, _BY_POSITION), strict=False))
            first_choice = speakers[1:2]
        return self._sides(names, tuple(roles.items()), first_choice)

    def _find_sides(
        self, names: tuple[str, ...], roles: _Fields, owners: tuple[str, ...]
    ) -> dict[str, str]:
        return cast(names, self._layout, dict(roles), owners)

    def _scenario(self, row: Row) -> dict[str, str]:
        """A column that holds an object, or a dataset's `scenario`, gives a field for each key."""
        scenario: dict[str, str] = {}
        for name in self._layout.scenario_columns:
            cell = row.get(name)
            entries = isinstance(cell, list) and all(isinstance(item, dict) for item in cell)
            if fields := persona_fields(cell) if entries or isinstance(cell, dict) else None:
                scenario |= fields
            elif text := cell_text(cell):
                scenario[name] = text
        return scenario

    def _brief(
        self, description: str, fields: _Fields, scenario: _Fields
    ) -> tuple[Persona | None, Briefing]:
        if len(description) > MAX_PERSONA_CHARACTERS:
            raise Unusable("persona_too_long")
        persona = Persona(description, dict(fields)) if words(description) else None
        return persona, self._domain.brief(persona, 0, dict(scenario))

    def _persona(
        self, draft: Draft, sides: Mapping[str, str], column: str, owners: Mapping[str, str]
    ) -> object:
        own = [text for name, text in draft.personas.items() if sides.get(name) == "client"]
        # A table's only persona is the client's, on whichever row it stands.
        if own or len(draft.personas) > 1:
            return next(filter(None, own), None)
        if not column and owners:
            # `student_profile` is Ann's if Ann is the client, but not if the teacher is.
            swapped = any(
                USUAL_SPEAKERS.get(name) == "responder" and side == "client"
                for name, side in sides.items()
            )
            usual = {} if swapped else USUAL_SPEAKERS | self._roles
            clients = [name for name in owners if sides.get(name, usual.get(name)) == "client"]
            column = clients_persona_column(owners.values(), clients) or ""
            self._used.add(column)
        return draft.row.get(column)


def _without_metadata(persona: Any) -> Any:
    """sdialog keeps a persona's id and its writer's settings under `_metadata`."""
    if not isinstance(persona, dict):
        return persona
    return {name: value for name, value in persona.items() if not name.startswith("_")}


def _stated_roles(personas: Mapping[str, Any]) -> dict[str, str]:
    """Speaker -> side, where a persona's `role` is a usual name."""
    roles = {
        name: USUAL_SPEAKERS.get(column_name(cell_text(persona.get("role"))))
        for name, persona in personas.items()
        if isinstance(persona, dict) and name not in USUAL_SPEAKERS
    }
    return {name: side for name, side in roles.items() if side}


def _model(cell: Any) -> str | None:
    """Its name alone: not its settings, nor the path by which a local server logs it."""
    if isinstance(cell, dict):
        cell = next(filter(None, map(cell.get, ("name", "model", "model_name", "id"))), None)
    if not cell or isinstance(cell, dict) or not (name := cell_text(cell)):
        return None
    return without_folders(found[1] if (found := _MODEL_SETTING.search(name)) else name)


def _lines(
    turns: Sequence[Turn | ToolEvent], sides: Mapping[str, str], removed: Counter[str], whole: str
) -> tuple[list[Line], list[ToolCall], list[str], int]:
    """Alternating lines, the tool calls, the system prompts, and how many turns were joined.

    `whole` is all the text, in which one search shows that most dialogues need no cleaning.
    """
    has_controls = bool(whole.encode(errors="replace").translate(None, _NO_CONTROL))
    has_markup = any(map(whole.__contains__, _MARKUP))
    tools = ToolLog(sides, removed)
    lines: list[Line] = []
    prompts: list[str] = []
    joined = 0
    for turn in turns:
        if isinstance(turn, ToolEvent):
            tools.add(turn, lines)
            continue
        name, text = turn
        if (side := sides.get(name)) == "client":
            tools.end_turn()
        if has_controls:
            text = clean_text(text)
        if (
            has_markup
            and side == "responder"
            and (spoken := without_reasoning(text)) != text.strip()
        ):
            removed["reasoning_text"] += 1
            text = spoken
        if side == "tool":
            removed["line_of_a_tool"] += 1
        elif not text.strip(" \n\t\u200b\ufeff"):
            removed["line_empty"] += 1
        elif side is None:
            removed["line_without_speaker"] += 1
        elif side == "system" and lines:
            removed["line_of_the_system"] += 1
        elif side == "system":
            prompts.append(text)
        elif lines and lines[-1].speaker == side:
            lines[-1] = lines[-1]._replace(text=f"{lines[-1].text}\n{text}")
            joined += 1
        else:
            lines.append(Line("client" if side == "client" else "responder", text))
    if len(lines) < 2:
        raise Unusable("one_speaker" if lines else "empty")
    return lines, tools.calls(lines), prompts, joined
