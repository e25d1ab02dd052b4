import random
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spasm_hub.corpus.repetition import copies, line_repetition
from tests.support.recipes import lines

SAID = "I have been worried about the rent ever since the bakery cut my hours in March."


@pytest.mark.parametrize(
    "text",
    [
        SAID,
        SAID.upper().replace(".", "!!"),
        "I have been anxious about the rent ever since the shop cut my hours in March.",
        f"Yes, well. {SAID} It is hard.",
        "Worried about the rent ever since the bakery cut my hours.",
    ],
)
def test_a_line_that_is_mostly_an_earlier_one_of_either_speaker_is_a_copy(text):
    assert copies(lines(SAID, text)) == [False, True]
    assert copies(lines(SAID, "Tell me more.", text)) == [False, False, True]


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ("Yes.", "Yes."),
        ("I don't know.", "I don't know."),
        ("Hi, how are you?", "Good, how are you?"),
        (SAID, "So the bakery cut my hours, and now my sister wants her loan back as well."),
        (SAID, "In March my rent worried the bakery."),
        (
            SAID,
            f"{SAID} My sister offered me her spare room, "
            "but we quarrel whenever we share a kitchen, so I said no.",
        ),
    ],
)
def test_a_short_answer_or_a_line_that_goes_on_is_no_copy(earlier, text):
    assert copies(lines(earlier, text)) == [False, False]


WORKING = "The bus takes 4 trips a day with 30 seats, so it carries 4 x 30 = {} people in all."
ASKED = "So how many people does the bus carry in a day?"


@pytest.mark.parametrize(
    ("texts", "is_copy"),
    [
        ([WORKING.format(34), "Check the product.", WORKING.format(120)], False),
        ([WORKING.format(34), "Check the product.", WORKING.format(34)], True),
        ([WORKING.format(34), "Are you sure?", WORKING.format(34)], True),
        ([f"{SAID} {SAID}", "Go on.", f"{SAID} {SAID} And 1 + 1 = 2."], True),
        (["Hello.", ASKED, "So the bus does carry in a day 120 people."], False),
        (
            ["Hello.", "What is the total number of seats?", "The total number of seats is 120."],
            False,
        ),
        (["Hello.", "Is the total number of seats 120?", "The total number of seats 120."], True),
        (["Hello.", ASKED, "So how many people does the bus carry in a day, 120?"], True),
        ([f"On day 3 {SAID}", "And then?", f"On day 4 {SAID}"], True),
    ],
)
def test_a_new_calculation_or_a_figure_that_was_asked_for_is_no_copy(texts, is_copy):
    assert copies(lines(*texts))[-1] == is_copy


def test_a_line_that_repeats_itself_counts():
    assert line_repetition(lines("The oven broke again. " * 10))[0] > 0.85


def test_a_near_copy_is_found_far_back_and_time_grows_with_the_length():
    rng = random.Random(0)
    filler = [" ".join(f"w{rng.randrange(300)}" for _ in range(20)) for _ in range(4000)]
    started = time.process_time()
    found = copies(lines(SAID, *filler, SAID.replace("worried", "sad").replace("bakery", "shop")))
    assert found == [False] * 4001 + [True]
    assert time.process_time() - started < 3


@given(st.lists(st.text("ab '你好.12=?", max_size=30), max_size=8), st.integers(0, 8))
def test_a_share_is_in_range_and_no_later_line_changes_it(texts, cut):
    shares = line_repetition(lines(*texts))
    assert all(0 <= share <= 1 for share in shares)
    assert line_repetition(lines(*texts[:cut])) == shares[:cut]
