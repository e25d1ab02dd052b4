"""The part of the card that a build writes: its text and its two figures."""

import json
import shlex
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
import yaml
from matplotlib.figure import Figure

from spasm_hub.common.tables import Row
from spasm_hub.common.text import shortened
from spasm_hub.corpus.dataset import BuiltDataset
from spasm_hub.corpus.reasons import explain
from spasm_hub.dataset_card import markdown
from spasm_hub.dataset_card.contents import column_tables, config_table
from spasm_hub.dataset_card.metadata import splits_of
from spasm_hub.reporting.measures.frames import read_dialogues
from spasm_hub.reporting.measures.summary import summarise
from spasm_hub.reporting.presentation import figures, labels
from spasm_hub.reporting.presentation.drawing import render
from spasm_hub.reporting.presentation.findings import ecp_against_concat
from spasm_hub.reporting.presentation.page import templates
from spasm_hub.reporting.presentation.tables import score_breakdowns

FIGURES = {"lengths": "figures/lengths.png", "scores": "figures/scores.png"}
MAX_DRAWN_SCORES = 6
SMALL_DATASET = 20  # Dialogues. Its card has no plots, and no tables by group.
SAMPLE_LINES, SAMPLE_CHARACTERS = 8, 1200
_TEMPLATES = templates(__package__, finalize=markdown.escape)
_TEMPLATES.filters.update(
    table=markdown.table,
    code_block=markdown.code_block,
    explain=explain,
    link=markdown.link,
    python=json.dumps,
    shell=shlex.quote,
    yaml=partial(yaml.safe_dump, sort_keys=False, allow_unicode=True, default_flow_style=None),
)


class Body:
    def __init__(self, dataset: BuiltDataset) -> None:
        self._dataset = dataset
        self._dialogues = read_dialogues(dataset)
        self._data = summarise(dataset, self._dialogues)
        self._is_small = self._data["dialogues"] <= SMALL_DATASET
        self._breakdowns = {} if self._is_small else score_breakdowns(self._data)

    def figures(self) -> dict[str, bytes]:
        """Each figure's path in the dataset, and its bytes."""
        return {path: render(draw, "png") for path, draw in self._drawings().items()}

    def text(self, repo_id: str | None, header: dict[str, Any]) -> str:
        manifest, license = self._dataset.manifest, header.get("license")
        drawn = self._drawings()
        return _TEMPLATES.get_template("card.md.jinja").render(
            data=self._data,
            small=self._is_small,
            breakdowns=self._breakdowns,
            answer=ecp_against_concat(self._data)[:1],
            manifest=manifest,
            title=header.get("pretty_name"),
            licenses=license if isinstance(license, list) else list(filter(None, [license])),
            repo_id=repo_id,
            histories={group["history"] for group in self._data["scores"]["by_history"]},
            figures={name: path for name, path in FIGURES.items() if path in drawn},
            configs=config_table(self._dataset),
            columns=column_tables(manifest, self._data["measured"], self._is_small),
            sample=self._sample(),
            first_split=lambda config: next(iter(splits_of(manifest, config))),
        )

    def _drawings(self) -> dict[str, Callable[[], Figure]]:
        data = self._data
        if self._is_small:
            return {}
        drawings: dict[str, Callable[[], Figure]] = {
            FIGURES["lengths"]: partial(figures.lengths, data["lengths"], wide=True)
        }
        if data["unscored"] and (scores := labels.main_scores(data)[:MAX_DRAWN_SCORES]):
            by_domain = data["scores"]["by_domain"]
            drawings[FIGURES["scores"]] = partial(figures.score_grid, by_domain, scores, "domain")
        return drawings

    def _sample(self) -> Row:
        """Chosen by id and not by score, so that it does not flatter the dataset."""
        chosen = self._dialogues.sort(
            pl.col("num_turns") < 2, pl.col("history") == "concat", ~pl.col("has_persona"), "id"
        ).row(0, named=True)
        place = chosen["domain"], chosen["history"]
        shards = [s for s in self._dataset.shards() if (s.domain, s.history) == place]
        rows = self._dataset.scan_shards(shards).filter(id=chosen["id"])
        wanted = rows.select("persona", "scenario", "messages", "tool_calls")
        persona, scenario, messages, calls = wanted.collect().row(0)
        domain = self._dataset.manifest.domains.get(chosen["domain"])
        client, responder = ("client", "responder")
        if domain:
            client, responder = domain.client_role, domain.responder_role
        speakers = {"user": client, "assistant": responder}
        if client == responder:
            speakers = {"user": f"{client} (client)", "assistant": f"{responder} (responder)"}
        return chosen | {
            "persona": persona and _shorten(persona),
            "scenario": _shorten("; ".join(f"{f['name']}: {f['value']}" for f in scenario or ())),
            "lines": [
                (
                    speakers[message["role"]].capitalize(),
                    [call["name"] for call in calls or () if call["line"] == index],
                    _shorten(message["content"]),
                )
                for index, message in enumerate(messages[: SAMPLE_LINES // (1 + self._is_small)])
            ],
        }


def _shorten(text: str) -> str:
    return shortened(text, SAMPLE_CHARACTERS)
