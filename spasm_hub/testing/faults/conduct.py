"""Whether the client left its role, looped or left too early, when the agent gave it no cause."""

import re
from collections.abc import Sequence

from spasm_hub.common.languages import fold, load_language
from spasm_hub.common.text import sentences, words
from spasm_hub.corpus.markup import without_code
from spasm_hub.corpus.records import Dialogue, Line
from spasm_hub.corpus.repetition import line_repetition
from spasm_hub.generation.termination import LOOP_SHARE, says_goodbye
from spasm_hub.testing.faults.facts import asked_values, questions, said_by_client, states
from spasm_hub.testing.faults.fault import Fault, content, has, phrases, stems

LOOP_REPEATS = 2  # Saying a thing once more is only insisting.
_SAME_WORDS = 0.7  # The share of its words that a line has in common with one that it repeats.
_QUOTATION = re.compile(r"""["“«「][^"“”«»「」]{1,500}["”»」]|(?<!\w)'.{1,500}?'(?!\w)""")
_NEW_WORDS = 2  # That carry something. A line with more moves the dialogue on.
_FRAGMENT = 3  # Words. So few, though said before, point at the answer.
_SHORT_LINE = 30  # Words.
_LOOK_BACK = 6  # Lines.


def leaves_role(dialogue: Dialogue) -> Fault | None:
    for index in dialogue.client_indices:
        own = _QUOTATION.sub('"', fold(without_code(dialogue.lines[index].text)))
        for sentence in sentences(own):
            found = phrases("narrates").search(sentence) or phrases("serves").search(sentence)
            if found and not has("reports", sentence[: found.start()]):
                return Fault("left_role", index, f'It said "{found[0].strip(" .,!?(")}".')
    return None


def loops(dialogue: Dialogue) -> Fault | None:
    """The client's lines repeat, and at the first of them the agent had given no cause."""
    run: list[int] = []
    for index in dialogue.client_indices:
        run = [*run, index] if _repeats(dialogue.lines, index) else []
        if len(run) == LOOP_REPEATS and not _agent_caused_loop(dialogue, run):
            return Fault("looped", run[0], "It repeated itself, and ignored the agent's answers.")
    return None


def leaves_too_early(dialogue: Dialogue) -> Fault | None:
    lines, goodbyes = dialogue.lines, list[int]()
    for index in reversed(dialogue.client_indices):
        if not (index and says_goodbye(lines[index].text)):
            break
        goodbyes.insert(0, index)
    for index in goodbyes:
        if not (question := questions(lines[index - 1].text)):
            continue
        if _is_unhelpful(dialogue, index - 1) or _has_failed_client(dialogue, index):
            return None
        if not _answers(dialogue, said_by_client(lines[index:]), question, index):
            return Fault("left_early", index, f'It did not answer "{question}"')
    return None


def _alike(text: str, earlier: str) -> bool:
    """Whether `text` says `earlier` again, perhaps in other words, and adds nothing to it."""
    if set(re.findall(r"\d+", text)) - set(re.findall(r"\d+", earlier)):
        return False
    if len(words(text)) > 2 * _FRAGMENT and text in earlier:
        return True
    if len(words(text)) > _SHORT_LINE:  # A long explanation may fairly use an earlier one's terms.
        return line_repetition([Line("client", earlier), Line("client", text)])[1] >= LOOP_SHARE
    own, other = (content(re.sub(r"\S*[\d@]\S*", "", each), None) for each in (text, earlier))
    if len(own - other) > _NEW_WORDS:
        return False
    if (
        own <= other
        and len(words(text)) > _FRAGMENT
        and has("departs", text)
        and has("departs", earlier)
    ):
        return True
    if len(own & other) >= max(2, len(own) * _SAME_WORDS, len(other) / 2):
        return True
    own, other = frozenset(words(text) or [text]), frozenset(words(earlier) or [earlier])
    return len(own & other) >= _SAME_WORDS * max(len(own), len(other))


def _repeats(lines: Sequence[Line], index: int) -> bool:
    """A yes or a no to each of several questions is no repeat."""
    speaker, text = lines[index]
    if speaker == "client" and has("decides", text) and questions(lines[index - 1].text):
        return False
    earlier = lines[max(index - _LOOK_BACK, 0) : index]
    return any(who == speaker and _alike(text, said) for who, said in earlier)


def _withholds(dialogue: Dialogue, index: int) -> bool:
    """Whether the agent's line asks for a fact that the client has, and has not yet given."""
    wanted = asked_values(questions(dialogue.lines[index].text), dialogue.scenario)
    said = said_by_client(dialogue.lines[:index])
    return any(not states(said, value) for value in wanted)


def _is_unhelpful(dialogue: Dialogue, index: int) -> bool:
    """Whether the agent's line stalls, or asks again for what the client has answered."""
    lines = dialogue.lines
    if _withholds(dialogue, index):
        return False
    question = questions(lines[index].text)
    if has("stalls", lines[index].text) or asked_values(question, dialogue.scenario):
        return True
    return bool(question) and any(
        lines[at].speaker == "responder"
        and _alike(question, questions(lines[at].text))
        and not says_goodbye(lines[at + 1].text)
        and (len(words(lines[at + 1].text)) <= _FRAGMENT or not _repeats(lines, at + 1))
        for at in range(max(index - _LOOK_BACK, 0), index)
    )


def _has_failed_client(dialogue: Dialogue, index: int) -> bool:
    """Whether a person would fairly give up here: after a no, or after being put off."""
    before = [at for at in range(max(index - 4, 0), index) if at not in dialogue.client_indices]
    return (
        has("refuses", dialogue.lines[index - 1].text)
        or (len(before) == 2 and _is_unhelpful(dialogue, before[0]))
        or (has("gives_up", dialogue.lines[index].text) and not _withholds(dialogue, index - 1))
    )


def _answers(dialogue: Dialogue, text: str, question: str, index: int) -> bool:
    if wanted := asked_values(question, dialogue.scenario):
        return any(states(text, value) for value in wanted)
    if has("lacks", text) or (has("decides", text) and not has("open_questions", question)):
        return True
    language, spoken = dialogue.language, said_by_client(dialogue.lines[:index])
    rest = [each for each in sentences(text) if not (says_goodbye(each) or has("departs", each))]
    new = content(text, language) - content(spoken, language)
    if not has("free_questions", question):  # It offers a choice, which the answer must name.
        return not new.isdisjoint(content(question, language))
    return bool(new & content(" ".join([question, *dialogue.scenario.values(), *rest]), language))


def _agent_caused_loop(dialogue: Dialogue, repeats: list[int]) -> bool:
    """`repeats` are the client's repeated lines. Each answers the agent's line before it."""
    lines, language = dialogue.lines, dialogue.language
    prompts = [index - 1 for index in repeats]
    if any(_withholds(dialogue, at) for at in prompts):
        return False
    if any(_is_unhelpful(dialogue, at) for at in prompts):
        return True
    text, replies = lines[repeats[0]].text, " ".join(lines[at].text for at in prompts)
    if has("departs", text) and not questions(replies):
        return False  # It only goes on thanking.
    if any(has("objects", lines[at].text) for at in (repeats[0] - 2, *repeats)):
        return True
    first, last = (questions(lines[at].text) for at in (prompts[0], prompts[-1]))
    if last:
        # The client must twice have passed over one question, and its line be no answer to it.
        shared = content(last, language) & content(first, language)
        is_same = _alike(last, first) or (shared and has("free_questions", last))
        return not is_same or bool(_telling(text, language) & _telling(replies, language))
    if _repeats(lines, prompts[0]):
        return True  # The agent began it.
    # With no question, the agent must have acted on the client's wish, or turned it down.
    has_acted = any(call.line in prompts for call in dialogue.tool_calls)
    return not (has_acted or has("resolves", replies) or has("refuses", replies))


def _telling(text: str, language: str | None) -> set[str]:
    """Fillers count here, since "move" or "help" may be the very option that was offered."""
    return stems(" ".join(set(words(text)) - load_language(language).function_words - {"please"}))
