import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spasm_hub import Simulator, generate
from spasm_hub.engines.base import Completion
from spasm_hub.generation.domain import Roles
from spasm_hub.generation.leaving import SIGNAL, signal_position, take_signal
from spasm_hub.generation.simulation import Scene, simulate
from spasm_hub.recipes.recipe import Turns
from tests.support.recipes import BRIEFING, lines, small_recipe, stored_dialogues
from tests.support.runs import make_dialogue
from tests.support.scripted import ScriptedEngine


def play(*client, responder=(), **turns):
    turns = Turns(**{"detector": "none"} | turns)
    scene = Scene(BRIEFING, Roles(client="nurse", responder="friend"), 1, 8, turns=turns)
    replies = ScriptedEngine([*responder, "r1", "r2", "r3", "r4"])
    return asyncio.run(simulate(scene, ScriptedEngine(client), replies))


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("That works. ###STOP###", "That works."),
        ("that works ###STOP###", "that works"),
        ("That works.\n\n**###STOP###**", "That works."),
        ("That works. ###STOP## And another th", "That works."),
        ("<think>Shall I write ###STOP###?</think>###STOP###", ""),
        ("What does ###STOP### do?", None),
        ("### STOP doing that", None),
        ("<think>Not yet: ###STOP###</think>Go on.", None),
    ],
)
def test_a_signal_is_taken_off_and_one_that_is_spoken_of_stays(reply, line):
    said, leaves = take_signal(Completion(reply, cut_short=True))
    assert (said.text, leaves) == (reply if line is None else line, line is not None)
    assert said.cut_short == (line is None)


def test_a_last_line_is_answered_and_a_silent_client_ends_on_the_answer():
    for made in (play("c1", f"c2 {SIGNAL}"), play("c1", "c2", SIGNAL)):
        assert (made.lines, made.stop_reason) == (lines("c1", "r1", "c2", "r2"), "natural")
        assert not made.rejections


@pytest.mark.parametrize("turns", [{"lengths": [8]}, {"min_utterances": 8}])
def test_a_client_stays_for_the_length_that_the_recipe_asks(turns):
    made = play(f"c1 {SIGNAL}", SIGNAL, "c2", f"c3 {SIGNAL}", "c4", **turns)
    assert made.lines == lines("c1", "r1", "c2", "r2", "c3", "r3", "c4", "r4")
    assert made.regenerations == {"left_early": 1}


def test_a_client_that_keeps_leaving_ends_its_dialogue_unless_it_never_spoke():
    made = play("c1", *[SIGNAL] * 4, lengths=[8])
    assert (made.lines, made.stop_reason) == (lines("c1", "r1"), "natural")
    assert play(*[SIGNAL] * 4).failure == "left_early"


@given(st.lists(st.sampled_from(["Go on.", f"Fine. {SIGNAL}", SIGNAL]), min_size=32, max_size=32))
def test_no_line_holds_the_signal_and_only_the_client_leaves(replies):
    made = play(*replies[:16], responder=replies[16:])
    assert not any("STOP" in text or not text for _, text in made.lines)
    assert made.failure or made.lines[-1].speaker == "responder"
    assert play(*["Go on."] * 4, responder=[f"Bye. {SIGNAL}"]).stop_reason == "max_turns"


def test_a_run_stores_the_ending_without_the_signal(server, tmp_path):
    server.script = lambda body: f"It is late. {SIGNAL}" if len(body["messages"]) == 4 else None
    generate(small_recipe(server), tmp_path)
    dialogues = stored_dialogues(tmp_path)
    assert {(len(d.lines), d.lines[2].text, d.stop_reason) for d in dialogues} == {
        (4, "It is late.", "natural")
    }


@pytest.mark.parametrize(("last", "text"), [(f"Right. {SIGNAL}", "Right."), (SIGNAL, "")])
def test_a_simulator_is_done_when_it_leaves(server, last, text):
    replies = iter(["Hello.", "It broke.", last])
    server.script = lambda _: next(replies)
    with Simulator("You are Ana.", server.spec(), detector="none") as user:
        assert not (user.start().done or user.reply("What happened?").done)
        assert user.reply("It is refunded.") == (text, True)
    assert len(user.messages) == 4 + bool(text)


@pytest.mark.parametrize(
    ("texts", "keys", "position"),
    [
        (["Hi.", "Hello.", "Thanks, bye!", "Bye."], {"stop_reason": "natural"}, 2),
        (["Hi.", "Hello.", "And in Rust?", "Use cargo."], {"history": "imported"}, 4),
        (["Hi.", "Hello.", "Good game."], {"history": "imported"}, 2),
        (["Hi.", "Hello."], {"history": "imported", "stop_reason": "transfer"}, None),
        (["Hi.", "Hello.", "Thanks, bye!", "Bye."], {"stop_reason": "max_turns"}, None),
    ],
)
def test_the_signal_belongs_only_to_a_natural_ending(texts, keys, position):
    assert signal_position(make_dialogue(*texts, **keys)) == position
