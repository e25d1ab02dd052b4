"""What a build made, in a few lines of text."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from spasm_hub.builder.kept_out import describe_kept_out
from spasm_hub.common.text_table import text_table
from spasm_hub.corpus.dataset import BuiltDataset, DatasetSource
from spasm_hub.corpus.manifest import SPLITS, Filter
from spasm_hub.corpus.metrics import JudgeRecord
from spasm_hub.corpus.reasons import explain


def summary(dataset: BuiltDataset, folders: Iterable[DatasetSource] = ()) -> str:
    """`folders` are the runs that it was built from, which hold what was kept out."""
    manifest = dataset.manifest

    def size(config: str, split: str) -> str:
        rows = sum(shard.rows for shard in dataset.shards(config, split))
        return f"{rows:,}" if rows else "-"

    sizes = [[config, *(size(config, split) for split in SPLITS)] for config in manifest.configs]
    lines = [
        f"Built {sum(shard.rows for shard in dataset.shards()):,} dialogues in {dataset.folder}",
        text_table(["config", *SPLITS], sizes),
        _judge_line(manifest.judge),
        *map(_filter_line, manifest.filters),
    ]
    if (coverage := manifest.coverage) and coverage.made < coverage.planned:
        lines.append(f"Made {coverage.made:,} of {coverage.planned:,} planned dialogues.")
    lines += [
        f"{found.share:.1%} of the {who}'s lines copy an earlier one, and are no examples for SFT."
        for who, found in manifest.copies.items()
        if found.copied
    ]
    with_examples = describe_kept_out(dict.fromkeys(Path(one).expanduser() for one in folders))
    labels = {} if with_examples else {"build": "Dialogues kept out"}
    for stage, label in (labels | {"redaction": "Details redacted"}).items():
        counts: Counter[str] = Counter()
        for tally in manifest.tallies:
            if tally.stage == stage:
                counts[tally.reason] += tally.count
        if counts:
            lines.append(f"{label}:")
            lines += [f"  {n:,} × {explain(why)} ({why})" for why, n in counts.most_common()]
    return "\n".join([*lines, *with_examples])


def _judge_line(judge: JudgeRecord | None) -> str:
    if not judge:
        return "No judge has scored them."
    return f"The scores are from {f'the judge {judge.model}' if judge.model else 'your functions'}."


def _filter_line(applied: Filter) -> str:
    nulls = f", {applied.undecided:,} of them for a null value" if applied.undecided else ""
    removed = f"{applied.removed:,} of {applied.tested:,} dialogues"
    return f"The filter {applied.where!r} removed {removed}{nulls}."
