"""A dataset's clients beside the people in another dataset."""

import polars as pl

from spasm_hub.common.progress import Progress
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import BuiltDataset
from spasm_hub.corpus.records import Briefing, Dialogue, Persona, to_lines
from spasm_hub.reporting.human_likeness.comparison import MIN_DIALOGUES, compare_with_people
from spasm_hub.reporting.human_likeness.matching import MAX_PAIRS
from spasm_hub.reporting.measures.frames import groups, read_columns

MAX_PAIRS_OF_A_GROUP = 300


def human_likeness(dataset: BuiltDataset, dialogues: pl.DataFrame, people: list[Dialogue]) -> Row:
    """Of the first history mode, which is ECP if there is one. Each group has its AUCs too."""
    speaking = dialogues.filter(pl.col("client_lines") > 0).select("id", "history", "pairing")
    history = speaking["history"].min()
    main = speaking.filter(history=history)["id"].head(MAX_PAIRS)
    parts = [
        (group, rows["id"].head(MAX_PAIRS_OF_A_GROUP))
        for group, rows in groups(speaking, "pairing")
        if len(rows) >= MIN_DIALOGUES and speaking.n_unique(["history", "pairing"]) > 1
    ]
    by_id = _read(dataset, pl.concat([main, *(ids for _, ids in parts)]))
    with Progress("Comparing with people", 1 + len(parts)) as progress:
        found = compare_with_people([by_id[id_] for id_ in main], people)
        by_pairing = []
        for group, ids in parts:
            progress.done += 1
            own = compare_with_people([by_id[id_] for id_ in ids], people, reference=False)
            by_pairing.append(group | {name: own[name] for name in ("pairs", "auc", "style_auc")})
        progress.done += 1
    return found | {"history": history, "by_pairing": by_pairing}


def _read(dataset: BuiltDataset, ids: pl.Series) -> dict[str, Dialogue]:
    """With only what the comparison reads."""
    plain = ["domain", "history", "pairing", "dialogue_index", "stop_reason"]
    wanted = pl.col("id").is_in(ids.implode())
    rows = read_columns(dataset, ["id", "persona", "messages", *plain], lambda b: b.filter(wanted))
    return {
        row["id"]: Dialogue(
            lines=to_lines(row["messages"]),
            briefing=Briefing("", "", ""),
            persona=Persona(row["persona"]) if row["persona"] else None,
            **{name: row[name] for name in plain},
        )
        for row in rows.iter_rows(named=True)
    }
