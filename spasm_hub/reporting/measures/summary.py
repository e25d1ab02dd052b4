"""The measures that are cheap enough for every build. The card shows them; the report adds more."""

from collections.abc import Sequence

import polars as pl

from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import BuiltDataset
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.scores import doubt_about_judge
from spasm_hub.reporting.measures.ablation import ablation
from spasm_hub.reporting.measures.frames import judged_metrics
from spasm_hub.reporting.measures.scores import measured, scores_by, unscored
from spasm_hub.reporting.measures.shape import counts_by
from spasm_hub.validation.copies import count_copies


def summarise(
    dataset: BuiltDataset, dialogues: pl.DataFrame, ablation_by: Sequence[str] = ()
) -> Row:
    manifest, judged = dataset.manifest, judged_metrics(dataset)
    judge = manifest.judge
    scores = measured(dialogues, manifest.metrics)
    columns = [score["column"] for score in scores]
    models = dialogues.select("pairing", "client_model", "responder_model").drop_nulls().unique()
    own = manifest.filters[-1] if manifest.filters and manifest.settings.where else None
    return {
        "name": manifest.settings.name,
        "build_id": manifest.build_id,
        "dialogues": len(dialogues),
        "personas": dialogues.filter("has_persona")["owner"].n_unique(),
        "utterances": dialogues["num_turns"].sum(),
        "judge": judge.name if judge and judge.model else None,
        "judge_model": judge.model if judge else None,
        "drift_embedder": judge.embedder if judge else None,
        "pairings": models.sort(models.columns).to_dicts(),
        "measured": columns,
        "unmeasured": [metric.title for metric in manifest.metrics if metric.column not in columns],
        "metrics": dict(zip(columns, scores, strict=True)),
        "scores": {
            "by_history": scores_by(dialogues, scores),
            "by_domain": scores_by(dialogues, scores, "domain"),
            "by_pairing": scores_by(dialogues, scores, "pairing"),
        },
        "unscored": unscored(dataset, dialogues),
        "doubts": list(filter(None, (_doubt(dialogues, metric) for metric in judged))),
        "ablation": ablation(dialogues, columns, ablation_by),
        "lengths": counts_by(dialogues, "num_turns"),
        "stop_reasons": counts_by(dialogues, "stop_reason"),
        "copies": count_copies(dataset).model_dump(),
        "coverage": manifest.coverage.model_dump() if manifest.coverage else None,
        "filters": [one.model_dump() | {"inherited": one is not own} for one in manifest.filters],
        "usage": [usage.model_dump() for usage in manifest.usage],
        "tallies": [tally.model_dump() for tally in manifest.tallies],
    }


def _doubt(dialogues: pl.DataFrame, metric: MetricDeclaration) -> str | None:
    failed, scored = (int(dialogues[f"{n}:{metric.column}"].sum()) for n in ("failed", "scored"))
    return doubt_about_judge(metric.model_copy(update={"name": metric.title}), failed, scored)
