"""Asking a model for something that can be parsed, a bounded number of times."""

from collections.abc import Callable, Iterator, Sequence

from spasm_hub.corpus.records import Message
from spasm_hub.engines.base import Engine, Request
from spasm_hub.engines.text import stated_choice, without_reasoning

TRIES_PER_ROUND = 2
RETRY_TEMPERATURE = 0.5  # A greedy retry would give the same bad reply.
YES_NO = ("Yes", "No")
_DECISION_TEMPERATURE = 0.3
_DECISION_TOKENS = 8


def chat(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def attempts(
    messages: Sequence[Message],
    role: str,
    max_tokens: int = 1,
    temperature: float = 0.0,
    seed: int | None = None,
    round: int = 0,
) -> Iterator[Request]:
    """A later round starts with the earlier rounds' attempts, which a run replays at no cost."""
    yield Request(messages, role, max_tokens, temperature, seed)
    for attempt in range(1, TRIES_PER_ROUND * (round + 1)):
        warmer = max(temperature, RETRY_TEMPERATURE)
        yield Request(messages, role, max_tokens, warmer, ((seed or 0) + attempt) % 2**31, attempt)


async def ask[T](
    engine: Engine, requests: Iterator[Request], parse: Callable[[str], T | None]
) -> tuple[T | None, str]:
    """The first whole reply that parses, or None; and the last reply's text."""
    text = ""
    for request in requests:
        completion = await engine.complete(request)
        text = without_reasoning(completion.text)
        if completion.cut_short:
            text = "(cut short by the token limit)"  # What there is may be reasoning.
        elif (value := parse(text)) is not None:
            return value, text
    return None, text


async def choose(
    engine: Engine, requests: Iterator[Request], choices: Sequence[str]
) -> Sequence[float] | None:
    for request in requests:
        if (probabilities := (await engine.choose(request, choices)).probabilities) is not None:
            return probabilities
    return None


async def decide(engine: Engine, messages: Sequence[Message], role: str, seed: int) -> bool | None:
    """Yes or no, sampled as the paper's validator and detector are; None if it is neither."""
    for request in attempts(messages, role, _DECISION_TOKENS, _DECISION_TEMPERATURE, seed):
        if (choice := stated_choice((await engine.complete(request)).text, YES_NO)) is not None:
            return choice == 0
    return None
