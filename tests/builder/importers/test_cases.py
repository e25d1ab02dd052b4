"""The files in `cases/`, each in a layout that some project publishes."""

import pytest

from spasm_hub.generation.persona_file import read_personas
from tests.builder.importers.samples import CASES, RIVER, answered, counts
from tests.support.recipes import lines

WEEK = "How was your week?", "Long. I skipped my walks.", "What got in the way?", "Mostly the rain."
EXPECTED = {
    "annotators.csv": [answered(*WEEK)],
    "restarting_ids.csv": [
        lines("My cat is ill.", "Please see a vet."),
        lines("What is two and two?", "Four."),
    ],
    "newest_first.csv": [
        lines("My cat is ill.", "Please see a vet.", "Thanks.", "You are welcome.")
    ],
    "tree_flat.jsonl": [RIVER + lines("Which sea does it reach?", "The Black Sea.")],
    "tree.jsonl": [RIVER + lines("Another?")],
    "chatgpt_export.json": [RIVER],
    "stop_token.jsonl": [
        lines("Cancel my booking.", "It is cancelled."),
        lines("Please move my flight to Friday.", "It is moved.", "Great, thanks."),
    ],
    "hh.jsonl": [
        lines(
            "Give me a toast recipe.",
            "Toast the bread, then add these.\n\nToppings:",
            "You stopped.",
            "Butter and jam.",
        ),
        lines(
            "How do I boil an egg?",
            "Six minutes.\n\nThen cool it.",
            "And for hard?",
            "Ten minutes.",
        ),
        lines("Name a fruit.", "A pear."),
        lines(
            "Plan two meals.",
            "Monday\nLunch: soup\nDinner: rice\nTuesday\nLunch: salad\nDinner: pasta",
        ),
        lines("Write two riddles.", "Q: What runs?\nA: A river.\nQ: What ticks?\nA: A clock."),
    ],
    "half_emoji.jsonl": [
        lines("Good morning.", "Morning."),
        lines("Good night.", "Sleep well."),
        lines("That was fun \ufffd", "Glad to hear it."),
    ],
    "pairs.json": [answered("How are you?", "Worn out.", "Since when?", "Since May.")],
    "keyed_by_id.json": [
        lines("Do you like chess?", "Only blitz."),
        lines("Seen any birds today?", "Two herons."),
    ],
    "tau2_results.json": [answered("How can I help?", "I want a refund.", "It is on its way.")],
    "parts_with_value.jsonl": [RIVER],
    "alpaca.json": [
        lines(
            "Hello.", "Hello there.", "Shorten this.\n\nIt is very, very cold.", "It is freezing."
        ),
        RIVER,
    ],
    "preference.json": [RIVER],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gives_its_dialogues(case, name):
    result, dialogues = case(name)
    assert [dialogue.lines for dialogue in dialogues] == EXPECTED[name]
    assert not result.dropped


def test_what_the_cases_say_beside_their_lines(case):
    assert [d.stop_reason for d in case("stop_token.jsonl")[1]] == ["natural", "natural"]
    assert (
        case("pairs.json")[1][0].persona.description == "You are a night porter who cannot sleep."
    )
    [tau2] = case("tau2_results.json")[1]
    assert (tau2.scenario, tau2.stop_reason) == (
        {"instructions": "You want a refund."},
        "user_stop",
    )
    assert counts(case("annotators.csv")[0].removed) == {"line_repeated": 8}
    assert counts(case("tree_flat.jsonl")[0].removed) == {"line_of_another_branch": 2}
    [persona] = read_personas(CASES / "input_persona.jsonl")
    assert persona.description == "A beekeeper who sells honey at markets."


@pytest.mark.parametrize(
    ("options", "persona"),
    [
        ({"client": "pia"}, "role: customer\nmood: cross about a late parcel"),
        ({}, "role: customer\nmood: cross about a late parcel"),
        ({"client": "Olaf"}, "role: support agent\nrules: Always apologise and stay calm."),
    ],
)
def test_of_two_personas_the_clients_alone_is_kept(case, options, persona):
    [dialogue] = case("two_personas.json", **options)[1]
    assert (dialogue.persona.description, dialogue.responder_model) == (persona, "demo-model")


def test_between_two_strangers_the_second_is_the_client(imported):
    row = {"P1": "I ski.", "P2": "I bake.", "conversation": [[0, "Ann: Hi"], [1, "Bo: Hello"]]}
    [dialogue] = imported([row])[1]
    assert (dialogue.lines, dialogue.persona.description) == (answered("Hi", "Hello"), "I bake.")
    assert imported([row], client="first")[1][0].persona.description == "I ski."
