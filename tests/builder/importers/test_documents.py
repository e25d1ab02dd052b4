"""Dialogues inside a whole file, and the paths that find them."""

import json

import pytest

from spasm_hub import SpasmError
from tests.builder.importers.samples import GREETING, HELLO, NO
from tests.support.recipes import lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chat.txt", "User: Hi\r\nBot: Hello\r\n"),
        ("rows.txt", "Title: A\nOwner: B\nrole\ttext\nuser\tHi\nbot\tHello\n"),
        ("pandas.json", '{"role": {"0": "user", "1": "bot"}, "text": {"0": "Hi", "1": "Hello"}}'),
        ("keyed.json", json.dumps({n: {"instruction": "Hi", "output": "Hello"} for n in "12"})),
    ],
)
def test_whole_files_of_other_shapes(imported, name, content):
    assert [dialogue.lines for dialogue in imported(content, name)[1]] == [HELLO]


def test_a_wrapped_table_of_messages_is_not_one_dialogue(imported):
    messages = [m | {"chat_id": n, "content": f"{m['content']}{n}"} for m in GREETING for n in "12"]
    dialogues = imported(json.dumps({"messages": messages}), "export.json")[1]
    assert [d.lines for d in dialogues] == [lines("Hi1", "Hello1"), lines("Hi2", "Hello2")]


@pytest.mark.parametrize("path", ["train.log", "$.train[*].log", "*.log"])
def test_a_path_chooses_among_several_places(imported, path):
    test = [] if "*." in path else [{"log": [GREETING[0], NO]}]
    document = json.dumps({"train": [{"log": GREETING, "persona": "I ski."}], "test": test})
    [dialogue] = imported(document, "all.json", dialogue_column=path)[1]
    assert (dialogue.lines, dialogue.persona.description) == (HELLO, "I ski.")


def test_the_last_key_of_a_path_is_enough_and_a_wrong_one_gets_the_right_one(case):
    assert len(case("keyed_by_id.json", dialogue_column="content")[1]) == 2
    assert len(case("tau2_results.json", dialogue_column="messages")[1]) == 1
    with pytest.raises(
        SpasmError, match=r"no column or path 'log'.*--dialogue-column '\*\.content'"
    ):
        case("keyed_by_id.json", dialogue_column="log")
    assert len(case("keyed_by_id.json", dialogue_column="*.content")[1]) == 2
    assert case("preference.json", dialogue_column="rejected")[1][0].lines[1].text == "Paris."
