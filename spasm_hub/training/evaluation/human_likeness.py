"""Each simulator against the people whose places it took, as data that is ready for JSON."""

from collections.abc import Mapping, Sequence

from spasm_hub.common.tables import Row
from spasm_hub.corpus.records import Dialogue
from spasm_hub.reporting.human_likeness.comparison import (
    MIN_DIALOGUES,
    compare_with_people,
)
from spasm_hub.training.evaluation.ending_f1 import ending_f1, people_ending_f1
from spasm_hub.training.evaluation.evaluator import Played
from spasm_hub.training.evaluation.held_out_people import Person
from spasm_hub.training.evaluation.scored_dialogue import cut


def human_likeness(people: Sequence[Person], played: Mapping[str, Played], length: int) -> Row:
    real = [person.dialogue for person in people]
    models = {name: _against_people(people, own, length) for name, own in played.items()}
    # The people are cut to each model's lengths. Those of the first stand for all.
    references = [row.pop("people_vs_people", None) for row in models.values()]
    halves: Row = next(filter(None, references), {})
    return {
        "people": len(people),
        "models": models,
        "people_vs_people": halves | {"ending_f1": people_ending_f1(real)},
    }


def _against_people(people: Sequence[Person], played: Played, length: int) -> Row:
    done = [
        (p, *played.as_people[p.dialogue.id]) for p in people if p.dialogue.id in played.as_people
    ]
    found: Row = {"ending_f1": ending_f1([p.dialogue for p, *_ in done], [at for *_, at in done])}
    ours: list[Dialogue] = []
    theirs: list[Dialogue] = []
    for person, made, _ in done:
        if made.client_indices:
            ours.append(person.paired(made))
            theirs.append(person.paired(cut(person.dialogue, length)))
    if len(ours) < MIN_DIALOGUES:
        problem = f"It spoke in {len(ours)} dialogues, and a comparison needs {MIN_DIALOGUES}."
        return found | {"problem": problem}
    return compare_with_people(ours, theirs) | found
