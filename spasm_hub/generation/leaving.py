"""The signal with which a client leaves. Training teaches it, and no stored line holds it."""

import re
from dataclasses import replace

from spasm_hub.corpus.records import Dialogue
from spasm_hub.engines.base import Completion
from spasm_hub.engines.text import without_reasoning
from spasm_hub.generation.termination import says_goodbye

# Plain text, so that it passes through any server and needs no new token.
SIGNAL = "###STOP###"
# A small model may miscount the marks. Inside a sentence the signal is spoken of, and stays.
_MARKED = r"#{2,}STOP#+"
_GIVEN = re.compile(rf"(?<![\w,] )(?<!#){_MARKED}|{_MARKED}(?=\W*\Z)")


def take_signal(completion: Completion) -> tuple[Completion, bool]:
    """The reply up to the signal, and whether it had one."""
    if "STOP#" not in completion.text:
        return completion, False
    text = without_reasoning(completion.text)
    if not (signal := _GIVEN.search(text)):
        return completion, False
    said = text[: signal.start()].removesuffix("**").rstrip()
    return replace(completion, text=said, cut_short=False), True


def ended_naturally(dialogue: Dialogue) -> bool:
    """An imported log that states no reason ends where its people left."""
    unstated = "natural" if dialogue.history == "imported" else None
    return (dialogue.stop_reason or unstated) == "natural" and bool(dialogue.client_indices)


def signal_position(dialogue: Dialogue) -> int | None:
    """The line that carries the signal; one past the last if the client left without a word.

    Such a client had read the answer, so its leaving must not be taught before that answer.
    """
    if not ended_naturally(dialogue):
        return None
    last = dialogue.client_indices[-1]
    is_farewell = last + 1 == len(dialogue.lines) or says_goodbye(dialogue.lines[last].text)
    return last if is_farewell else len(dialogue.lines)
