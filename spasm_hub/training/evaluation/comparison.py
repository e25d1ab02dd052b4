"""What an evaluation found: each model's scores at each length, beside the signs of blandness."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from spasm_hub.common.bootstrap import mean_interval
from spasm_hub.common.display import Displayed
from spasm_hub.common.tables import Row
from spasm_hub.common.text import words
from spasm_hub.common.text_table import text_table
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.dataset_card.markdown import escape
from spasm_hub.judging.metric import mean
from spasm_hub.reporting.statistics.lexical import lexical_diversity
from spasm_hub.training.evaluation.figures import figure
from spasm_hub.training.evaluation.people_tables import people_tables
from spasm_hub.training.evaluation.scored_dialogue import ScoredDialogue
from spasm_hub.training.export.markdown import code_span

_STYLE = {"words": "Words a line", "distinct_2": "Distinct-2"}
_OWN_KEYS = {*_STYLE, "model", "length", "completed", "unscored", "change"}
_METRICS_IN_A_TABLE = 3


def row_key(metric: MetricDeclaration) -> str:
    """Its name, unless that is one of a row's own keys."""
    return f"{metric.name}_metric" if metric.name in _OWN_KEYS else metric.name


@dataclass(frozen=True)
class Comparison(Displayed):
    folder: Path
    setting: dict[str, Any]
    rows: list[Row]  # One for each length and model.
    metrics: Sequence[MetricDeclaration]
    assistant_loss: list[Row] = field(default_factory=list)  # One for each local model.
    human_likeness: Row | None = None

    def to_json(self) -> str:
        found = {
            "setting": self.setting,
            "metrics": {row_key(metric): metric.model_dump() for metric in self.metrics},
            "rows": self.rows,
            "assistant_loss": self.assistant_loss,
            "human_likeness": self.human_likeness,
        }
        return orjson.dumps(found, option=orjson.OPT_INDENT_2).decode()

    def save(self, dialogues: Mapping[str, Sequence[ScoredDialogue]]) -> None:
        from spasm_hub.training.evaluation.comparison_plot import plot

        lengths = sorted({row["length"] for row in self.rows})
        (self.folder / "results.json").write_text(self.to_json(), "utf-8")
        (self.folder / "results.md").write_text(f"{self.tables()}\n", "utf-8")
        with (self.folder / "dialogues.jsonl").open("wb") as file:
            for model, own in dialogues.items():
                records = ({"model": model} | one.record(self.metrics, lengths) for one in own)
                file.writelines(orjson.dumps(record) + b"\n" for record in records)
        plot(self.rows, _titles(self.metrics) | _STYLE, self.folder / "plot.png")

    def tables(self) -> str:
        """Markdown that is aligned, so that it reads in a terminal too."""
        scored = [metric for metric in self.metrics if metric.method != "text"]
        groups = [
            _titles(scored[start : start + _METRICS_IN_A_TABLE])
            for start in range(0, len(scored), _METRICS_IN_A_TABLE)
        ]
        from_text = _titles([metric for metric in self.metrics if metric.method == "text"])
        personas, judge = self.setting["personas"], self.setting["judge"]
        judged = f", judged by {code_span(judge['model'])}" if judge else ""
        played = f"{personas['test']:,} test and {personas['fresh']:,} fresh personas"
        if personas.get("people"):
            played = f"{personas['people']:,} held-out people"
        first = code_span(self.rows[0]["model"])
        parts = [
            f"{played}{judged}. "
            "Brackets hold 95% intervals over personas. ↓ marks where lower is better.",
            *(_table(self.rows, titles) for titles in groups),
            _table(self.rows, _STYLE | from_text | {"completed": "Completed"}, intervals=False),
        ]
        if groups and (changes := [row | row["change"] for row in self.rows if row["change"]]):
            parts.append(f"Change from {first}, paired by persona and seed:")
            parts += [_table(changes, titles) for titles in groups]
        longest = self.rows[-1]["length"]
        if unscored := sum(row["unscored"] for row in self.rows if row["length"] == longest):
            parts.append(f"{unscored:,} verdicts are missing, and are left out of the means.")
        if self.human_likeness:
            parts += people_tables(self.human_likeness)
        if self.assistant_loss:
            cells = [
                [code_span(row["model"]), figure(row["loss"]), figure(row["change"])]
                for row in self.assistant_loss
            ]
            parts += [
                "Loss on ordinary assistant replies, in nats a token. A rise means that a model "
                "has moved away from being an assistant. The intervals are over replies.",
                text_table(["Model", "Loss ↓", "Change from the first"], cells, markdown=True),
            ]
        return "\n\n".join(parts)

    def __str__(self) -> str:
        return f"{self.tables()}\n\nThe plot, the figures and every dialogue are in {self.folder}"


def compare(
    dialogues: Mapping[str, Sequence[ScoredDialogue]],
    metrics: Sequence[MetricDeclaration],
    length: int,
) -> list[Row]:
    """A row for each model. All have the same personas and seeds, in the same order."""
    first = next(iter(dialogues))
    personas = [one.owner for one in dialogues[first]]
    texts = {model: [one.client_texts(length) for one in own] for model, own in dialogues.items()}
    distinct = _distinct_2(texts)

    def means(model: str, metric: MetricDeclaration) -> np.ndarray:
        return np.array([mean(one.values(metric, length)) for one in dialogues[model]], float)

    def row(model: str) -> Row:
        sizes = [mean(len(words(text)) for text in said) for said in texts[model]]
        return {
            "model": model,
            "length": length,
            **{row_key(m): mean_interval(means(model, m), personas, m.range) for m in metrics},
            "words": mean_interval(np.array(sizes, float), personas),
            "distinct_2": distinct[model],
            "completed": mean(float(len(said) == length // 2) for said in texts[model]),
            "unscored": sum(
                one.values(metric, length).count(None)
                for one in dialogues[model]
                for metric in metrics
                if metric.method != "text"
            ),
            "change": {
                row_key(m): mean_interval(means(model, m) - means(first, m), personas)
                for m in (metrics if model != first else ())
            },
        }

    return list(map(row, dialogues))


def _distinct_2(texts: Mapping[str, list[list[str]]]) -> dict[str, float | None]:
    """On equally many words of each model, since the share falls as a text grows."""
    lines = {model: [line for said in own for line in said] for model, own in texts.items()}
    totals = [lexical_diversity(own)["words"] for own in lines.values()]
    sample = min(filter(None, totals), default=1)
    return {model: lexical_diversity(own, sample)["distinct_2"] for model, own in lines.items()}


def _titles(metrics: Sequence[MetricDeclaration]) -> dict[str, str]:
    return {row_key(m): m.title + " ↓" * (m.better == "lower") for m in metrics}


def _table(rows: Sequence[Row], titles: Mapping[str, str], intervals: bool = True) -> str:
    cells = [
        [
            row["length"],
            code_span(row["model"]),
            *(figure(row[key], 1 if key == "words" else 3, intervals) for key in titles),
        ]
        for row in rows
    ]
    headers = ["Utterances", "Model", *map(escape, titles.values())]
    return text_table(headers, cells, left=2, markdown=True)
