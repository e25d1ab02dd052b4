"""The `nli` judge's agreement, false alarms by position and speed, beside the released judge.

    python -m benchmarks.judge.measure FOLDER [--part tune] [--model NAME] [--only-speed]

FOLDER holds the files that `sources.py` lists. Nothing was trained or tuned on the `report` part.
Times are CPU seconds in float32, without loading; run it with OMP_NUM_THREADS=1.
"""

import asyncio
import random
import time
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import click
import numpy as np
from scipy.stats import sem, t

from benchmarks.judge.baseline import ReleasedJudge
from benchmarks.judge.cases import (
    as_label,
    as_lines,
    line_label,
    persona_label,
    persona_labels,
    written,
)
from benchmarks.judge.figures import auc, share
from benchmarks.judge.sources import chats
from spasm_hub.corpus.labels import Label
from spasm_hub.engines import open_engine
from spasm_hub.judging.judges.nli import NliJudge
from spasm_hub.judging.metric import in_groups
from spasm_hub.recipes.models import ModelSpec

Scorer = Callable[[list[Label]], list[float | None]]
POSITIONS = [(2, 4), (5, 7), (8, 11), (12, 20), (21, 30)]  # Among the speaker's own lines.


def label_sets(folder: Path, part: str, count: int) -> dict[str, list[Label]]:
    rng, topical = random.Random(0), chats(folder, "topical_chat", part)
    # No chat has 60 utterances, so three are joined. Their speakers are then three people, who do
    # disagree, and past the 11th line the rate of false alarms is an upper bound.
    joined = {
        chat.id: [
            *chat.lines[:22],
            *chain(
                *(
                    other.lines[2:22]
                    for other in rng.sample([c for c in topical if c is not chat], 2)
                )
            ),
        ]
        for chat in topical
    }
    sets = {
        "DECODE": [line_label(c.lines, c.consistent, c.id) for c in chats(folder, "decode", part)]
    }
    if part == "report":
        cases = list(written("follow_ups_report.txt"))
        sets["Follow-up questions (model-labelled)"] = [as_label(case) for case in cases]
        sets["The same, 40 utterances apart"] = [
            line_label(
                [*as_lines(a), *rng.choice(list(joined.values()))[1:39], *as_lines(b)], ok, a.text
            )
            for a, b, ok in cases
        ]
    sets["Persona lines (model-labelled)"] = persona_labels(
        "held_out" if part == "report" else "tuning"
    )
    for low, high in POSITIONS:
        spots = [
            (name, own[place - 1])
            for name, lines in joined.items()
            if (own := [at for at, line in enumerate(lines) if line.speaker == "client"])
            for place in range(low, min(high, len(own)) + 1)
        ]
        sets[f"Topical-Chat, own line {low} to {high}"] = [
            line_label(joined[name][: at + 1], True, name)
            for name, at in rng.sample(spots, min(count, len(spots)))
        ]
    said = [
        persona_label(chat.persona, line.text, True).model_copy(update={"dialogue_id": chat.id})
        for chat in chats(folder, "persona_chat", part)
        for line in chat.lines
        if line.speaker == "client"
    ]
    return sets | {"Synthetic-Persona-Chat, against the persona": rng.sample(said, count)}


def describe(labels: list[Label], scores: list[float | None]) -> str:
    scored = [
        (label, score) for label, score in zip(labels, scores, strict=True) if score is not None
    ]
    truth, values = [label.consistent for label, _ in scored], [score for _, score in scored]
    groups = [label.dialogue_id or label.item for label, _ in scored]
    right = np.array(truth) == (np.array(values) >= 0.5)
    nulls = f", {len(labels) - len(scored)} unscored" if len(scored) < len(labels) else ""
    if all(truth):
        return f"false alarms {share(~right, groups)}{nulls}"
    brier = np.mean((np.array(truth) - values) ** 2)
    area = auc(truth, values, groups)
    return f"agreement {share(right, groups)}, AUC {area}, Brier {brier:.3f}{nulls}"


def cpu_seconds(score: Scorer, dialogues: list[list[Label]]) -> str:
    times = []
    for labels in dialogues:
        started = time.process_time()
        score(labels)
        times.append(time.process_time() - started)
    mean, margin = (
        np.mean(times[1:]),
        sem(times[1:]) * t.ppf(0.975, len(times) - 2),
    )  # One warms up.
    return f"{mean:.2f} s ({mean - margin:.2f} to {mean + margin:.2f})"


def current_judge(runner: asyncio.Runner, spec: ModelSpec) -> Scorer:
    judge = NliJudge(open_engine(spec), spec)

    async def score(labels: list[Label]) -> list[float | None]:
        verdicts = []
        for group in in_groups(labels):
            verdicts += await asyncio.gather(
                *(
                    judge.fits_persona(one.persona, one.lines[-1].text)
                    if one.persona
                    else judge.fits_earlier_lines(one.lines)
                    for one in group
                )
            )
        return [verdict.score for verdict in verdicts]

    return lambda labels: runner.run(score(labels))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--part", type=click.Choice(["tune", "report"]), default="report")
@click.option("--model", help="Another NLI model.")
@click.option("--lines", default=100, help="Sampled for each rate of false alarms.")
@click.option("--timed", default=6, help="Dialogues to time; 0 for none.")
@click.option("--only-speed", is_flag=True)
@click.option("--judge", "only", type=click.Choice(["current", "released"]), help="Only this one.")
@click.option("--dtype", default="float32", help="For all but the times.")
def main(
    folder: Path,
    part: str,
    model: str | None,
    lines: int,
    timed: int,
    only_speed: bool,
    only: str | None,
    dtype: str,
) -> None:
    with asyncio.Runner() as runner:

        def judges(dtype: str, timing: bool) -> dict[str, Scorer]:
            spec = ModelSpec(
                engine="nli", dtype=dtype, device="cpu", **({"model": model} if model else {})
            )
            found = {} if only == "released" else {"current": current_judge(runner, spec)}
            if only != "current":
                released = ReleasedJudge(dtype)
                if not timing:
                    released.stop_timing()
                found["released"] = released.scores
            return found

        if timed:
            dialogues = [
                [line_label(c.lines[: at + 1], True, c.id) for at in range(2, 21, 2)]
                for c in chats(folder, "topical_chat", part)
                if len(c.lines) >= 21 and c.lines[20].speaker == "client"
            ]
            print("CPU time for line_to_line on a Topical-Chat dialogue of 21 utterances")
            for name, score in judges("float32", timing=True).items():
                print(f"  {name:9}{cpu_seconds(score, dialogues[: timed + 1])}", flush=True)
        if not only_speed:
            scorers = judges(dtype, timing=False)
            for title, labels in label_sets(folder, part, lines).items():
                print(f"{title}: {len(labels)} lines")
                for name, score in scorers.items():
                    print(f"  {name:9}{describe(labels, score(labels))}", flush=True)


if __name__ == "__main__":
    main()
