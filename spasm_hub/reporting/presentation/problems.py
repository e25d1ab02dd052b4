"""What is wrong with a dataset, in sentences of plain text, for both the report and the card."""

from collections import Counter
from collections.abc import Iterator, Mapping

from spasm_hub.common.tables import Row
from spasm_hub.common.text import counted
from spasm_hub.corpus.reasons import explain
from spasm_hub.corpus.records import AGENT_ERROR
from spasm_hub.reporting.presentation import labels
from spasm_hub.reporting.presentation.labels import listed, share
from spasm_hub.validation.copies import CopiedLines

NAMED_REASONS = 3
_BAD_ENDINGS = {
    "loop": "ended in a loop, in which the speakers only repeated themselves",
    "context_limit": "ended early, when a model's context was full",
    AGENT_ERROR: "ended when the agent under test failed",
}


def problems(data: Row) -> list[str]:
    copies = [copied_lines(data)] if data["copies"]["copied"] else []
    parts = _endings(data), _missing(data), _kept_out(data), _unscored(data), _served(data)
    return [*data["doubts"], *copies, *(sentence for part in parts for sentence in part)]


def copied_lines(data: Row) -> str:
    return str(CopiedLines.model_validate(data["copies"]))


def filters(data: Row) -> list[str]:
    sentences = [
        f"The filter “{row['where']}” removed {row['removed']:,} of "
        f"{counted(row['tested'], 'dialogue')} ({share(row['removed'], row['tested'])})."
        + (f" {row['undecided']:,} of those lacked a value that it needs." * bool(row["undecided"]))
        + " It made an earlier dataset, and holds only for the dialogues that came from there."
        * row["inherited"]
        for row in data["filters"]
    ]
    return sentences and [*sentences, "All sizes and scores are of the dialogues that stayed."]


def _endings(data: Row) -> Iterator[str]:
    for reason, ending in _BAD_ENDINGS.items():
        if count := sum(r["dialogues"] for r in data["stop_reasons"] if r["stop_reason"] == reason):
            yield f"{counted(count, 'dialogue')} ({share(count, data['dialogues'])}) {ending}."


def _missing(data: Row) -> Iterator[str]:
    if not (coverage := data["coverage"]) or coverage["made"] >= coverage["planned"]:
        return
    planned, made, failed = coverage["planned"], coverage["made"], sum(coverage["failed"].values())
    causes = [f"{failed:,} failed ({_reasons(coverage['failed'])})"] if failed else []
    if (untried := planned - made - failed) > 0:
        causes.append(f"the run stopped before {untried:,}")
    yield (
        f"Of {counted(planned, 'planned dialogue')}, {made:,} were made and {planned - made:,} "
        f"({share(planned - made, planned)}) are missing: {listed(causes)}."
    )
    for cluster in coverage["clusters"]:
        yield (
            f"The failures gather where the {labels.field(cluster['field'])} is "
            f"“{cluster['value']}”: {cluster['failed']:,} of those {cluster['tried']:,} dialogues "
            "failed, so the dataset has too few of them."
        )


def _kept_out(data: Row) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for tally in data["tallies"]:
        if tally["stage"] == "build":
            counts[tally["reason"]] += tally["count"]
    if counts:
        yield f"The build kept out {counted(counts.total(), 'dialogue')} ({_reasons(counts)})."


def _reasons(counts: Mapping[str, int]) -> str:
    commonest = Counter(counts).most_common(NAMED_REASONS)
    named = [
        explain(reason).rstrip(".") + f", in {count:,}" * (len(counts) > 1)
        for reason, count in commonest
    ]
    return "; ".join([*named, *["and others"] * (len(counts) > NAMED_REASONS)])


def _unscored(data: Row) -> Iterator[str]:
    if not data["judge"] and not data["unscored"]:
        yield "No judge has scored this dataset."
    missing = []
    for column, title in {row["score"]: row["title"] for row in data["unscored"]}.items():
        rows = [row for row in data["unscored"] if row["score"] == column]
        count, due = (sum(row[name] for row in rows) for name in ("unscored", "due"))
        if count:
            missing.append(f"{title} for {count:,} of {due:,} {rows[0]['unit']}")
    if missing:
        yield f"Some scores are missing, and are left out of the means: {listed(missing)}."


def served_under_other_names(data: Row) -> list[str]:
    """Such as an alias's dated version. `problems` has the models that changed on the way."""
    return [
        f"The server answered for {model} as {next(iter(names))}."
        for model, names in _served_names(data).items()
        if len(names) == 1 and model not in names
    ]


def _served(data: Row) -> Iterator[str]:
    for model, names in _served_names(data).items():
        if len(names) > 1:
            answers = listed(f"{name} ({counted(n, 'request')})" for name, n in names.items())
            yield f"Several models answered under the name {model}: {answers}."


def _served_names(data: Row) -> dict[str, Counter[str]]:
    served: dict[str, Counter[str]] = {}
    for usage in data["usage"]:
        served.setdefault(usage["model"], Counter()).update(usage["served"])
    return served
