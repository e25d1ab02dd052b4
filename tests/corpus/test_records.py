from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from spasm_hub.corpus.records import AGENT_ERROR, Dialogue, ToolCall
from tests.support.runs import make_dialogue

RELEASED = Path(__file__).parents[1] / "formats/format_1_copies/data/advice/ecp"


def test_a_row_of_format_1_loads_and_keeps_its_id():
    for row in pq.read_table(RELEASED).to_pylist():
        dialogue = Dialogue.from_row(row)
        assert (dialogue.scenario, dialogue.tool_calls, dialogue.language) == ({}, [], None)
        assert dialogue.id == row["id"]


def test_an_agents_dialogue_survives_its_row():
    plain = make_dialogue("Where is my kettle?", "It left today.", "Cancel it.")
    dialogue = replace(
        plain,
        briefing=replace(plain.briefing, responder_prompt="", language="en"),
        scenario={"goal": "cancel an order"},
        tool_calls=[ToolCall(1, "call_1", "find_order", '{"order": "A-1"}', "shipped")],
        stop_reason=AGENT_ERROR,
        agent_error="KeyError: 'A-1'",
    )
    assert Dialogue.from_row(dialogue.to_row()) == dialogue
    assert dialogue.id != plain.id
