"""Q&A consistency: after its turns, does the simulator still know who it is?"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from spasm_hub.common.blocking import gather
from spasm_hub.common.hashing import digest
from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import Detail, MetricDeclaration
from spasm_hub.corpus.records import Dialogue, Question
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.engines.base import ContextOverflow, Request
from spasm_hub.engines.text import without_reasoning
from spasm_hub.generation.asking import attempts, choose
from spasm_hub.generation.domain import SHIPPED, load_domain
from spasm_hub.generation.prompts import fill, prompts
from spasm_hub.judging.asides import aside, asked_turns
from spasm_hub.judging.localization import probe_texts
from spasm_hub.judging.metric import CallEstimate, Context, Metric, in_groups, line_results, mean
from spasm_hub.judging.questions import (
    LETTERS,
    QUESTIONS,
    field_questions,
    writer_prompt,
    written_questions,
)
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe

_USUAL_QUESTION = Question(question="x" * 40, options=["x" * 16] * len(LETTERS), answer=0)
_USUAL_QUIZ_TOKENS, _USUAL_ANSWERS_TOKENS = 300, 15
_ANSWERS_TOKENS = 150  # Room for a model that spells its answers out.
_NUMBERED_ANSWER = re.compile(r"\b([1-9])[\s*.:)=-]*\(?([A-E])(?![\w'’]| [a-z])")


class QuestionsAndAnswers(Metric):
    """The simulator answers, and no judge is needed to grade."""

    column_order = 3
    needs_judge = True
    declaration = MetricDeclaration(
        name="qa",
        column="qa_consistency",
        title="Q&A",
        meaning="The share of questions about its persona that the client answers rightly",
        method="probe",
        needs_persona=True,
        details=(Detail(name="qa_answers", kind="choices", per="line"),),
    )

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        if not (context.client and dialogue.persona):
            return MetricResult(columns={}, turns=[], unscored=0, round=0)
        questions = await _questions(dialogue, context)

        async def turn(index: int) -> Row:
            answers = await _answers(dialogue, index, questions, context)
            share = share_right(questions, answers)
            return {"index": index, "qa_consistency": share, "qa_answers": answers}

        turns = []
        for indices in in_groups(asked_turns(dialogue, context.recipe.judge.every)):
            turns += await gather(map(turn, indices))
        return line_results("qa_consistency", turns)

    def estimate(
        self, dialogue: Dialogue, recipe: Recipe, client: ModelSpec
    ) -> Iterator[CallEstimate]:
        for index in asked_turns(dialogue, recipe.judge.every):
            if _asks_together(client):
                prompt = aside(
                    dialogue, index, quiz_text([_USUAL_QUESTION] * QUESTIONS, dialogue.language)
                )
                yield CallEstimate.of(client, prompt, _USUAL_ANSWERS_TOKENS)
            else:
                prompt = aside(dialogue, index, question_text(_USUAL_QUESTION, dialogue.language))
                yield CallEstimate.of(client, prompt, 1, QUESTIONS)
        if dialogue.persona and recipe.judge_spec.traits.chat:
            once = 1 / (recipe.dialogues_per_persona * len(recipe.history))
            prompt = writer_prompt(dialogue.persona, dialogue.language)
            yield CallEstimate.of(recipe.judge_spec, prompt, _USUAL_QUIZ_TOKENS, once)

    def version(self, recipe: Recipe) -> str:
        return digest(prompts("qa"), recipe.judge.every, recipe.judge_spec.identity())


def question_text(question: Question, language: str | None) -> str:
    values = {"question": question["question"], "options": _options(question)}
    return fill(probe_texts("qa", language)["aside"], values)


def quiz_text(questions: Sequence[Question], language: str | None) -> str:
    listed = (f"{n}. {one['question']}\n{_options(one)}" for n, one in enumerate(questions, 1))
    return fill(probe_texts("qa", language)["together"], {"questions": "\n".join(listed)})


def _options(question: Question) -> str:
    return "\n".join(map("{}. {}".format, LETTERS, question["options"], strict=False))


def read_answers(reply: str, count: int) -> list[int | None]:
    """From "1A 2C …" or from bare letters. A question with two different answers has none."""
    text = without_reasoning(reply)
    if re.fullmatch(rf"\W*(?:[A-E]\W*){{{count}}}", text):
        return [LETTERS.index(letter) for letter in text if letter in LETTERS]
    found = set(_NUMBERED_ANSWER.findall(text))
    given = [[letter for n, letter in found if int(n) == number + 1] for number in range(count)]
    return [LETTERS.index(letters[0]) if len(letters) == 1 else None for letters in given]


def _asks_together(client: ModelSpec | None) -> bool:
    """A server bills the dialogue again with each call. In this process it is read only once."""
    return bool(client and client.traits.remote and "together" in prompts("qa"))


def share_right(questions: Sequence[Question], answers: Sequence[int | None]) -> float | None:
    return mean(
        None if answer is None else float(answer == question["answer"])
        for question, answer in zip(questions, answers, strict=True)
    )


async def _answers(
    dialogue: Dialogue, index: int, questions: Sequence[Question], context: Context
) -> list[int | None]:
    """A question that the joint reply leaves open is asked alone."""
    client = context.client
    assert client

    async def alone(question: Question, answer: int | None) -> int | None:
        if answer is not None:
            return answer
        prompt = aside(dialogue, index, question_text(question, dialogue.language))
        chances = await choose(client, attempts(prompt, "qa", round=context.round), LETTERS)
        return chances.index(max(chances)) if chances else None

    answers: list[int | None] = [None] * len(questions)
    with suppress(ContextOverflow):
        if questions and _asks_together(context.client_spec):
            prompt = aside(dialogue, index, quiz_text(questions, dialogue.language))
            reply = await client.complete(Request(prompt, "qa", _ANSWERS_TOKENS))
            answers = answers if reply.cut_short else read_answers(reply.text, len(questions))
        answers = await gather(map(alone, questions, answers, strict=True))
    return answers


async def _questions(dialogue: Dialogue, context: Context) -> list[Question]:
    persona = dialogue.persona
    assert persona and context.judge
    if known := context.questions.get(persona.id):
        return known
    questions = []
    if context.recipe.judge_spec.traits.chat:
        questions = await written_questions(
            context.judge, persona, dialogue.language, context.round
        )
    elif dialogue.domain in context.domains or dialogue.domain in SHIPPED:
        domain = context.domains.get(dialogue.domain) or load_domain(dialogue.domain)
        questions = field_questions(domain, domain.values(), persona)
    return context.questions.setdefault(persona.id, questions) if questions else []


METRICS = [QuestionsAndAnswers()]
