"""`report`: the papers' measures of a dataset, as one HTML file and as JSON."""

import os
from dataclasses import dataclass
from pathlib import Path

import orjson

from spasm_hub.common.display import Displayed
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.output_files import writable
from spasm_hub.common.tables import Row
from spasm_hub.common.text import clean_text
from spasm_hub.corpus.dataset import BuiltDataset, DatasetSource, open_dataset
from spasm_hub.corpus.people import read_people
from spasm_hub.recipes.default_models import default_model
from spasm_hub.recipes.loading import RecipeSource, load_recipe
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.reporting.human_likeness.matching import MAX_PAIRS
from spasm_hub.reporting.measures import shape
from spasm_hub.reporting.measures.correlations import correlations
from spasm_hub.reporting.measures.frames import judged_metrics, read_dialogues
from spasm_hub.reporting.measures.people import human_likeness
from spasm_hub.reporting.measures.persona_space import persona_space
from spasm_hub.reporting.measures.scores import probe_curves, scores_by_length
from spasm_hub.reporting.measures.summary import summarise
from spasm_hub.reporting.presentation.findings import findings
from spasm_hub.reporting.presentation.page import render_page

REPORT_NAME = "report.html"


@dataclass(frozen=True)
class Report(Displayed):
    data: Row  # Every figure on the page.
    path: Path

    def to_json(self) -> str:
        return orjson.dumps(self.data, option=orjson.OPT_INDENT_2).decode()

    def __str__(self) -> str:
        parts = [
            "\n".join([topic, *(f"  {clean_text(sentence)}" for sentence in sentences)])
            for topic, sentences in self.data["findings"].items()
        ]
        return "\n\n".join([*parts, f"Wrote {self.path}"])


def report(
    dataset: DatasetSource,
    out: str | os.PathLike[str] | None = None,
    *,
    embedder: str | None = None,
    recipe: RecipeSource | None = None,
    geometry: bool = True,
    human: DatasetSource | None = None,
) -> Report:
    """Measure a dataset, and write the page to `out`: by default `report.html` in its folder.

    An `out` that ends in `.json` gets the data instead. Geometry and retrieval use `embedder`, a
    sentence-transformers model, or else the `judge.embedder` of `recipe`, which may be a server.
    `human` is a dataset of people's dialogues, with which the client's lines are compared.
    """
    built = open_dataset(dataset)
    spec = _embedder(embedder, recipe, built)
    people = None if human is None else open_dataset(human)
    path = _destination(built, out)
    result = Report(measure(built, spec if geometry else None, people), path)
    text = result.to_json() if path.suffix.lower() == ".json" else render_page(result.data)
    path.write_text(text, encoding="utf-8")
    return result


def measure(
    dataset: BuiltDataset, embedder: ModelSpec | None, people: BuiltDataset | None = None
) -> Row:
    dialogues = read_dialogues(dataset)
    # First, since it refuses too few dialogues, and embedding can take an hour.
    likeness = (
        human_likeness(dataset, dialogues, read_people(people, MAX_PAIRS)) if people else None
    )
    data = summarise(dataset, dialogues, ablation_by=("pairing", "domain"))
    data["name"] = data["name"] or dataset.repo_id
    data["scores"]["by_length"] = scores_by_length(dialogues, list(data["metrics"].values()))
    data["drift_curves"] = probe_curves(dataset, dialogues)
    data["correlations"] = correlations(dialogues, judged_metrics(dataset))
    dialogues = shape.with_text(dataset, dialogues)
    data |= {
        "wording": {f"by_{key}": shape.wording(dialogues, key) for key in ("domain", "pairing")},
        "pool_coverage": shape.pool_coverage(dataset),
        "geometry": persona_space(dialogues, embedder) if embedder else None,
        "human_likeness": likeness,
    }
    return {"findings": findings(data)} | data


def _embedder(name: str | None, recipe: RecipeSource | None, dataset: BuiltDataset) -> ModelSpec:
    if recipe is None:
        languages = [domain.language for domain in dataset.manifest.domains.values()]
        return ModelSpec(engine="embedder", model=name or default_model("embedder", languages))
    if name:
        raise SpasmError("--embedder and --recipe both name the embedder. Give one of them.")
    return load_recipe(recipe).embedder_spec


def _destination(dataset: BuiltDataset, out: str | os.PathLike[str] | None) -> Path:
    """Checked before the work, which can take an hour."""
    if out is not None:
        path = Path(out).expanduser()
    elif dataset.repo_id:
        path = Path(f"{dataset.repo_id.replace('/', '--')}-{REPORT_NAME}")
    else:
        path = dataset.folder
    if path.is_dir() or not path.suffix:
        path /= REPORT_NAME
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        raise SpasmError(
            f"--out takes a folder, or a file that ends in .html or .json: not {path}."
        )
    if path.resolve() in {(dataset.folder / name).resolve() for name in dataset.manifest.files}:
        raise SpasmError(f"{path} is part of the dataset. Give --out another name.")
    return writable(path, "--out")
