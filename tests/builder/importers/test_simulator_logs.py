"""The results of other simulators, with their stop tokens."""

import json

from tests.builder.importers.samples import GREETING, HELLO
from tests.support.recipes import lines


def test_tau2s_tasks_models_and_tools_reach_the_dialogue(imported):
    told = {"reason_for_call": "No signal.", "unknown_info": None}
    call = {"id": "c", "name": "reset", "arguments": {}, "requestor": "assistant"}
    messages = [
        GREETING[0],
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "id": "c", "content": "ok"},
        GREETING[1],
        {"role": "user", "content": "###TRANSFER###", "tool_calls": None},
    ]
    results = {
        "info": {"user_info": {"llm": "sim"}, "agent_info": {"llm": "shop"}},
        "tasks": [{"id": "7", "user_scenario": {"persona": "You are 80.", "instructions": told}}],
        "simulations": [{"task_id": "7", "messages": messages}],
    }
    [dialogue] = imported(json.dumps(results), "results.json")[1]
    assert (dialogue.lines, dialogue.stop_reason) == (HELLO, "transfer")
    assert (dialogue.client_model, dialogue.responder_model) == ("sim", "shop")
    assert (dialogue.persona.description, dialogue.tool_calls[0].result) == ("You are 80.", "ok")
    assert dialogue.scenario == {"reason_for_call": "No signal."}


def test_a_stop_token_that_is_spoken_of_stays(imported):
    texts = "What does ###STOP### mean?", "###STOP### ends a test."
    assert imported([{"prompt": texts[0], "response": texts[1]}])[1][0].lines == lines(*texts)
