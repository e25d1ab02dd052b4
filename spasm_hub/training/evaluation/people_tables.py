"""Several simulators beside the same people, as Markdown."""

from collections.abc import Mapping

from spasm_hub.common.bootstrap import Estimate
from spasm_hub.common.tables import Row
from spasm_hub.common.text_table import text_table
from spasm_hub.dataset_card.markdown import escape
from spasm_hub.reporting.presentation.labels import WRITING, number
from spasm_hub.reporting.presentation.people import sentences
from spasm_hub.training.evaluation.figures import figure
from spasm_hub.training.export.markdown import code_span


def people_tables(found: Row) -> list[str]:
    models: Mapping[str, Row] = found["models"]
    halves = found["people_vs_people"]
    rows = {code_span(name): row for name, row in models.items()}
    rows["Half of the people"] = halves
    parts = [
        f"Each model took the place of {found['people']:,} held-out people. The AUC is how well a "
        "classifier tells its lines from theirs, where 0.5 is not at all, and the AUC by style "
        "leaves out the words that tell the topic. The ending F1 is 1 if it leaves just where "
        "each person did. The last row sets one half of the people against the other.",
        text_table(
            ["Model", "AUC ↓", "AUC by style ↓", "Ending F1"],
            [
                [name, *(figure(row.get(key)) for key in ("auc", "style_auc", "ending_f1"))]
                for name, row in rows.items()
            ],
            markdown=True,
        ),
    ]
    if compared := {name: row for name, row in models.items() if "auc" in row}:
        parts.append(_features(compared, halves))
    for name, row in models.items():
        said = sentences(row | {"people_vs_people": None}) if name in compared else [row["problem"]]
        parts.append(f"{code_span(name)}: {escape(' '.join(said))}")
    return parts


def _features(models: Mapping[str, Row], halves: Row) -> str:
    first = next(iter(models.values()))
    cells = []
    for kind in ("style", "variety"):
        for name, pair in first[kind].items():
            title, _, form = WRITING[name]
            values = [*(row[kind][name]["simulated"] for row in models.values()), pair["people"]]
            sides = ("simulated", "people") if kind in halves else ()
            both = " and ".join(_value(halves[kind][name][side], form) for side in sides)
            cells.append([title, *(_value(value, form) for value in values), both or "–"])
    headers = ["Measure", *map(code_span, models), "People", "Their two halves"]
    return text_table(headers, cells, markdown=True)


def _value(found: Estimate | float | None, form: str) -> str:
    return number(found["value"] if isinstance(found, dict) else found, form)
