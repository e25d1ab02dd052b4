"""Expression and human-likeness on public dialogues that neither was designed on.

python -m benchmarks.contrasts FOLDER

FOLDER holds the files that benchmarks/judge/sources.py names.
"""

import asyncio
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.judge.sources import chats
from spasm_hub import load_recipe
from spasm_hub.corpus.records import Briefing, Dialogue, Line, Persona
from spasm_hub.engines.embedder import EmbedderEngine
from spasm_hub.judging.judges.discriminator import Discriminator
from spasm_hub.judging.metric import Context, fit_contrasts
from spasm_hub.judging.registry import recipe_metrics

COUNT = 64


def dialogues(folder, source, part):
    return [
        Dialogue(
            domain=source,
            history="imported",
            lines=chat.lines,
            briefing=Briefing("", "", ""),
            persona=Persona(chat.persona) if chat.persona else None,
        )
        for chat in chats(folder, source, part)
    ]


async def expression(own):
    recipe = load_recipe({"judge": {"metrics": ["expression"]}})
    (metric,) = recipe_metrics(recipe)
    others = own[1:] + own[:1]
    sets = {
        "their own personas": own,
        "another's persona": [
            replace(a, persona=b.persona) for a, b in zip(own, others, strict=True)
        ],
        "the persona recited": [replace(a, lines=[Line("client", str(a.persona))]) for a in own],
    }
    async with EmbedderEngine(recipe.embedder_spec) as embedder:
        context = Context(recipe, embedder=embedder)
        await fit_contrasts([metric], own, context)
        for name, group in sets.items():
            results = [await metric.score(one, context) for one in group]
            print(f"Expression, {name}: {fmean(r['columns']['expression'] for r in results):.2f}")


def main():
    folder = Path(sys.argv[1])
    written = dialogues(folder, "persona_chat", "report")[:COUNT]
    asyncio.run(expression(written))
    people = dialogues(folder, "topical_chat", "train")
    sets = {"other people": dialogues(folder, "topical_chat", "report"), "a model's chat": written}
    for name, group in sets.items():
        discriminator = Discriminator(group[:COUNT], people)
        chances = [chance for one in group[:COUNT] for chance in discriminator.chances(one)]
        print(f"Human-likeness, {name}: {fmean(chances):.2f}")


if __name__ == "__main__":
    main()
