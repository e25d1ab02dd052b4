"""Human-likeness: the chance that a discriminator takes a client's line for a person's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spasm_hub.common.hashing import digest
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.judging.metric import Context, ContrastMetric, line_results
from spasm_hub.recipes.recipe import Recipe

if TYPE_CHECKING:
    from spasm_hub.judging.judges.discriminator import Discriminator

_DESIGN = "function words, marks and case, with the other words masked"


class HumanLikeness(ContrastMetric):
    needs_people = True
    declaration = MetricDeclaration(
        name="human_likeness",
        column="human_likeness",
        title="Human-likeness",
        meaning="The chance that a classifier takes the style of the client's line for a "
        "person's, where 0.5 means that it cannot tell",
        method="contrast",
    )

    async def fit(self, peers: Sequence[Dialogue], context: Context) -> Discriminator:
        from spasm_hub.corpus.people import people_for_fitting  # These load polars and sklearn.
        from spasm_hub.judging.judges.discriminator import Discriminator

        earlier = context.fitted.get(self.declaration.name)
        assert context.recipe.judge.human
        people = earlier.people if earlier else people_for_fitting(context.recipe.judge.human)
        return Discriminator(peers, people)

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        chances = context.fitted[self.declaration.name].chances(dialogue)
        scored = zip(dialogue.client_indices, chances, strict=True)
        return line_results(
            "human_likeness", [{"index": at, "human_likeness": chance} for at, chance in scored]
        )

    def version(self, recipe: Recipe) -> str:
        from spasm_hub.corpus.dataset import open_dataset

        assert recipe.judge.human
        return digest(_DESIGN, open_dataset(recipe.judge.human).manifest.build_id)


METRICS = [HumanLikeness()]
