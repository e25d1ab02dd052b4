"""The metrics that set a dialogue against others: expression and human-likeness."""

import asyncio
from random import Random
from statistics import fmean

import pytest

from spasm_hub import SpasmError, load_recipe, plan, run, validate
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.engines.embedder import EmbedderEngine
from spasm_hub.judging.judges.discriminator import Discriminator
from spasm_hub.judging.metric import Context, fit_contrasts
from spasm_hub.judging.metrics.expression import certainty, own_sentences
from spasm_hub.judging.registry import recipe_metrics
from tests.support.people import casual, formal, people_dataset, talks
from tests.support.recipes import small_recipe
from tests.support.runs import make_dialogue

KEEPER = "You are a retired lighthouse keeper who breeds canaries. You live with your sister."
OTHERS = [
    "You are a night nurse. You run marathons at the weekend.",
    "You are a student of chemistry. You play the drums in a band.",
    "You are a baker with three children. You are afraid of flying.",
    "You are a tax lawyer. You grow tomatoes on your balcony.",
]


@pytest.mark.real_model
def test_expression_pays_for_own_words_about_the_own_persona():
    recipe = load_recipe({"judge": {"metrics": ["expression"]}})
    said = {
        "own": ["Forty years I tended the lighthouse.", "These days it's all about the canaries."],
        "once": ["Forty years I tended the lighthouse.", "That sounds really nice."],
        "bland": ["I love trying new things.", "That sounds really nice."],
        "another's": ["My ward was busy all night.", "I have a long race on Sunday."],
        "recited": ["I am a retired lighthouse keeper who breeds canaries. I live with my sister."],
    }

    async def scores():
        (metric,) = recipe_metrics(recipe)
        async with EmbedderEngine(recipe.embedder_spec) as embedder:
            context = Context(recipe, embedder=embedder)
            peers = [make_dialogue(persona=persona) for persona in (KEEPER, *OTHERS)]
            await fit_contrasts([metric], peers, context)
            found = {}
            for name, lines in said.items():
                texts = [text for line in lines for text in (line, "Go on.")]
                result = await metric.score(make_dialogue(*texts, persona=KEEPER), context)
                found[name] = result["columns"]["expression"]
            return found

    found = asyncio.run(scores())
    assert found["own"] > found["once"] + 0.1 > 0.7
    assert max(found["bland"], found["another's"], found["recited"]) < 0.1


def test_certainty_is_0_for_a_guess_and_1_when_sure():
    assert certainty([0.2] * 32) == pytest.approx(0)
    assert certainty([0, 0.5]) == 0
    assert certainty([2, 0, 0]) == pytest.approx(1)


def test_only_sentences_that_recite_the_persona_are_left_out():
    line = "Hello! I'm a retired lighthouse keeper who breeds canaries. My canaries sing."
    assert own_sentences(line, KEEPER, None) == ["Hello!", "My canaries sing."]


def mean_chance(simulated, people):
    discriminator = Discriminator(simulated, people)
    return fmean(chance for one in simulated for chance in discriminator.chances(one))


def test_the_discriminator_reads_style_and_not_topic_or_the_dialogues_length():
    people = talks(casual, 60, Random(0))
    assert mean_chance(talks(formal, 30, Random(1)), people) < 0.15
    alike = talks(casual, 30, Random(2), things=["tuba", "cello", "oboe"], lines=2)
    assert mean_chance(alike, people) == pytest.approx(0.5, abs=0.08)


def test_too_few_lines_give_no_score():
    (alone,) = talks(formal, 1, Random(1))
    assert Discriminator([alone], talks(casual, 30, Random(0))).chances(alone) == [None] * 4


def test_both_are_columns_of_a_run_like_any_other(server, tmp_path):
    recipe = small_recipe(server, ["prompt_to_line", "expression", "human_likeness"])
    with pytest.raises(SpasmError, match="human_likeness needs dialogues of people"):
        plan(recipe)
    recipe["judge"]["human"] = str(people_dataset(tmp_path / "people").folder)
    run(recipe, tmp_path / "run")
    dataset = open_dataset(tmp_path / "run")
    rows = dataset.scan().collect()
    assert rows["expression"].is_between(0, 1).all() and not rows["expression"].has_nulls()
    assert rows["human_likeness"].max() < 0.3 and not rows["human_likeness"].has_nulls()
    assert validate(dataset.folder).ok
    calls = len(server.bodies)
    run(recipe, tmp_path / "run")
    assert len(server.bodies) == calls
    for name in ("README.md", "spasm_hub.json"):
        assert str(tmp_path) not in (dataset.folder / name).read_text()
