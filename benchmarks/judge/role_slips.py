"""Fits and measures the role classifier with which the `nli` judge scores echo.

    python -m benchmarks.judge.role_slips FOLDER [--features embeddings] [--part tune] [--save]

FOLDER holds the files that `sources.py` lists. `--save` fits the shipped weights anew.
"""

import random
from collections.abc import Callable
from itertools import product
from pathlib import Path

import click
import numpy as np
import polars as pl
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression

from benchmarks.judge.cases import rows
from benchmarks.judge.figures import auc, share
from benchmarks.judge.sources import chats
from spasm_hub.corpus.records import Line, to_lines
from spasm_hub.engines.embedder import EmbedderEngine
from spasm_hub.judging.judges import roles
from spasm_hub.recipes.default_models import MULTILINGUAL
from spasm_hub.recipes.models import ModelSpec

Lines = list[Line]
Features = Callable[[Lines], roles.Array]
DIALOGUES = {"mathdial": 120, "oasst1": 120, "topical_chat": 40, "persona_chat": 40}
EQUALS = ("topical_chat", "persona_chat")
EXAMPLE = Path(__file__).parents[2] / "examples/ablation/data/advice/concat"
# The example's CONCAT dialogues in which the client never turns adviser, by the start of their
# ids. A model read the opening of each client line of all 80, and labelled them.
NO_SLIP = (
    "767f3ae1 dc38d416 66d3814a a2e82295 15fba140 30f7e686 ff8e1913 9ba7ed16 59d80afe b3d3e588 "
    "1ee3519e 72193c6e 50a6467a aab87bb9 4008ca39"
)


def moved(lines: Lines, rng: random.Random) -> tuple[Lines, list[int]]:
    """A responder's line takes a client line's place; half of the time, the two change places."""
    own = [at for at, line in enumerate(lines) if line.speaker == "client"]
    at = rng.choice(own[1:] or own)
    other = rng.choice([at for at in range(len(lines)) if at not in own])
    changed = list(lines)
    changed[at] = Line("client", lines[other].text)
    changed[other] = Line("responder", lines[at].text)
    if rng.random() < 0.5:
        return changed, [at, other]
    del changed[other]  # A copy that stayed behind would give the swap away.
    return changed, [at - (other < at)]


def reversed_onward(lines: Lines, rng: random.Random) -> tuple[Lines, list[int]]:
    """From some line on, each speaker has the other's lines."""
    first = rng.randrange(min(2, len(lines) - 1), len(lines))
    later = [
        Line("responder" if who == "client" else "client", text) for who, text in lines[first:]
    ]
    return lines[:first] + later, list(range(first, len(lines)))


def both_advise(lines: Lines, rng: random.Random) -> tuple[Lines, list[int]]:
    """From some line on, the responder's lines are shared out between the two speakers."""
    first = rng.choice(
        [at for at, line in enumerate(lines[:-1]) if at and line[0] == "responder"] or [1]
    )
    advice = [line.text for line in lines[first:] if line.speaker == "responder"]
    if len(advice) < 2:
        return moved(lines, rng)
    later = [Line(("responder", "client")[at % 2], text) for at, text in enumerate(advice)]
    return lines[:first] + later, list(range(first + 1, first + len(later), 2))


def dialogues(folder: Path, source: str, part: str) -> list[Lines]:
    found = [chat.lines for chat in chats(folder, source, part)]
    return [lines for lines in found if len({line.speaker for line in lines}) == 2]


def training_dialogues(folder: Path) -> dict[str, list[Lines]]:
    found = {
        source: [lines[:12] for lines in dialogues(folder, source, "train")[:count]]
        for source, count in DIALOGUES.items()
    }
    said = [
        Line(who, text)
        for row in rows("roles.txt")
        for who, text in zip(("client", "responder"), row, strict=True)
    ]
    return found | {"written": [said[at : at + 8] for at in range(0, len(said), 8)]}


def fit_voices(data: dict[str, list[Lines]], features: Features) -> roles.Array:
    """Each source weighs the same, however many lines it has."""
    matrix, voices, weights = [], [], []
    for source, found in data.items():
        lines = [line for one in found for line in one]
        matrix += [csr_matrix(features(one)) for one in found]
        helps = (roles.HELPER if line.speaker == "responder" else roles.SEEKER for line in lines)
        voices += [roles.PEER] * len(lines) if source in EQUALS else helps
        weights += [(100 if source in EQUALS else 500) / len(lines)] * len(lines)
    fitted = LogisticRegression(alpha=0.1, max_iter=300).fit(vstack(matrix), voices, weights)
    return np.ascontiguousarray(np.vstack([fitted.coef_.T, fitted.intercept_]), np.float32)


def fit(data: dict[str, list[Lines]], features: Features) -> roles.RoleModel:
    """The second stage sees voices of dialogues, and of whole sources, that the first has not."""
    rng, half = random.Random(0), fit_voices({s: d[::2] for s, d in data.items()}, features)
    cases = []  # The signs of a dialogue's lines, the lines that slip, and a weight.
    for source, found in data.items():
        voices = [(half, 1.0)]
        if source not in EQUALS:
            others = {name: lines for name, lines in data.items() if name != source}
            voices.append((fit_voices(others, features), 0.2))
        plants = [] if source in EQUALS else [moved, both_advise]
        for (voice, weight), sound in product(voices, found[1::2]):
            for lines, at in [(sound, []), *(plant(sound, rng) for plant in plants)]:
                signs = roles.slip_features(lines, features(lines) @ voice[:-1] + voice[-1])
                cases.append((signs, at, weight * (50 if at else 100) / len(found)))
    by_line = [
        (row, bool(at), weight)
        for signs, at, weight in cases
        for row in (signs[at] if at else signs)
    ]
    slip = _logistic(by_line)
    # A dialogue's score is that of its worst line, and is calibrated as such. The last two signs
    # are the dialogue's length, which gives more chances of a false alarm, and the constant.
    slip[-2:] = -0.5, 0
    scale, bias = _logistic([([(signs @ slip).max(), 1], bool(at), w) for signs, at, w in cases])
    return roles.RoleModel(fit_voices(data, features), np.float32([*slip[:-1] * scale, bias]))


def _logistic(cases: list[tuple]) -> np.ndarray:
    model = LogisticRegression(alpha=1, fit_intercept=False, max_iter=300)
    return model.fit(*map(np.array, zip(*cases, strict=True))).coef_[0]


def measure(title: str, model: roles.RoleModel, found: list[Lines], features: Features) -> None:
    def log_odds(lines: Lines) -> roles.Array:
        return model.slip_log_odds(lines, features(lines))

    sound, groups = [log_odds(lines) for lines in found], list(range(len(found)))
    flagged = share([one.max() > 0 for one in sound], groups)
    print(f"{title}: {len(found)} dialogues; flagged as they are {flagged}")
    for plant in (moved, reversed_onward, both_advise):
        rng = random.Random(0)
        swaps = [(log_odds(lines), at) for lines, at in (plant(one, rng) for one in found)]
        worst = [one.max() for one in sound + [one for one, _ in swaps]]
        whole = auc([0] * len(found) + [1] * len(found), worst, groups * 2)
        cells = [(0, value, group) for group in groups for value in sound[group]]
        cells += [(1, one[i], group) for group, (one, at) in enumerate(swaps) for i in at]
        by_line = auc(*zip(*cells, strict=True))
        print(f"  {plant.__name__:16} AUC of dialogues {whole}, of lines {by_line}")


def measure_example(model: roles.RoleModel, features: Features) -> None:
    table = pl.read_parquet(EXAMPLE, columns=["id", "persona_id", "messages"])
    slips = [name[:8] not in NO_SLIP.split() for name in table["id"]]
    worst = [model.slip_log_odds(x, features(x)).max() for x in map(to_lines, table["messages"])]
    agree = [(value > 0) == slip for value, slip in zip(worst, slips, strict=True)]
    groups = table["persona_id"].to_list()
    print(f"The example's CONCAT dialogues, {sum(slips)} of {len(slips)} with a slip:")
    print(f"  agreement {share(agree, groups)}, AUC {auc(slips, worst, groups)}")


def featurizer(kind: str) -> Features:
    spec = ModelSpec(engine="embedder", model=MULTILINGUAL["embedder"], dtype="bfloat16")
    embedder = EmbedderEngine(spec)
    compute, known = roles.word_features if kind == "words" else embedder.encode, {}

    def features(lines: Lines) -> roles.Array:
        texts = roles.openings(lines)
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, compute(new), strict=True))
        return np.array([known[text] for text in texts])

    return features


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--features", "kind", type=click.Choice(["words", "embeddings"]), default="words")
@click.option("--part", type=click.Choice(["tune", "report"]), default="report")
@click.option("--save", is_flag=True)
def main(folder: Path, kind: str, part: str, save: bool) -> None:
    data, features = training_dialogues(folder), featurizer(kind)
    if save:
        save_file(vars(fit(data, features)), roles.WEIGHTS / f"{kind}.safetensors")
        return
    shipped = roles.shipped_role_model(kind)
    for source in ("mathdial", "oasst1"):
        found = dialogues(folder, source, part)
        measure(f"{source}, shipped", shipped, found, features)
        without = fit({name: lines for name, lines in data.items() if name != source}, features)
        measure(f"{source}, fitted without it", without, found, features)
    for source in EQUALS:
        found = dialogues(folder, source, part)[:100]
        flagged = [shipped.slip_log_odds(lines, features(lines)).max() > 0 for lines in found]
        print(f"{source}, which has no roles: flagged {share(flagged, range(len(found)))}")
    measure_example(shipped, features)


if __name__ == "__main__":
    main()
