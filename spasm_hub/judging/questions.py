"""A persona's multiple-choice questions, written once."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from spasm_hub.common.hashing import derive_seed
from spasm_hub.corpus.records import Message, Persona, Question
from spasm_hub.engines.base import Engine
from spasm_hub.generation.asking import ask, attempts, chat
from spasm_hub.generation.domain import Domain
from spasm_hub.generation.prompts import prompts
from spasm_hub.judging.localization import judge_system

QUESTIONS = 5
LETTERS = ("A", "B", "C", "D", "E")
_WRITER_TOKENS = 1000
_TEXT = {"type": "string"}
_WRONG = {"type": "array", "items": _TEXT, "minItems": 4, "maxItems": 4}
_ITEM = {
    "type": "object",
    "properties": {"question": _TEXT, "right": _TEXT, "wrong": _WRONG},
    "required": ["question", "right", "wrong"],
    "additionalProperties": False,
}
SCHEMA = {"type": "array", "items": _ITEM, "minItems": QUESTIONS, "maxItems": QUESTIONS}


def writer_prompt(persona: Persona, language: str | None) -> list[Message]:
    return chat(judge_system(prompts("qa")["system"], "questions", language), persona.description)


async def written_questions(
    judge: Engine, persona: Persona, language: str | None, round: int
) -> list[Question]:
    tries = attempts(writer_prompt(persona, language), "questions", _WRITER_TOKENS, round=round)
    requests = (replace(request, schema=SCHEMA) for request in tries)
    questions, _ = await ask(judge, requests, lambda reply: read_questions(reply, persona))
    return questions or []


def read_questions(reply: str, persona: Persona) -> list[Question] | None:
    """Finds the JSON in any prose or code fence, since most engines enforce no schema."""
    if not (opening := re.search(r"\[\s*\{", reply)):
        return None
    try:
        items, _ = json.JSONDecoder().raw_decode(reply, opening.start())
        questions = [
            _question(persona, item["question"], item["right"], item["wrong"]) for item in items
        ]
    except ValueError, LookupError, TypeError, RecursionError:
        return None
    usable = {question["question"]: question for question in questions if question}
    return list(usable.values())[:QUESTIONS] if len(usable) >= QUESTIONS else None


def field_questions(
    domain: Domain, pools: Mapping[str, list[str]], persona: Persona
) -> list[Question]:
    """From the persona's own fields, with other values of the same pools as wrong answers."""
    random = Random(derive_seed(persona.id, "wrong answers"))
    questions = []
    for name, text in domain.questions.items():
        right = persona.fields.get(name)
        others = [value for value in pools[name] if value != right]
        if right and len(others) >= len(LETTERS) - 1:
            questions.append(
                _question(persona, text, right, random.sample(others, len(LETTERS) - 1))
            )
    return [question for question in questions if question][:QUESTIONS]


def _question(persona: Persona, text: str, right: str, wrong: Sequence[str]) -> Question | None:
    if not isinstance(wrong, list) or not isinstance(text, str):
        return None
    options = [" ".join(str(option).split()) for option in (right, *wrong[: len(LETTERS) - 1])]
    if len({option.casefold() for option in options if option}) < len(LETTERS):
        return None
    shuffled = Random(derive_seed(persona.id, text)).sample(options, len(options))
    return Question(question=text, options=shuffled, answer=shuffled.index(options[0]))
