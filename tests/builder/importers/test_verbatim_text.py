"""A line's own indents and labels stay, in any layout."""

import pytest

import spasm_hub
from tests.builder.importers.samples import GREETING, NO
from tests.support.recipes import lines

CODE = "    if ready:\n        go()"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"messages": [GREETING[0], NO | {"content": f"\n{CODE}\n"}]}]),
        ("a.jsonl", [{"messages": [GREETING[0], NO | {"content": [{"text": CODE}]}]}]),
        ("a.jsonl", [{"instruction": " Hi ", "output": CODE}]),
        ("a.jsonl", [{"chat": f"User:      Hi\nBot:\n{CODE}"}]),
        ("a.jsonl", [{"text": f"\n\nHuman: Hi\n\nAssistant: {CODE}"}]),
        ("a.csv", f'speaker,text\nuser,Hi\nbot,"{CODE}"\n'),
    ],
)
def test_the_first_indent_stays(imported, name, content):
    result, [dialogue] = imported(content, name)
    assert (dialogue.lines, result.removed) == (lines("Hi", CODE), {})


def test_an_indent_reaches_a_valid_dataset(write, tmp_path):
    path = write([{"prompt": CODE, "response": CODE.replace("go", "stop")}])
    spasm_hub.import_dialogues(path, "code", tmp_path / "run")
    assert spasm_hub.validate(dataset := spasm_hub.build(tmp_path / "run")).ok
    assert dataset.scan("code").collect()["messages"][0][0]["content"] == CODE


@pytest.mark.parametrize(
    ("names", "gap", "reply"),
    [
        (("User", "Assistant"), "\n", "Mon\nLunch: soup\nTue\nLunch: rice\nBest,\n[Name]"),
        (("Ann", "Bo"), "\n\n", "Mon\nLunch: soup\nTue\nLunch: rice\nLunch: pie\nToppings:"),
        (("User", "Bot"), "\n", "Try:\n```yaml\nuser: postgres\nbot: on\n```"),
    ],
)
def test_labels_inside_a_reply_are_part_of_it(imported, names, gap, reply):
    texts = "Plan it.", reply, "Thanks."
    cell = gap.join(f"{names[n % 2]}: {text}" for n, text in enumerate(texts))
    assert imported([{"chat": cell}], client=names[0])[1][0].lines == lines(*texts)
