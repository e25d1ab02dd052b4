"""Token sequences that say which tokens are the trained speaker's, and so carry the loss."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

from spasm_hub.builder.training_rows import speaker_view
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.tables import Row
from spasm_hub.corpus.records import Message, Speaker
from spasm_hub.engines.chat_template import THINK_END, render, stop_ids
from spasm_hub.training.endings import with_ending
from spasm_hub.training.prompt_ids import Prompts, SplicedPrompts, shared_length

IGNORED = -100  # The label of a token that carries no loss.
_ANY_PROMPT: list[Message] = [{"role": "user", "content": "Hello."}]
_FEWEST_TO_SPLICE = 5  # With fewer targets, checking the splices costs more than they save.


class EncodedTurn(NamedTuple):
    prompt_ids: Sequence[int]
    reply_ids: Sequence[int]


@dataclass
class TokenSequence:
    """One sequence for a model to read, which holds one or more replies."""

    input_ids: list[int] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    reply_lengths: list[int] = field(default_factory=list)


def join_turns(turns: Iterable[EncodedTurn]) -> list[TokenSequence]:
    """A turn joins the one before if its prompt carries on from there, token for token."""
    found: list[TokenSequence] = []
    for prompt, reply in turns:
        if not found or list(prompt[: len(found[-1].input_ids)]) != found[-1].input_ids:
            found.append(TokenSequence())
        sequence = found[-1]
        sequence.labels += [IGNORED] * (len(prompt) - len(sequence.input_ids)) + list(reply)
        sequence.input_ids = [*prompt, *reply]
        sequence.reply_lengths.append(len(reply))
    return found


class _Fitted(NamedTuple):
    line: int
    start: int  # The prompt shows the messages from here,
    end: int  # up to here.
    turn: EncodedTurn


class TurnEncoder:
    """A speaker's lines as ids, each behind the very prompt that generation would send."""

    def __init__(
        self,
        tokenizer: Any,
        max_length: float = inf,
        read_once: bool = False,
        speaker: Speaker = "client",
        endings: bool = False,
    ) -> None:
        self._tokenizer, self.max_length, self._read_once = tokenizer, max_length, read_once
        self.speaker, self._endings = speaker, endings and speaker == "client"
        self._stops = stop_ids(tokenizer)
        self._any_prompt_ids = render(tokenizer, _ANY_PROMPT)
        self._thought_end = self._end_of_empty_thought()
        self.counts: Counter[str] = Counter()

    def labelled_turns(
        self, row: Row, labels: Mapping[int, bool]
    ) -> list[tuple[bool, EncodedTurn]]:
        """These lines with their labels, and a natural ending as a good example."""
        good = [line for line, label in labels.items() if label]
        row, ending = with_ending(row, good) if self._endings else (row, None)
        turns = self.turns(row, sorted({*labels, *([] if ending is None else [ending])}))
        if any(line == ending for line, _ in turns):
            self.counts["endings"] += 1
        return [(labels.get(line, True), turn) for line, turn in turns]

    def turns(self, row: Row, lines: Iterable[int]) -> list[tuple[int, EncodedTurn]]:
        """Those of these lines that fit, after dropping the oldest turns if need be.

        A line with tool calls has a turn for each call too. A tool's result is only ever read.
        """
        chat, spans = speaker_view(row, self.speaker)
        targets = [
            (line, at, self.reply_ids(chat[at]))
            for line in lines
            for at in range(*spans[line])
            if at and chat[at]["role"] == "assistant"  # An agent's greeting has no prompt.
        ]
        if not targets:
            return []
        whole, fitted = Prompts(self._tokenizer, chat), None
        if len(targets) >= _FEWEST_TO_SPLICE:
            fitted = list(self._fit(SplicedPrompts(self._tokenizer, chat), targets))
        if not (fitted and _agree(fitted, whole)):
            fitted = list(self._fit(whole, targets))
        shortened = {one.line: one.start > whole.first for one in fitted}
        self.counts.update(lines=len(shortened), shortened=sum(shortened.values()))
        self.counts += Counter(too_long=len({line for line, *_ in targets}) - len(shortened))
        return [(one.line, one.turn) for one in fitted]

    def reply_ids(self, message: Any) -> list[int]:
        """The message as the template writes a last reply, up to and with its end-of-turn token."""
        tokenizer, chat = self._tokenizer, [*_ANY_PROMPT, message]
        whole = render(tokenizer, chat, add_generation_prompt=False)
        reply = whole[max(shared_length(self._any_prompt_ids, whole), self._thought_end) :]
        for call in message.get("tool_calls", ()):
            if call["function"]["name"] not in tokenizer.decode(
                reply, clean_up_tokenization_spaces=False
            ):
                raise SpasmError(
                    "The dataset has tool calls, and the chat template of "
                    f"{tokenizer.name_or_path} leaves them out. Use a --model that calls tools."
                )
        for position, token in enumerate(reply):
            if token in self._stops:
                return reply[: position + 1]
        return [*reply, tokenizer.eos_token_id]  # The template closes no turn itself.

    def _end_of_empty_thought(self) -> int:
        """Where the template's own empty thought ends, if the prompt has closed one already."""
        tokenizer = self._tokenizer
        chat: list[Message] = [*_ANY_PROMPT, {"role": "assistant", "content": "Hi."}]

        def is_closed(ids: Sequence[int]) -> bool:
            return (
                tokenizer.decode(ids, clean_up_tokenization_spaces=False)
                .rstrip()
                .endswith(THINK_END)
            )

        if not is_closed(self._any_prompt_ids):
            return 0
        whole = render(tokenizer, chat, add_generation_prompt=False)
        ends = range(shared_length(self._any_prompt_ids, whole), len(whole))
        return max((end for end in ends if is_closed(whole[:end])), default=0)

    def _fit(
        self, prompts: Prompts, targets: Iterable[tuple[int, int, list[int]]]
    ) -> Iterator[_Fitted]:
        """A prompt starts at a partner's line, and always keeps the one that is being answered."""
        shown_from = prompts.first
        for line, end, reply in targets:
            starts = [shown_from]
            starts += [
                at for at in range(shown_from + 1, end) if prompts.chat[at]["role"] == "user"
            ]
            while starts:
                start, *starts = starts
                if len(prompt := prompts.ids(start, end)) + len(reply) <= self.max_length:
                    yield _Fitted(line, shown_from := start, end, EncodedTurn(prompt, reply))
                    break
                if self._read_once:  # Dropping half lets the next turns join the same sequence.
                    starts = starts[len(starts) // 2 :]


def _agree(fitted: Sequence[_Fitted], whole: Prompts) -> bool:
    """Checks the last prompt, and one for each earlier stretch that it does not show."""
    checked_from = inf
    for one in reversed(fitted):
        if one.end <= checked_from + 1:
            if one.turn.prompt_ids != whole.ids(one.start, one.end):
                return False
            checked_from = one.start if one.start > whole.first else -1
    return True
