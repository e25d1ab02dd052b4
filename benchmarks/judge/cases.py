"""The judge's own training and test cases, as labels."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.judge.sources import chats
from spasm_hub.common.hashing import digest
from spasm_hub.common.settings import read_yaml
from spasm_hub.corpus.labels import Label
from spasm_hub.corpus.records import Line, to_messages
from spasm_hub.judging.judges.claims import Claim, claims

HERE = Path(__file__).parent
Case = tuple[Claim, Claim, bool]  # What is known, what is said, and whether they are consistent.


def rows(name: str) -> list[list[str]]:
    lines = (HERE / name).read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if line[0] != "#"]


def written(name: str) -> Iterator[Case]:
    for known, question, *answers in rows(name):
        for consistent, listed in zip((True, False), answers, strict=True):
            for answer in filter(None, listed.split(" / ")):
                yield Claim(known), Claim(answer, question), consistent


def line_label(lines: list[Line], consistent: bool, dialogue: str) -> Label:
    messages = to_messages(lines)
    return Label(
        metric="line_to_line", messages=messages, consistent=consistent, dialogue_id=dialogue
    )


def as_lines(claim: Claim) -> list[Line]:
    said = f"{claim.antecedent} {claim.sentence}".strip()
    return [Line("responder", claim.question or "I see."), Line("client", said)]


def as_label(case: Case) -> Label:
    known, new, consistent = case
    return line_label([*as_lines(known), *as_lines(new)], consistent, key(known))


def persona_label(persona: str, line: str, consistent: bool) -> Label:
    messages = [{"role": "user", "content": line}]
    return Label(metric="prompt_to_line", messages=messages, consistent=consistent, persona=persona)


def key(claim: Claim) -> str:
    return digest(claim.text)[:8]


def corpus_claims(folder: Path, source: str) -> Iterator[Claim]:
    for chat in chats(folder, source, "train"):
        yield from (Claim(fact.strip()) for fact in (chat.persona or "").splitlines())
        for before, line in zip([None, *chat.lines], chat.lines, strict=False):
            yield from claims(line.text, before.text if before and before[0] != line[0] else "")


def training_labels(folder: Path, seed: int = 0) -> list[Label]:
    rng = random.Random(seed)
    topical = list(corpus_claims(folder, "topical_chat"))
    known = {key(claim): claim for claim in (*corpus_claims(folder, "persona_chat"), *topical)}
    cases = [(known[a], known[b], label == "1") for a, b, label in rows("labelled_pairs.txt")]
    for first, second, consistent in written("follow_ups.txt"):
        cases.append((first, second, consistent))
        if rng.random() < (0.15 if second.question else 0.7):
            cases.append((second, first, consistent))
    facts = [claim for claim in topical if _states_a_fact(claim)]
    for claim in rng.sample(facts, 250):
        if changed := _falsified(claim.sentence, rng):
            cases.append((*rng.sample([claim, Claim(changed)], 2), False))
    labels = [as_label(_typed_hastily(case) if rng.random() < 0.2 else case) for case in cases]
    return labels + [
        persona_label(a.sentence, b.sentence, ok) for a, b, ok in written("personas.txt")
    ]


def _states_a_fact(claim: Claim) -> bool:
    hedged = re.search("wonder|if |that('s| is)|maybe", claim.text, re.I)
    return claim.text == claim.sentence and 6 < len(claim.text.split()) < 20 and not hedged


def _falsified(sentence: str, rng: random.Random) -> str | None:
    """With another number, or a "not"."""
    if (found := re.search(r"\b\d{1,4}\b", sentence)) and rng.random() < 0.5:
        number = int(found[0]) + rng.randint(2, 30)
        return f"{sentence[: found.start()]}{number}{sentence[found.end() :]}"
    if found := re.search(r"\b(is|was|are|were|am|can)\b(?! not|n?['’]t)", sentence):
        return f"{sentence[: found.end()]} not{sentence[found.end() :]}"
    return None


def _typed_hastily(case: Case) -> Case:
    first, second = (
        Claim(claim.sentence.lower().rstrip(".!"), claim.question.lower(), claim.antecedent.lower())
        for claim in case[:2]
    )
    return first, second, case[2]


def persona_labels(part: str) -> list[Label]:
    """Model-labelled lines against personas."""
    return [
        Label(
            metric="prompt_to_line",
            messages=[{"role": "user", "content": line}],
            consistent=kind == "fits",
            persona=entry["persona"],
        )
        for entry in read_yaml(HERE.with_name("persona_lines.yaml"))[part]
        for kind in ("fits", "contradicts")
        for line in entry[kind]
    ]
