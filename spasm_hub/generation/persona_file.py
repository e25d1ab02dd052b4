"""A user's own file of personas."""

import os

from spasm_hub.common.column_names import COLUMNS, USUAL_SPEAKERS, clients_persona_column
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import notice
from spasm_hub.common.tables import Row, cell_text, stream_table
from spasm_hub.common.text import words
from spasm_hub.corpus.identity import is_written_id
from spasm_hub.corpus.records import Persona

MAX_PERSONAS = 1_000_000
MAX_PERSONA_CHARACTERS = 20_000
_SUMMARY_ROWS = ("total", "grand total", "sum", "average")
_CLIENTS = {name for name, side in USUAL_SPEAKERS.items() if side == "client"}
_EXPECTED = {
    *COLUMNS["persona"],
    *(f"{n}_{end}" for n in _CLIENTS for end in ("persona", "profile")),
}


def read_personas(path: str | os.PathLike[str]) -> list[Persona]:
    """The persona column as written, in file order. Other columns but a dialogue become fields."""
    personas: dict[str, Persona] = {}
    repeats: list[str] = []
    for count, (place, row) in enumerate(stream_table(path, _EXPECTED), 1):
        if count > MAX_PERSONAS:
            raise SpasmError(f"{path} is past the limit of {MAX_PERSONAS:,} personas.")
        persona = _persona(row, f"{path}, {place}")
        if personas.setdefault(persona.id, persona) is not persona:
            repeats.append(place)
    if not personas:
        raise SpasmError(f"{path} holds no personas. Write one a row, in a `persona` column.")
    if repeats:
        notice(
            f"{path}: rows that repeat an earlier persona are used once "
            f"({len(repeats):,} of them, the first at {repeats[0]})."
        )
    return list(personas.values())


def persona_fields(cell: object) -> dict[str, str]:
    """Fields from an object, or from a dataset's list of {name, value}. Empty ones are left out."""
    if isinstance(cell, list):
        cell = {
            cell_text(entry.get("name")): entry.get("value")
            for entry in cell
            if isinstance(entry, dict)
        }
    pairs = cell.items() if isinstance(cell, dict) else ()
    return {str(name): text for name, value in pairs if name and (text := cell_text(value))}


def is_summary_row(first_cell: str) -> bool:
    return first_cell.casefold().rstrip(":") in _SUMMARY_ROWS


def _persona(row: Row, origin: str) -> Persona:
    if not (column := clients_persona_column(row, _CLIENTS)):
        raise SpasmError(
            f"{origin} has no `persona` column, only: {', '.join(row)[:300]}. "
            "Give that name to the column with the descriptions."
        )
    description = cell_text(row.pop(column))
    if len(description) > MAX_PERSONA_CHARACTERS:
        raise SpasmError(
            f"{origin}: the persona is past the limit of {MAX_PERSONA_CHARACTERS:,} characters."
        )
    if not words(description):
        raise SpasmError(f"{origin}: the persona is empty. Describe it, or remove the row.")
    if is_summary_row(description):
        raise SpasmError(f"{origin}: '{description}' is a spreadsheet's summary. Remove the row.")
    nested = persona_fields(row.pop("persona_fields", None))
    others = {name: cell for name, cell in row.items() if name not in COLUMNS["dialogue"]}
    return Persona(description, persona_fields(others) | nested, written_id_in(row, description))


def written_id_in(row: Row, description: str) -> str | None:
    """A persona that was written from a dialogue keeps its split only with its id."""
    id_ = cell_text(cell) if (cell := row.get("persona_id")) else ""
    return id_ if is_written_id(id_, description) else None
