"""What columns and values are called on a page, and how numbers are written."""

from collections.abc import Iterable
from typing import NamedTuple

from spasm_hub.common.tables import Row
from spasm_hub.reporting.measures.columns import Score

NONE = "–"
HISTORIES = {"ecp": "ECP", "concat": "CONCAT", "imported": "Imported"}
STAGES = {
    "persona": "Personas sampled again",
    "reply": "Replies generated again",
    "trim": "Replies trimmed",
    "dialogue": "Dialogues replaced or failed",
    "import": "Changed or left out on import",
    "build": "Dialogues kept out",
    "redaction": "Text redacted",
}


class Label(NamedTuple):
    title: str
    meaning: str
    form: str


# What the ablation compares beside the scores.
SHAPE = {
    "num_turns": Label("Utterances", "Lines of both speakers in a dialogue", ".2f"),
    "regenerations": Label("Regenerated replies", "Replies asked for again in a dialogue", ".3f"),
}
# What is compared with people.
WRITING = {
    "words_per_line": Label("Words in a line", "", ".1f"),
    "short_lines": Label("Short lines", "Of at most three words", ".1%"),
    "questions": Label("Lines with a question", "", ".1%"),
    "politeness": Label("Polite lines", "With a word such as please, thanks or sorry", ".1%"),
    "exclamations": Label("Lines with an exclamation mark", "", ".1%"),
    "dashes": Label("Lines with a dash", "", ".1%"),
    "lower_case_starts": Label("Lines that start in lower case", "", ".1%"),
    "unpunctuated_ends": Label("Lines that end without punctuation", "", ".1%"),
    "first_line_words": Label("Words in the first line", "", ".1f"),
    "first_line_share": Label("The first line's share of the words", "", ".1%"),
    "length_variation": Label(
        "Variation in line length", "Standard deviation over mean, within a dialogue", ".2f"
    ),
    "first_turn_diversity": Label(
        "First-turn diversity", "1 minus the share of words that two first lines share", ".3f"
    ),
    "distinct_1": Label("Distinct-1", "The share of different words", ".3f"),
    "distinct_2": Label("Distinct-2", "The share of different word pairs", ".3f"),
    "mattr": Label("MATTR", "The share of different words among 50 in a row", ".3f"),
    "hd_d": Label("HD-D", "The share of different words among 42 drawn at random", ".3f"),
    "yules_k": Label("Yule's K", "How often two words are the same, in 10,000 draws", ".0f"),
}


def heading(score: Score) -> str:
    """Its title, with an arrow that points the better way."""
    return f"{score['title']}\N{NO-BREAK SPACE}{'↑' if score['better'] == 'higher' else '↓'}"


def definition(score: Score) -> str:
    meaning = score["meaning"].strip()
    meaning += "" if meaning.endswith((".", "?", "!")) or not meaning else "."
    low, high = score["range"]
    if score["is_rate"]:
        extent = "It is the share of dialogues with a yes, where an unsure verdict counts in part"
    elif score["scale"]:
        extent = "Ratings of {} to {} are mapped onto 0 to 1".format(*score["scale"])
    else:
        extent = f"It runs from {low:g} to {high:g}"
    return f"{meaning} {extent}, and {score['better']} is better.".lstrip()


def form(score: Score) -> str:
    return ".1%" if score["is_rate"] else ".3f"


def main_scores(data: Row) -> list[Score]:
    """All that were measured, without their parts."""
    return [score for score in data["metrics"].values() if not score["part_of"]]


def number(value: float | None, form: str = ".3f") -> str:
    if value is None:
        return NONE
    sign, rest = ("+", form[1:]) if form.startswith("+") else ("", form)
    return format(value, f"{sign}z{rest}").replace("-", "−")


def share(part: int, whole: int) -> str:
    """Never 0.0% where there is some."""
    return "under 0.1%" if 0 < part < whole / 2000 else f"{part / max(whole, 1):.1%}"


def length(group: dict[str, int]) -> str:
    return "–".join(map(str, dict.fromkeys([group["shortest"], group["longest"]])))


def group_name(group: Row, key: str) -> str:
    return length(group) if key == "length" else group[key]


def field(name: str) -> str:
    return name.replace("_", " ")


def listed(parts: Iterable[str], word: str = "and") -> str:
    *others, last = parts
    return f"{', '.join(others)} {word} {last}" if others else last
