"""Exports in which a message may have several replies."""

import json

import pytest

from tests.builder.importers.samples import HELLO, RIVER, counts
from tests.support.recipes import lines


def said(role, *parts, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)} if parts else {"content_type": kind}
    return {"author": {"role": role, "name": None}, "content": content, **more}


def test_chatgpts_export_gives_what_was_on_screen(imported):
    path = [
        None,
        said("system", "", metadata={"is_visually_hidden_from_conversation": True}),
        said("user", kind="user_editable_context"),
        said("user", {"content_type": "image_asset_pointer"}, "Name a river."),
        said("assistant", kind="thoughts"),
        said("assistant", '{"q": "rivers"}', recipient="web.run"),
        said("tool", "Ten results."),
        said(
            "assistant",
            "The Danube. \ue200cite\ue202turn0search1\ue201",
            metadata={"model_slug": "g"},
        ),
    ]
    mapping = {f"n{n}": {"message": m, "parent": f"n{n - 1}"} for n, m in enumerate(path)}
    mapping["edit"] = {"message": said("user", "Name a lake."), "parent": "n2"}
    unanswered = {"mapping": dict([*mapping.items()][:4]), "current_node": "n3"}
    chats = [{"mapping": mapping, "current_node": "n7"}, unanswered, unanswered]
    result, [dialogue] = imported(json.dumps(chats), "conversations.json")
    assert (dialogue.lines, dialogue.responder_model) == (RIVER, "g")
    assert counts(result.dropped) == {"no_reply": 2}


@pytest.mark.parametrize("current", [None, "b"])
def test_claudes_export_gives_the_open_branch_or_the_newest(imported, current):
    def message(id_, parent, minute, sender, text, content=()):
        links = {"uuid": id_, "parent_message_uuid": parent}
        when = f"2026-01-05T10:0{minute}:00.000000Z"
        return links | {"sender": sender, "text": text, "content": content, "created_at": when}

    thought = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "The Danube."}]
    root = "00000000-0000-4000-8000-000000000000"
    messages = [
        message("a", root, 0, "human", "Hi"),
        message("b", "a", 1, "assistant", "Hello"),
        message("c", root, 2, "human", "Name a river."),
        message("d", "c", 3, "assistant", "Hm. The Danube.", thought),
    ]
    chat = {"uuid": "x", "chat_messages": messages, "current_leaf_message_uuid": current}
    [dialogue] = imported(json.dumps([chat]), "conversations.json")[1]
    assert dialogue.lines == (HELLO if current else RIVER)


def test_a_flat_tree_follows_ranks_and_needs_no_id_of_its_own(imported):
    table = """message_id,parent_id,role,text,rank,deleted
        4,1.0,assistant,Spam.,0.0,True
        3,1.0,assistant,The Nile.,2.0,False
        1,,prompter,Name a river.,,False
        5,3.0,prompter,Is it long?,,False
        2,1.0,assistant,The Danube.,1.0,False
        6,,prompter,Anyone?,,False
        7,8.0,prompter,Round,,False
        8,7.0,assistant,and round.,,False
    """
    result, [dialogue] = imported(table, "messages.csv")
    assert dialogue.lines == RIVER
    assert counts(result.dropped) == {"no_reply": 1, "empty": 1}


def test_a_chat_in_which_some_messages_quote_another_is_no_tree(imported):
    table = "chat_id,id,reply_to,role,text\n1,1,,user,A\n1,2,,bot,B\n1,3,,user,C\n1,4,1,bot,D\n"
    assert imported(table, "chat.csv")[1][0].lines == lines(*"ABCD")
