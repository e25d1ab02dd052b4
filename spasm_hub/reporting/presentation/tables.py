"""Measures as tables of plain text. Whoever renders one escapes it."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from spasm_hub.common.bootstrap import Estimate
from spasm_hub.common.tables import Row
from spasm_hub.common.text import counted
from spasm_hub.corpus.manifest import Source
from spasm_hub.corpus.reasons import explain
from spasm_hub.reporting.measures.columns import Score
from spasm_hub.reporting.presentation import labels
from spasm_hub.reporting.presentation.labels import HISTORIES, NONE, number

MAX_SCORE_COLUMNS = 5  # More do not fit the Hub's column of text.


class Cell(NamedTuple):
    text: str
    detail: str = ""  # Small print under the text, such as an interval.


Rows = list[list[Cell | str]]


class Table:
    def __init__(
        self, names: Sequence[str], numbers: Sequence[str], rows: Sequence[Sequence[Cell | str]]
    ) -> None:
        """The columns of `names` come first, and are aligned left; then those of `numbers`."""
        self.headers = [*names, *numbers]
        self.first_number = len(names)
        self.rows = [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in rows]


def estimate(found: Estimate | None, form: str = ".3f") -> Cell:
    if not found or found["value"] is None:
        return Cell(NONE)
    ends = [number(found["low"], form), number(found["high"], form)]
    return Cell(number(found["value"], form), "no interval" if NONE in ends else " to ".join(ends))


def side_by_side(scores: Sequence[Score]) -> list[Sequence[Score]]:
    """The scores in even lots, each of which fits one table."""
    size = ceil(len(scores) / ceil(len(scores) / MAX_SCORE_COLUMNS)) if scores else 1
    return [scores[start : start + size] for start in range(0, len(scores), size)]


def breakdowns(by: Row, keys: Sequence[str], same: Sequence[str] = ()) -> dict[str, list[Row]]:
    """The groups under each `by_<key>` that splits the dialogues in a way not yet shown.

    Two splits are the same if their groups agree in all of `same`.
    """

    def contents(groups: list[Row]) -> list[str]:
        return sorted(repr([group.get(name) for name in ("history", *same)]) for group in groups)

    found: dict[str, list[Row]] = {}
    for key in keys:
        groups = by[f"by_{key}"]
        splits = len(groups) > len({group.get("history") for group in groups})
        if splits and contents(groups) not in map(contents, found.values()):
            found[key] = groups
    return found


def score_breakdowns(data: Row) -> dict[str, list[Row]]:
    keys = [key for key in ("domain", "pairing", "length") if f"by_{key}" in data["scores"]]
    return breakdowns(data["scores"], keys, ["dialogues", "mean_utterances", *data["measured"]])


def _group_table(groups: list[Row], key: str | None, numbers: list[str], rows: Rows) -> Table:
    """Puts each group's name and history mode before its numbers."""
    names = [[HISTORIES[group["history"]]] for group in groups]
    if key:
        for name, group in zip(names, groups, strict=True):
            name.insert(0, labels.group_name(group, key))
    headers = [key.capitalize(), "History"] if key else ["History"]
    return Table(headers, numbers, [[*a, *b] for a, b in zip(names, rows, strict=True)])


def _size(group: Row) -> Cell:
    return Cell(f"{group['dialogues']:,}", counted(group["personas"], "persona"))


def overall(groups: list[Row], scores: Sequence[Score], brief: bool = False) -> Table:
    """A row for each score, with its definition, and a column for each history mode."""
    rows: Rows = [
        [
            Cell(labels.heading(score), score["meaning"] if brief else labels.definition(score)),
            *(estimate(group[score["column"]], labels.form(score)) for group in groups),
        ]
        for score in scores
    ]
    if not (brief and rows):
        rows.append(["Dialogues", *map(_size, groups)])
        length = Cell(*labels.SHAPE["num_turns"][:2])
        rows.append([length, *(f"{group['mean_utterances']:.1f}" for group in groups)])
    return Table(["Score"], [HISTORIES[group["history"]] for group in groups], rows)


def scores(groups: list[Row], shown: Sequence[Score], key: str) -> Table:
    rows: Rows = [
        [_size(group), *(estimate(group[score["column"]], labels.form(score)) for score in shown)]
        for group in groups
    ]
    return _group_table(groups, key, ["Dialogues", *map(labels.heading, shown)], rows)


def pairings(models: list[Row]) -> Table:
    return Table(["Pairing", "Client", "Responder"], [], [list(row.values()) for row in models])


def ablation(found: Row, shown: Sequence[Score]) -> Table:
    """The modes' own means are left to `overall`."""
    named = {score["column"]: (labels.heading(score), labels.form(score)) for score in shown}
    named |= {column: (label.title, label.form) for column, label in labels.SHAPE.items()}
    rows: Rows = [
        [
            title,
            estimate(found[column]["difference"], f"+{form}"),
            *(number(found[column][d], "+.2f") for d in ("cohens_d", "paired_d")),
            f"{found[column]['difference']['n']:,}",
        ]
        for column, (title, form) in named.items()
    ]
    return Table(["Score"], ["ECP − CONCAT", "Cohen's d", "Paired d", "Twins"], rows)


def ablation_by(groups: list[Row], shown: Sequence[Score], key: str) -> Table:
    def difference(group: Row, score: Score) -> Cell:
        found = group[score["column"]]
        text, interval = estimate(found["difference"], f"+{labels.form(score)}")
        # Without an interval beside it, a d from a few pairs would only mislead.
        d = None if found["difference"]["low"] is None else found["cohens_d"]
        return Cell(text if d is None else f"{text} ({number(d, '+.2f')})", interval)

    rows: Rows = [
        [group[key], f"{group['pairs']:,}", *(difference(group, score) for score in shown)]
        for group in groups
    ]
    return Table([key.capitalize()], ["Twins", *map(labels.heading, shown)], rows)


def unscored(counts: list[Row]) -> Table:
    counts = [row | {"score": row["title"]} for row in counts if row["unscored"]]
    rows: Rows = [
        [
            f"{row['due']:,} {row['unit']}",
            Cell(f"{row['unscored']:,}", labels.share(row["unscored"], row["due"])),
            f"{row['dialogues_without_score']:,}",
        ]
        for row in counts
    ]
    return _group_table(counts, "score", ["Due", "Unscored", "Dialogues with none"], rows)


def correlations(found: list[Row], metrics: dict[str, Score]) -> Table:
    named = [
        row | {"scores": labels.listed(metrics[column]["title"] for column in row["scores"])}
        for row in found
    ]
    rows: Rows = [
        [f"{row['dialogues']:,}", *(estimate(row[r], "+.2f") for r in ("pearson", "spearman"))]
        for row in found
    ]
    return _group_table(named, "scores", ["Dialogues", "Pearson's r", "Spearman's ρ"], rows)


def geometry(groups: list[Row]) -> Table:
    def anova(f: float | None, p: float | None) -> Cell:
        if f is None or p is None:
            return Cell(NONE)
        return Cell(f"{f:,.1f}", "p < 0.001" if p < 0.001 else f"p = {p:.3f}")

    rows: Rows = [
        [
            _size(group),
            estimate(group["silhouette"]),
            number(group["davies_bouldin"], ".2f"),
            *(
                Cell(number(group[side]["mean"]), f"SD {number(group[side]['sd'])}")
                for side in ("within", "between")
            ),
            anova(**group["anova"]),
            anova(**group["shuffled_anova"]),
        ]
        for group in groups
    ]
    numbers = ["Dialogues", "Silhouette ↑", "Davies–Bouldin ↓", "Within ↓", "Between ↑"]
    numbers += ["ANOVA F", "Shuffled F"]
    return _group_table(groups, "pairing", numbers, rows)


def retrieval(groups: list[Row]) -> Table:
    def accuracy(at: Row) -> Cell:
        text, interval = estimate(at["accuracy"], ".2f")
        return Cell(f"{text} (chance {number(at['shuffled'], '.2f')})", interval)

    rows: Rows = [[*map(accuracy, group["retrieval"])] for group in groups]
    numbers = [f"Acc@{at['k']} ↑" for at in groups[0]["retrieval"]]
    return _group_table(groups, "pairing", numbers, rows)


def stop_reasons(counts: list[Row]) -> Table:
    named = [row | {"reason": _sentence(row["stop_reason"] or "not recorded")} for row in counts]
    rows: Rows = [[Cell(f"{row['dialogues']:,}", f"{row['share']:.1%}")] for row in counts]
    return _group_table(named, "reason", ["Dialogues"], rows)


def wording(groups: list[Row], key: str | None) -> Table:
    columns = {
        "client_words_per_line": ("Words a client line", ".1f"),
        "responder_words_per_line": ("Words a responder line", ".1f"),
        "words": ("Words sampled", ",.0f"),
        "distinct_1": ("Distinct-1", ".3f"),
        "distinct_2": ("Distinct-2", ".3f"),
        "mattr": ("MATTR", ".3f"),
    }
    rows: Rows = [
        [number(group[name], form) for name, (_, form) in columns.items()] for group in groups
    ]
    return _group_table(groups, key, [header for header, _ in columns.values()], rows)


def pool_coverage(fields: list[Row]) -> Table:
    rows: Rows = [
        [
            labels.field(row["field"]),
            Cell(row["commonest"], f"{row['commonest_share']:.0%} of the personas"),
            Cell(f"{row['used']:,} of {row['pool']:,}", f"{row['used'] / row['pool']:.0%}"),
        ]
        for row in fields
    ]
    return Table(["Field", "Commonest value"], ["Values used"], rows)


def tallies(counts: list[Row]) -> Table:
    rows = [
        [name, _sentence(row["reason"]), HISTORIES.get(row["history"], NONE), f"{row['count']:,}"]
        for stage, name in labels.STAGES.items()
        for row in counts
        if row["stage"] == stage
    ]
    return Table(["What", "Reason", "History"], ["Count"], rows)


def usage(records: list[Row]) -> Table:
    counts = {"requests": "Requests", "input_tokens": "Input tokens"}
    counts["output_tokens"] = "Output tokens"
    rows = [
        [
            *(labels.field(row["role"]), row["model"], ", ".join(row["served"]) or NONE),
            *(f"{row[name]:,}" for name in counts),
        ]
        for row in records
    ]
    return Table(["Role", "Model", "Served as"], list(counts.values()), rows)


def sources(records: list[Source]) -> Table:
    rows = [[r.name, r.license or "not recorded", r.credit or "not recorded"] for r in records]
    return Table(["Source", "Licence", "Credit"], [], rows)


def _sentence(reason: str) -> str:
    phrase = explain(reason)
    return phrase[:1].upper() + phrase[1:]
