"""All that a page shows, as its address holds it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, PositiveInt

from spasm_hub.common.settings import parse_settings

MAX_SEARCH_CHARACTERS = 500
_ABOUT_SCORES = ("score", "at_least", "at_most", "order", "flagged")


def _number(typed: Any) -> Any:
    if not isinstance(typed, str):
        return typed
    try:
        return float(typed.replace(",", ".")) if typed.strip(" .,-") else None
    except ValueError:
        raise ValueError(f"'{typed}' is not a score. Type a number such as 0.5.") from None


Bound = Annotated[FiniteFloat | None, BeforeValidator(_number)]


class Query(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str | None = None  # The open dialogue. With none, it is the first in the list.
    q: str = Field("", max_length=MAX_SEARCH_CHARACTERS)
    config: str | None = None
    pairing: str | None = None
    score: str | None = None  # The column that the bounds and the order apply to.
    at_least: Bound = None
    at_most: Bound = None
    order: Literal["stored", "lowest", "highest"] = "stored"
    flagged: bool = False
    labelled: bool | None = None
    sample: PositiveInt | None = None
    seed: int = Field(0, ge=0, lt=2**63)
    ask: str | None = None  # The one metric to label. With none, all are asked about.
    twins: bool = False
    blind: bool = False

    @classmethod
    def parse(cls, parameters: Mapping[str, str], blind: bool = False) -> Query:
        """A blind query cannot filter or sort by a score, which would give the score away."""
        given = {name: value for name, value in parameters.items() if value.strip()}
        query = parse_settings(cls, given, "the filters")
        if not (blind or query.blind):
            return query
        return cls(**query.model_dump(exclude={*_ABOUT_SCORES, "blind"}), blind=True)

    def address(self, path: str = "/", **changes: Any) -> str:
        values = self.model_copy(update=changes).model_dump(exclude_defaults=True)
        plain = {name: int(v) if isinstance(v, bool) else v for name, v in values.items()}
        return f"{path}?{urlencode(plain)}" if plain else path
