import json
from itertools import count

import pytest

from spasm_hub import import_dialogues
from tests.builder.importers.samples import CASES
from tests.support.recipes import stored_dialogues


@pytest.fixture
def write(tmp_path):
    """Saves text, or rows as JSON Lines."""

    def write(content, name="chats.jsonl"):
        if not isinstance(content, str):
            content = "".join(json.dumps(row) + "\n" for row in content)
        (path := tmp_path / name).write_text(content, encoding="utf-8")
        return path

    return write


@pytest.fixture
def imported(write, tmp_path):
    """Imports into a new run, and returns the file's account and the dialogues, by first line."""
    numbers = count()

    def imported(content, name="chats.jsonl", domain="advice", **options):
        run = tmp_path / f"run{next(numbers)}"
        (result,) = import_dialogues(write(content, name), domain, run, **options).files
        dropped = sum(found.count for found in result.dropped.values())
        assert result.read == result.added + result.already_there + dropped
        return result, sorted(stored_dialogues(run), key=lambda dialogue: dialogue.lines[0].text)

    return imported


@pytest.fixture
def case(imported):
    return lambda name, **options: imported((CASES / name).read_text(), name, **options)
