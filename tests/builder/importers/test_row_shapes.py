"""One dialogue a row, however its columns hold it."""

import json

import pytest

from tests.builder.importers.samples import GREETING, HELLO, NO, counts
from tests.support.recipes import lines

PARTS = [{"type": "reasoning", "value": "Hm"}, {"type": "image_url", "value": "a.png"}]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Hi", "chosen": "Hello", "rejected": "No"},
        {"prompt": "Hi", "chosen": GREETING, "rejected": [GREETING[0], NO]},
        {"prompt": "Hi", "chosen": GREETING, "rejected": [NO], "messages": GREETING},
        {"prompt": GREETING[:1], "chosen": GREETING[1:], "rejected": [NO]},
        {"chosen": json.dumps(GREETING), "rejected": "[]"},
        {"prompt": "\n\nHuman: Hi\n\nAssistant:", "chosen": " Hello", "rejected": " No"},
        {"conversations": [{"from": "human", "value": "Hi"}], "chosen": "Hello", "rejected": "No"},
        {"instruction": "Hi", "input": None, "output": "Hello", "text": "### Instruction:\nHi"},
        {"prompt": GREETING[:1], "completion": GREETING[1:]},
        {"User": "Hi", "Assistant": "Hello"},
        {"author": "Kim", "comment": "Short.", "transcript": "User: Hi\nBot: Hello"},
        {"text": "### Human: Hi### Assistant: Hello"},
        {"conversation": [{"human": "Hi", "assistant": "Hello"}]},
        {"chat": [["Hi", "Hello"]]},
        {"chat": [["user", "Hi"], ["bot", "Hello"]]},
        {"traj": GREETING, "info": {"task": {"instruction": "Greet."}}},
        {"messages": GREETING[:1], "completion": "Hello"},
        {"messages": GREETING, "response": "Hello"},
        {
            "request": {"messages": GREETING[:1]},
            "response": {"choices": [{"message": GREETING[1]}]},
        },
        {"dialogue": ["", "Hi", "Hello"], "speakers": ["user", "user", "bot"]},
        {"original": [["customer", "Hi"], ["agent", "Hello"]]},
        {"messages": [{"type": "service", "text": "Ann has joined"}, *GREETING]},
        {"items": [{"instruction": "Hi", "output": "Hello"}], "others": []},
        {
            "contents": [
                {"role": "user", "parts": ["Hi"]},
                {"role": "model", "parts": [{"text": "Hello"}]},
            ]
        },
        {"messages": [GREETING[0], NO | {"content": [*PARTS, {"type": "text", "value": "Hello"}]}]},
        {
            "messages": [
                GREETING[0],
                NO | {"content": [{"type": "text", "text": {"value": "Hello"}}]},
            ]
        },
        {"messages": [GREETING[1] | {"created_at": 9}, GREETING[0] | {"created_at": 8}]},
        {"request": {"body": {"messages": GREETING}}},
        {"conversations": [{"id": 1, "messages": GREETING}], "count": 1},
        {"chat": {"messages": GREETING}},
        {"data": {"1": GREETING, "2": GREETING}},
        GREETING,
    ],
)
def test_each_layout_gives_the_same_lines(imported, row):
    for dialogues in imported([row, row])[1], imported(json.dumps([row]), "chats.json")[1]:
        assert [dialogue.lines for dialogue in dialogues] == [HELLO]


def test_an_answer_that_is_json_stays_text(imported):
    row = {"instruction": "List two.", "output": '["a", {"b": 1}]'}
    assert imported([row])[1][0].lines == lines(*row.values())


@pytest.mark.parametrize(
    "header",
    [
        "id,user_1,bot_1,user_2,bot_2",
        "session_id,User 1,Agent 1,User 2,Agent 2",
        "id,customer1,assistant1,customer2,assistant2",
    ],
)
def test_a_column_for_each_turn_is_read_in_order(imported, header):
    _, dialogues = imported(f"{header}\n1,Hi,Hello,Bye,See you\n2,Why?,Because.,,\n", "wide.csv")
    assert [each.lines for each in dialogues] == [
        lines("Hi", "Hello", "Bye", "See you"),
        lines("Why?", "Because."),
    ]


@pytest.mark.parametrize("id_column", ["id", "session_id"])
def test_the_speakers_names_beside_a_prompt_are_not_taken_for_their_lines(imported, id_column):
    table = f"{id_column},user,agent,query,response\n1,ann,helper-v2,Hi,Hello\n"
    assert imported(table, "log.csv")[1][0].lines == HELLO


def test_a_response_follows_a_context_that_names_no_speakers(imported):
    rows = [{"context": ["Hi", "Hello", "Well?"], "response": "Fine."}]
    _, [dialogue] = imported(rows, dialogue_column="context", client="first")
    assert dialogue.lines == lines("Hi", "Hello", "Well?", "Fine.")


def test_a_response_whose_speaker_is_not_known_is_counted(imported):
    result, _ = imported([{"chat": "Bo: Hello\nAnn: Hi", "response": "Well?"}], client="Ann")
    assert counts(result.removed) == {"line_without_speaker": 1}
