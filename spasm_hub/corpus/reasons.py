"""The short codes of tallies, row errors and stop reasons, in words."""

import re
from functools import cache
from importlib.resources import files

import yaml


def explain(reason: str) -> str:
    """A phrase in lower case. A code that is not ours, as from an import, loses its underscores."""
    known = _phrases().get(reason.removeprefix("dialogue_"))  # An import marks what it drops whole.
    return known or (reason if " " in reason else reason.replace("_", " "))


def without_score(reason: str | None) -> str | None:
    """A judge's reason, to show beside its score. The `nli` judge's begin with that score."""
    return reason and re.sub(r"^Score [01]\.\d\d: ", "", reason)


@cache
def _phrases() -> dict[str, str]:
    return yaml.safe_load(files(__package__).joinpath("reasons.yaml").read_bytes())
